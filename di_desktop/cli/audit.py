"""`di-desktop audit`."""

from argparse import ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from contextlib import ExitStack, closing
from datetime import date
from functools import partial
from os.path import realpath
from typing import Any

from di_desktop.cli.arguments import any_path, pdf_path, table_path
from di_desktop.cli.interruption import interruptible
from di_desktop.cli.language import worded
from di_desktop.cli.login import with_password
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg


def add_arguments(parser: ArgumentParser) -> None:
    def add(name: str, purpose: Message, **options: Any) -> None:
        parser.add_argument(name, help=worded(purpose), **options)

    parser.epilog = worded(
        msg(
            "Only the CSV holds patient data. Exits 0 if all went well, 1 if a record or a reading could not be used "
            "or the audit failed, 2 for a wrong call."
        )
    )
    add("--csv", msg("write a table with a row for each image"), type=table_path, metavar="FILE")
    add("--pdf", msg("write the statistics with their plots"), type=pdf_path, metavar="FILE")
    add("--since", msg("the first day of exposure to count, as YYYY-MM-DD"), type=_day, metavar="DATE")
    add("--until", msg("the last day of exposure to count"), type=_day, metavar="DATE")
    add("--readings", msg("a CSV table of independent readings to compare with"), type=any_path, metavar="FILE")


def run(arguments: Namespace) -> int:
    from di_desktop.cli.terminal import output, printable, progress_bar, tell
    from di_desktop.records.archive import open_archive
    from di_desktop.reports.audit.build import build_audit
    from di_desktop.reports.audit.findings import Period
    from di_desktop.reports.audit.text import audit_lines
    from di_desktop.settings.preferences import load_settings
    from di_desktop.workflow.audit.independent import ReadingsTable
    from di_desktop.workflow.audit.run import audit_archive, checked_period, target, write_pdf

    settings = load_settings()
    with interruptible(), closing(with_password(partial(open_archive, settings))) as archive, ExitStack() as stack:
        try:
            _check_apart(arguments)
            period = checked_period(Period(arguments.since, arguments.until))
            readings = arguments.readings and ReadingsTable(arguments.readings, period)
            table, document = (path and stack.enter_context(target(path)) for path in (arguments.csv, arguments.pdf))
        except ProductError as error:
            raise ArgumentError(None, worded(error.message)) from error
        with progress_bar(msg("Reading the archive")) as bar:

            def show(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            findings = audit_archive(archive, settings, period, readings, table, show)
        audit = build_audit(findings)
        if document:
            write_pdf(archive, audit, settings, document)
    for written in filter(None, (table, document)):
        if written.earlier:
            tell(msg("The earlier file is kept as {path}.", path=written.earlier))
        tell(msg("Written: {path}", path=written.path))
    output("\n".join(map(printable, audit_lines(audit, settings.report_language))))
    unusable = len(findings.independent.problems) if findings.independent else 0
    if unusable:
        tell(msg("Rows of the table that could not be used: {count}. Each is named above.", count=unusable))
    if findings.damaged:
        tell(msg("Records that are damaged and could not be counted: {count}.", count=findings.damaged))
    return 1 if unusable or findings.damaged else 0


def _check_apart(arguments: Namespace) -> None:
    paths = [realpath(path) for path in (arguments.csv, arguments.pdf, arguments.readings) if path]
    if len(set(paths)) < len(paths):
        raise ProductError(msg("give --csv, --pdf and --readings a file each"))


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError as error:
        raise ArgumentTypeError(worded(msg("give a date as YYYY-MM-DD"))) from error
