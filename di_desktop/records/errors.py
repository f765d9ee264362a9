"""What can go wrong with the archive, in the reader's words."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg


class ArchiveError(ProductError):
    """The archive cannot be read or written. Whatever was being saved was not saved."""


class DamagedError(ArchiveError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            msg(
                "The archive in {path} is damaged and has been left as it is. "
                "Bring back a backup with: di-desktop restore FILE",
                path=path,
            )
        )


class DamagedRecordError(ArchiveError):
    def __init__(self) -> None:
        super().__init__(msg("The archive's copy of this study is damaged. Restore a backup, or delete and import it."))


class BusyError(ArchiveError):
    def __init__(self) -> None:
        super().__init__(msg("The archive is in use by another window or program. Close that and try again."))


class DeletedError(ProductError):
    def __init__(self) -> None:
        super().__init__(msg("This study has been deleted from the archive."))


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns the failures of SQLite and of the disk under `path` into an `ArchiveError`."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except (sqlite3.Error, OSError) as error:
        raise _explanation(error, path) from error


def _explanation(error: Exception, path: Path) -> ArchiveError:
    extended = getattr(error, "sqlite_errorcode", 0)
    code, number = extended & 0xFF, getattr(error, "errno", None)
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return DamagedError(path)
    if code == sqlite3.SQLITE_BUSY:
        return BusyError()
    if code == sqlite3.SQLITE_FULL or extended == sqlite3.SQLITE_IOERR_SHMSIZE or number == errno.ENOSPC:
        return ArchiveError(msg("Not saved: the disk that holds {path} is full. Free some space.", path=path))
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN) or number in (errno.EACCES, errno.EROFS):
        return ArchiveError(msg("Not saved: {path} cannot be written to. Check its permissions.", path=path))
    return ArchiveError(msg("{path} could not be read or written ({cause}). Check the disk.", path=path, cause=error))
