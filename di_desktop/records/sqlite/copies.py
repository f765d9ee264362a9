"""The steps of a backup and of a restore that work on SQLite's files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from di_desktop.records.errors import BusyError
from di_desktop.records.sqlite.checks import verify_structure
from di_desktop.records.sqlite.connections import connect, read_only
from di_desktop.records.sqlite.failures import explained, explanation
from di_desktop.records.sqlite.schema import stored_format

if TYPE_CHECKING:
    from sqlalchemy import Connection

_PAGES_AT_A_TIME = 2048
"""An interruption takes effect between two steps."""


def copy_archive(source: Path, target: Path, journal_mode: str) -> None:
    """Copies an archive as it is at one moment, and checks the copy. A failure names the disk that caused it."""
    with explained(source.parent, is_reading=True), read_only(source) as db:
        db.execute("BEGIN")  # so that every step copies from the same moment
        stored_format(db, source)
        with explained(target.parents[1]), closing(connect(target, "rw")) as copy:
            try:
                db.backup(copy, pages=_PAGES_AT_A_TIME, progress=lambda *_: None)
            except sqlite3.Error as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_IOERR_READ:
                    raise
                raise explanation(error, source.parent, is_reading=True) from error
            verify_structure(copy, source)
            copy.execute(f"PRAGMA journal_mode = {journal_mode}")


@contextmanager
def updating(path: Path) -> Iterator["Connection"]:
    """Brings a copy up to date, and lets the caller change it in the same transaction."""
    from di_desktop.records.sqlite.engine import connected, engine_on, migrate  # slow to import

    with closing(connect(path, "rw")) as db, connected(engine_on(db)) as connection, connection.begin():
        db.execute("BEGIN")
        migrate(connection, path)
        yield connection


def last_record_id(connection: "Connection") -> int:
    """Returns the highest id that a record has ever had. The trail may name one that has been deleted."""
    return connection.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = 'files'").scalar() or 0


def refuse_if_open(path: Path) -> None:
    """Raises BusyError if a window has the archive open, since it would go on saving into the former file."""
    try:
        with closing(connect(path, "rw")) as db:
            db.executescript("PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
    except sqlite3.Error as error:  # any other failure is the damage that is being mended
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise BusyError from error
