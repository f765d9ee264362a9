"""Keeps the files that have just arrived, so that scoring need not fetch and verify them again."""

import time
from threading import Lock
from typing import NamedTuple
from weakref import WeakKeyDictionary

from di_desktop.imaging.source import Source
from di_desktop.records.archive import Archive
from di_desktop.records.record import Record
from di_desktop.workflow.studies.editing import source_of

_MOST_BYTES = 64 << 20
_SECONDS = 10.0
"""A file that has waited so long has probably been scored by another program."""


class _File(NamedTuple):
    identity: str
    content: bytes
    stored_at: float


_fresh: WeakKeyDictionary[Archive, dict[int, _File]] = WeakKeyDictionary()
_lock = Lock()


def keep(archive: Archive, record_id: int, identity: str, content: bytes) -> None:
    """Keeps a file that has been stored, if there is room. The earlier ones stay, because they are scored first."""
    with _lock:
        files = _unexpired(archive)
        if len(content) + sum(len(each.content) for each in files.values()) <= _MOST_BYTES:
            files[record_id] = _File(identity, content, time.monotonic())


def take(archive: Archive, record: Record) -> Source:
    """Returns the record's file, from memory the first time if it is still there."""
    with _lock:
        file = _unexpired(archive).pop(record.id, None)
    # After a server has been restored, the same id may name another image.
    if file and archive.read(lambda store: store.records.with_identity(file.identity)) == record.id:
        return Source.of_bytes(file.content, record.file_name, record.frame)
    return source_of(archive, record)


def _unexpired(archive: Archive) -> dict[int, _File]:
    since = time.monotonic() - _SECONDS
    _fresh[archive] = files = {key: each for key, each in _fresh.get(archive, {}).items() if each.stored_at > since}
    return files
