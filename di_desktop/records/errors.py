"""What can go wrong with the archive, in the reader's words."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg

_MOST_NAMED = 10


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


class DamagedImagesError(ArchiveError):
    def __init__(self, names: list[str]) -> None:
        super().__init__(
            msg(
                "Images in the archive that do not match their checksums: {count}. Search the worklist for {names}. "
                "Restore an earlier backup, or delete those studies and import them again.",
                count=len(names),
                names=", ".join(names[:_MOST_NAMED] + ["…"] * (len(names) > _MOST_NAMED)),
            )
        )


class FullError(ArchiveError):
    def __init__(self, path: Path) -> None:
        super().__init__(msg("Not saved: the disk that holds {path} is full. Free some space.", path=path))


class BusyError(ArchiveError):
    def __init__(self) -> None:
        super().__init__(msg("The archive is in use by another window or program. Close that and try again."))


class DeletedError(ProductError):
    def __init__(self) -> None:
        super().__init__(msg("This study has been deleted from the archive."))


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
