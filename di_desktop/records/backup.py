"""The whole archive as one file, and back. Neither direction overwrites anything."""

import os
import sqlite3
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

from di_desktop.domain.messages import msg
from di_desktop.records import outbox, schema
from di_desktop.records.archive import FILE_NAME, make_private_folder
from di_desktop.records.checks import damaged_images, verify_structure
from di_desktop.records.connections import connect, read_only
from di_desktop.records.errors import ArchiveError, BusyError, DamagedError, DamagedImagesError, explained, explanation
from di_desktop.records.scratch import scratch_file, sweep

_PAGES_AT_A_TIME = 2048
"""An interruption takes effect between two steps."""


def back_up(folder: Path, target: Path) -> None:
    """Of one moment, while the archive may be in use. The copy is checked before it gets its name.

    Damaged images raise an error. That copy still saves every report, so it is kept under a name that says so.
    """
    with explained(folder, is_reading=True):
        if not (folder / FILE_NAME).exists():
            raise ArchiveError(msg("There is no archive in {path} yet.", path=folder))
        sweep(folder)
    with explained(target.parent):
        _refuse_if_taken(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch_file(target.parent, folder) as scratch:
            try:
                _copy(folder / FILE_NAME, scratch, "DELETE")
            except DamagedError as error:
                raise DamagedError(folder) from error
            with read_only(scratch) as copy:
                damaged = damaged_images(copy)
            if damaged:
                target = target.with_stem(f"{target.stem}.damaged-{datetime.now():%Y%m%d-%H%M%S}")
            _refuse_if_taken(target)
            scratch.rename(target)
    if damaged:
        cause = DamagedImagesError(damaged).message
        raise ArchiveError(msg("{cause} The copy, with this damage, is kept as {path}.", cause=cause, path=target))


def restore(backup: Path, folder: Path) -> Path | None:
    """Returns the folder into which the present archive was moved, if there was one."""
    path = folder / FILE_NAME
    with explained(folder):
        if not (backup.is_file() and os.access(backup, os.R_OK)):
            raise ArchiveError(msg("The backup {path} cannot be opened. Check its name.", path=backup))
        make_private_folder(folder)
        with scratch_file(folder, folder) as scratch:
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


def _refuse_if_taken(target: Path) -> None:
    if target.exists():
        raise ArchiveError(msg("{path} exists already. Give a new name.", path=target))


def _copy(source: Path, target: Path, journal_mode: str) -> None:
    """A failure is laid to the disk on which it happened."""
    with explained(source.parent, is_reading=True), read_only(source) as db:
        db.execute("BEGIN")  # so that every step copies from the same moment
        schema.is_current(db, source)
        with explained(target.parents[1]), closing(connect(target, "rw")) as copy:
            try:
                db.backup(copy, pages=_PAGES_AT_A_TIME, progress=lambda *_: None)
            except sqlite3.Error as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_IOERR_READ:
                    raise
                raise explanation(error, source.parent, is_reading=True) from error
            verify_structure(copy, source)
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
