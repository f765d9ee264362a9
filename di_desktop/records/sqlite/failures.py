"""Turns the failures of SQLite and of the disk into errors that a reader understands."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from di_desktop.domain.messages import msg
from di_desktop.records.errors import ArchiveError, BusyError, DamagedError, FullError


@contextmanager
def explained(path: Path, is_reading: bool = False) -> Iterator[None]:
    """Turns the failures of SQLite and of the disk under `path` into an `ArchiveError`."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except (sqlite3.Error, OSError) as error:
        raise explanation(error, path, is_reading) from error


def is_full(error: Exception) -> bool:
    by_sqlite = getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
    return by_sqlite or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)


def explanation(error: Exception, path: Path, is_reading: bool) -> ArchiveError:
    code, number = getattr(error, "sqlite_errorcode", 0) & 0xFF, getattr(error, "errno", None)
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return DamagedError(path)
    if code == sqlite3.SQLITE_BUSY:
        return BusyError()
    if is_full(error):
        return FullError(path)
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN) or number in (errno.EACCES, errno.EROFS):
        if is_reading:
            return ArchiveError(msg("The archive in {path} cannot be opened. Check its permissions.", path=path))
        return ArchiveError(msg("Not saved: {path} cannot be written to. Check its permissions.", path=path))
    return ArchiveError(msg("{path} could not be read or written ({cause}). Check the disk.", path=path, cause=error))
