"""Retrieves studies from the PACS into the archive."""

import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.messages import Message, msg
from di_desktop.pacs.interface import FoundStudy
from di_desktop.service.receiving import Receiver

_MOST_HELD_BACK = 8
"""So many of a study's FOR PROCESSING images wait in memory for its others."""


class Fetched(NamedTuple):
    record_ids: list[int]
    """These records hold the images, whether they are new or not."""
    problems: list[Message]
    was_stopped: bool = False


def fetch(
    receiver: Receiver, found: Sequence[FoundStudy], progress: Callable[[int, int | None], None], stop: threading.Event
) -> Fetched:
    """Retrieves the studies on the caller's thread. What has arrived before a failure or a stop is kept."""
    from di_desktop.workflow.studies.importing import is_raw  # pydicom is slow to import.

    fetched, pacs = Fetched([], []), receiver.pacs()
    raw: list[bytes] = []

    def receive(content: bytes) -> None:
        (raw.append if len(raw) < _MOST_HELD_BACK and is_raw(content) else keep)(content)

    def keep(content: bytes) -> None:
        try:
            fetched.record_ids.extend(filter(None, [receiver.store(content)]))
        except RefusedError as error:  # The study's other images are still wanted.
            fetched.problems.append(error.message)

    try:
        for each in found:
            if stop.is_set():
                break
            if failed := pacs.retrieve(each.study.study_uid, receive, progress, stop).failed:
                fetched.problems.append(msg("Files that the PACS could not send: {count}.", count=failed))
            while raw and not stop.is_set():
                keep(raw.pop(0))
    except ProductError as error:
        fetched.problems.append(error.message)
    return fetched._replace(was_stopped=stop.is_set())
