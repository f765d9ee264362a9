"""The archive in one SQLite file: opening it, its transactions and its scrubbing."""

import sqlite3
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from di_desktop.domain.messages import msg
from di_desktop.records.database import FORMAT
from di_desktop.records.department import Task
from di_desktop.records.errors import ArchiveError, DamagedImagesError, FullError, NoRoomToUpgradeError
from di_desktop.records.sqlite import reserve, turns
from di_desktop.records.sqlite.checks import damaged_images, verify_structure
from di_desktop.records.sqlite.connections import connect, driver, read_only, without_room
from di_desktop.records.sqlite.failures import explained, is_full
from di_desktop.records.sqlite.folder import FILE_NAME, create_if_new
from di_desktop.records.sqlite.schema import stored_format
from di_desktop.records.sqlite.scratch import sweep

if TYPE_CHECKING:
    from sqlalchemy import Connection, Engine


class SqliteDatabase:
    """Implements `Database`. It loads SQLAlchemy at the first transaction, and Alembic only for an older archive."""

    user = None

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / FILE_NAME
        self._engine: Engine | None = None
        self._starting = threading.Lock()
        self._writer = threading.Lock()  # SQLite's own lock polls, so a long import would starve an edit.
        with explained(folder):
            create_if_new(folder)
        with explained(folder, is_reading=True), read_only(self._path) as db:
            is_current = stored_format(db, folder) == FORMAT
            verify_structure(db, folder, "quick_check(worklist)")
            size = _bytes(db)
        sweep(folder)
        if not is_current:
            from di_desktop.records.sqlite.engine import migrate  # slow to import

            try:
                with self.writing() as connection:
                    migrate(connection, folder)
            except FullError as error:
                raise NoRoomToUpgradeError(folder) from error
        self._held = self._hold_open()
        reserve.fill(folder, reserve.size_for(size))

    @contextmanager
    def reading(self) -> Iterator["Connection"]:
        with self._connection(is_reading=True) as connection, self._transaction(connection, "DEFERRED"):
            yield connection

    @contextmanager
    def writing(self) -> Iterator["Connection"]:
        """Opens the one writing transaction. On a full disk it takes a change that does not enlarge the archive."""
        with self._writer, self._connection() as connection:
            db = driver(connection)
            with self._room_for_journal(db) as free, self._transaction(connection, "IMMEDIATE"):
                before = _bytes(db)
                yield connection
                size = _bytes(db)
                if 2 * (size - before) > free:  # The reserve must be able to grow as much.
                    raise FullError(self._folder)
            reserve.fill(self._folder, reserve.size_for(size))

    def first_free(self, task: Task, record_ids: Sequence[int]) -> AbstractContextManager[int | None]:
        return turns.first_free(self._folder, task, record_ids)

    def changes(self) -> Generator[bool, None, None]:
        with explained(self._folder, is_reading=True), closing(connect(self._path, "rw")) as db:
            seen = None
            while True:
                before, seen = seen, db.execute("PRAGMA data_version").fetchall()
                yield seen != before

    def scrub(self) -> None:
        """Clears what was deleted from the worklist's pages and the journal, and removes abandoned copies."""
        sweep(self._folder)
        with suppress(ArchiveError):
            with self.writing() as connection:
                _rewrite_worklist(driver(connection))
            with self._writer, self._connection() as connection:
                if _empty_journal(driver(connection)):
                    return
        raise ArchiveError(
            msg("Deleted, but the archive was too busy or full to clear all traces. The next deletion clears them.")
        )

    def check(self) -> None:
        with self.reading() as connection:
            verify_structure(driver(connection), self._folder)
            if damaged := damaged_images(driver(connection)):
                raise DamagedImagesError(damaged)

    def close(self) -> None:
        with self._starting:
            if self._engine:
                self._engine.dispose()
            if self._held:
                self._held.close()

    def _hold_open(self) -> sqlite3.Connection | None:
        """Opens the connection by which a restore sees that the archive is in use. A full disk may allow none."""
        with suppress(FullError), explained(self._folder, is_reading=True):
            return connect(self._path, "rw")
        return None

    @contextmanager
    def _connection(self, is_reading: bool = False) -> Iterator["Connection"]:
        with self._starting:
            from di_desktop.records.sqlite.engine import connected, engine_on, pooled_engine  # slow to import

            engine = self._engine = self._engine or pooled_engine(lambda: connect(self._path, "rw"))
        with explained(self._folder, is_reading), ExitStack() as stack:
            try:
                connection = stack.enter_context(connected(engine))
            except sqlite3.Error as error:
                if not (is_reading and is_full(error)):
                    raise
                connection = stack.enter_context(connected(engine_on(stack.enter_context(without_room(self._path)))))
            yield connection

    @contextmanager
    def _transaction(self, connection: "Connection", mode: str) -> Iterator[None]:
        with connection.begin():
            driver(connection).execute(f"BEGIN {mode}")
            stored_format(driver(connection), self._folder)  # A newer release may have migrated it meanwhile.
            yield

    @contextmanager
    def _room_for_journal(self, db: sqlite3.Connection) -> Iterator[int]:
        """Lends the reserve to the journal where the disk is nearly full. Gives the bytes that are free without it."""
        free = reserve.free_bytes(self._folder)
        if free >= reserve.size_for(_bytes(db)):
            yield free
            return
        with reserve.lent(self._folder):
            _empty_journal(db)
            try:
                yield free
            finally:
                _empty_journal(db)


def _bytes(db: sqlite3.Connection) -> int:
    return db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]


def _rewrite_worklist(db: sqlite3.Connection) -> None:
    """Writes the worklist into clean pages, because the old ones may hold stale copies of deleted rows."""
    db.execute("CREATE TEMP TABLE kept AS SELECT * FROM worklist")
    db.execute("DELETE FROM worklist")
    db.execute("INSERT INTO worklist SELECT * FROM kept")
    db.execute("DROP TABLE kept")


def _empty_journal(db: sqlite3.Connection) -> bool:
    """Folds the journal into the archive. Returns False if a reader or a lack of room prevented that."""
    with suppress(sqlite3.OperationalError, sqlite3.ProgrammingError):  # An interruption closes the connection.
        is_busy, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not is_busy
    return False
