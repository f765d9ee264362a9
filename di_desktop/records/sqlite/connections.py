"""Connections to an archive's file, also on a read-only or a full disk."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, cast
from urllib.parse import quote

from di_desktop.records.sqlite import reserve
from di_desktop.records.sqlite.failures import is_full

if TYPE_CHECKING:
    import sqlalchemy

PATIENCE_SECONDS = 15.0
"""How long to wait for another program's transaction."""

# A process's connections share the journal's index, so one opened beside `without_room`'s could never write.
_OPENING = threading.RLock()


def connect(path: Path, mode: str) -> Connection:
    """Opens an existing file in the mode `ro` or `rw`. On a full disk it borrows the reserve to do so."""
    options = f"mode={mode}"
    if not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists():
        options = "mode=ro&immutable=1"  # to read, SQLite would otherwise want to create its journal
    with _OPENING:
        try:
            return _open(path, options)
        except sqlite3.Error as error:
            if not is_full(error):
                raise
        with reserve.lent(path.parent):
            return _open(path, options)


@contextmanager
def without_room(path: Path) -> Iterator[Connection]:
    """Reads with the journal's index in memory. Unlike an immutable connection, it is safe beside another writer."""
    with _OPENING, closing(_open(path, "mode=ro&readonly_shm=1")) as db:
        yield db


@contextmanager
def read_only(path: Path) -> Iterator[Connection]:
    """Opens a file so that it stays untouched: not even the journal is folded in."""
    try:
        opened: AbstractContextManager[Connection] = closing(connect(path, "ro"))
    except sqlite3.Error as error:
        if not is_full(error):
            raise
        opened = without_room(path)
    with opened as db:
        yield db


def driver(connection: "sqlalchemy.Connection") -> Connection:
    """Returns SQLite's own connection behind one of SQLAlchemy's."""
    return cast(Connection, connection.connection.driver_connection)


def _open(path: Path, options: str) -> Connection:
    uri = f"file:{quote(os.fsencode(path), safe='')}?{options}"
    db = sqlite3.connect(uri, PATIENCE_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
    db.text_factory = lambda text: text.decode(errors="surrogateescape")  # Damaged text fails as its record's damage.
    try:
        db.executescript(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;"
            "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -4000;"
        )
    except sqlite3.Error:
        db.close()
        raise
    return db
