"""`di-desktop status`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from typing import TYPE_CHECKING

from di_desktop.cli.language import worded
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg

if TYPE_CHECKING:
    from di_desktop.workflow.site.health import Status


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = worded(
        msg("It prints nothing about a patient. Exits 0 if all is well, 1 for a warning, 2 if critical, 3 if unknown.")
    )
    parser.add_argument("--json", action="store_true", help=worded(msg("print one JSON object")))


def run(arguments: Namespace) -> int:
    from di_desktop.cli.terminal import output

    status = _status()
    output(json.dumps(_as_json(status)) if arguments.json else "\n".join(map(worded, _lines(status))))
    return status.level


def _status() -> "Status":
    from di_desktop.records.archive import open_archive
    from di_desktop.records.errors import ArchiveError, LoginError
    from di_desktop.settings.preferences import load_settings
    from di_desktop.workflow.site.health import Finding, Level, Status, status_of

    try:
        with closing(open_archive(load_settings())) as archive:
            return status_of(archive)
    except ProductError as error:
        if isinstance(error, ArchiveError) and not isinstance(error, LoginError):
            return Status((Finding("archive", Level.CRITICAL, error.message),))
        return Status((Finding("settings", Level.UNKNOWN, error.message),))


def _as_json(status: "Status") -> dict[str, object]:
    return {
        "status": status.level.name.lower(),
        "problems": [{"code": each.code, "text": worded(each.text)} for each in status.findings],
        "counts": status.counts and asdict(status.counts),
        "services": [
            asdict(each.health) | {"is_alive": each.is_alive, "silent_seconds": max(0, round(each.silent_seconds))}
            for each in status.services
        ],
    }


def _lines(status: "Status") -> Iterator[Message]:
    """The first line is what a monitor shows."""
    first, *others = [each.text for each in sorted(status.findings, key=lambda each: -each.level)] or [
        msg("All is well.")
    ]
    yield msg("{label}: {value}", label=status.level.name, value=first)
    yield from others
    if (counts := status.counts) is None:
        return
    yield msg("Services running: {count}", count=sum(each.is_alive for each in status.services))
    yield msg(
        "Received: {count} ({recent} in the last 24 hours)", count=counts.received, recent=counts.received_last_day
    )
    yield msg("Waiting: {count}", count=counts.waiting)
    yield msg("Oldest wait: {seconds} s", seconds=counts.oldest_wait_seconds or 0)
    yield msg("Needs input: {count}", count=counts.needs_input)
    yield msg("Refused: {count}", count=counts.refused)
    yield msg("Unsent: {count} ({failed} failed or held)", count=counts.unsent, failed=counts.undelivered)
    yield msg("To remove from the PACS: {count}", count=counts.to_remove)
