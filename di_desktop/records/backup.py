"""The whole archive as one file, and back. Neither direction overwrites anything."""

import os
import sqlite3
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

from di_desktop.domain.messages import msg
from di_desktop.records import outbox, schema
from di_desktop.records.archive import FILE_NAME, connect, make_private_folder, scratch_file, verify
from di_desktop.records.errors import ArchiveError, BusyError, DamagedError, explained


def back_up(folder: Path, target: Path) -> None:
    """Of one moment, while the archive may be in use. The copy is checked before it gets its name."""
    with explained(target.parent):
        if not (folder / FILE_NAME).exists():
            raise ArchiveError(msg("There is no archive in {path} yet.", path=folder))
        if target.exists():
            raise ArchiveError(msg("{path} exists already. Give a new name.", path=target))
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch_file(target.parent) as scratch:
            try:
                _copy(folder / FILE_NAME, scratch, "DELETE")
            except DamagedError as error:
                raise DamagedError(folder) from error
            scratch.rename(target)


def restore(backup: Path, folder: Path) -> Path | None:
    """Returns the folder into which the present archive was moved, if there was one."""
    path = folder / FILE_NAME
    with explained(folder):
        if not (backup.is_file() and os.access(backup, os.R_OK)):
            raise ArchiveError(msg("The backup {path} cannot be opened. Check its name.", path=backup))
        make_private_folder(folder)
        with scratch_file(folder) as scratch:
            try:
                _copy(backup, scratch, "WAL")
            except DamagedError as error:
                cause = msg("{path} is no backup of an archive, or is damaged. Nothing was changed.", path=backup)
                raise ArchiveError(cause) from error
            _hold_outbox(scratch)
            _refuse_if_open(path)
            former = _set_aside(folder)
            scratch.rename(path)
    return former


def _copy(source: Path, target: Path, journal_mode: str) -> None:
    with explained(target.parents[1]), closing(connect(source, "ro")) as db, closing(connect(target, "rw")) as copy:
        schema.is_current(db, source)
        db.backup(copy)
        verify(copy, source)
        copy.execute(f"PRAGMA journal_mode = {journal_mode}")


def _hold_outbox(path: Path) -> None:
    """What was unsent then may have been withdrawn since."""
    with closing(connect(path, "rw")) as db, db:
        db.execute("BEGIN")
        schema.migrate(db)
        outbox.hold_all(db, msg("Restored from a backup. Check that the report still stands, then send it again."))


def _refuse_if_open(path: Path) -> None:
    """A window that has it open would go on saving into the file that is set aside."""
    try:
        with closing(connect(path, "rw")) as db:
            db.executescript("PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
    except sqlite3.Error as error:  # any other failure is the damage that is being mended
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise BusyError from error


def _set_aside(folder: Path) -> Path | None:
    parts = [part for suffix in ("", "-wal", "-shm") if (part := folder / f"{FILE_NAME}{suffix}").exists()]
    if not parts:
        return None
    # Its name begins like the archive's, so a crash just here does not look like a first start.
    former = Path(tempfile.mkdtemp(prefix=f"{FILE_NAME}.until-{datetime.now():%Y%m%d-%H%M%S}-", dir=folder))
    for part in parts:
        part.rename(former / part.name)
    return former
