"""Copies of the archive in the making. One that a kill leaves behind is in plain sight, and is cleared away later."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from di_desktop.records.sqlite import reserve
from di_desktop.settings.files import new_folder

_PREFIX = "unfinished-archive-copy-"
_RELEASED_PREFIX = ".part-"
"""Releases up to 0.3.0 left their copies under this one."""
_COPY, _LOCK, _NOTE = "archive.sqlite", "lock", ".where"


@contextmanager
def scratch_file(parent: Path, archive_folder: Path) -> Iterator[Path]:
    """Makes an empty, private file under `parent`, and removes it afterwards unless it was renamed."""
    sweep(parent)
    scratch = new_folder(parent, _PREFIX).absolute()
    note = archive_folder / f"{scratch.name}{_NOTE}"
    try:
        with locked(scratch / _LOCK):
            (scratch / _COPY).touch(mode=0o600)
            if parent != archive_folder:
                _write_note(note, scratch)
            yield scratch / _COPY
    finally:
        with suppress(OSError):
            _remove(scratch)
            note.unlink(missing_ok=True)


def sweep(folder: Path) -> None:
    """Removes the abandoned copies in a folder, and those elsewhere that a note in it points to."""
    for scratch in (*folder.glob(f"{_PREFIX}*/"), *folder.glob(f"{_RELEASED_PREFIX}*/")):
        _remove_if_abandoned(scratch)
    for note in folder.glob(f"{_PREFIX}*{_NOTE}"):
        with suppress(OSError):
            scratch = Path(os.fsdecode(note.read_bytes()))
            if scratch.name == note.stem:
                _remove_if_abandoned(scratch)
            if scratch.parent.exists() and not (scratch / _COPY).exists():  # else its disk may be unplugged
                note.unlink()


def _write_note(note: Path, scratch: Path) -> None:
    """Notes where a copy lies. A failure is passed over, because a read-only archive must still be backed up."""
    with suppress(OSError), reserve.lent(note.parent):
        note.touch(mode=0o600)
        note.write_bytes(os.fsencode(scratch))


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Locks a file with SQLite's lock, which needs no disk space, holds against threads and ends with its process."""
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as lock:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
        yield


def _remove_if_abandoned(scratch: Path) -> None:
    with suppress(OSError, sqlite3.Error):
        if (scratch / _COPY).exists():  # it is made only once the lock is held
            with locked(scratch / _LOCK):
                pass
            _remove(scratch)


def _remove(scratch: Path) -> None:
    """Removes a copy's files by name, so that nothing else is ever deleted."""
    for name in (f"{_COPY}-wal", f"{_COPY}-shm", f"{_COPY}-journal", _COPY, _LOCK):
        (scratch / name).unlink(missing_ok=True)
    scratch.rmdir()
