"""Opening the archive, and its transactions."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection

from di_desktop.domain.messages import msg
from di_desktop.records import reserve, schema, worklist
from di_desktop.records.checks import damaged_images, verify_structure
from di_desktop.records.connections import connect, read_only, without_room
from di_desktop.records.errors import ArchiveError, DamagedError, DamagedImagesError, FullError, explained, is_full
from di_desktop.records.scratch import scratch_file, sweep

FILE_NAME = "archive.sqlite"


class Archive:
    """Any thread may use it, and other processes may have it open. Reading never waits for writing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._path = self.folder / FILE_NAME
        self._idle: list[Connection] = []
        self._pool = threading.Lock()
        self._writer = threading.Lock()  # SQLite's own lock polls, so a long import would starve an edit
        with explained(self.folder):
            make_private_folder(self.folder)
            if not any(self.folder.glob(f"{FILE_NAME}*")):
                _create(self._path)
            if not self._path.exists():
                raise DamagedError(self.folder)
        with explained(self.folder, is_reading=True), read_only(self._path) as db:
            is_current = schema.is_current(db, self.folder)
            verify_structure(db, self.folder, "quick_check(worklist)")
        sweep(self.folder)
        with self.reading() if is_current else self.writing() as db:
            schema.migrate(db)
            size = _bytes(db)
        reserve.fill(self.folder, reserve.size_for(size))

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """All that is read within it is from one moment."""
        with self._connection(is_reading=True) as db, db:
            db.execute("BEGIN")
            schema.is_current(db, self.folder)
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All of it is on the disk once the block has ended, or none of it. It cannot be nested.

        On a full disk it takes a change that does not enlarge the archive, such as a deletion.
        """
        with self._writer, self._connection() as db:
            with self._room_for_journal(db) as free, db:
                db.execute("BEGIN IMMEDIATE")
                schema.is_current(db, self.folder)  # a newer release may have migrated it meanwhile
                before = _bytes(db)
                yield db
                size = _bytes(db)
                if 2 * (size - before) > free:  # the reserve must be able to grow as much
                    raise FullError(self.folder)
            reserve.fill(self.folder, reserve.size_for(size))

    def scrub(self) -> None:
        """Clears what was deleted from the worklist's pages and the journal, and removes abandoned copies."""
        sweep(self.folder)
        with suppress(ArchiveError):
            with self.writing() as db:
                worklist.rewrite(db)
            with self._writer, self._connection() as db:
                if _empty_journal(db):
                    return
        raise ArchiveError(
            msg("Deleted, but the archive was too busy or full to clear all traces. The next deletion clears them.")
        )

    def check(self) -> None:
        """Reads every page and every image, and raises `ArchiveError` where one is damaged."""
        with self.reading() as db:
            verify_structure(db, self.folder)
            if damaged := damaged_images(db):
                raise DamagedImagesError(damaged)

    def close(self) -> None:
        with self._pool:
            while self._idle:
                self._idle.pop().close()

    @contextmanager
    def _connection(self, is_reading: bool = False) -> Iterator[Connection]:
        with explained(self.folder, is_reading):
            try:
                opened = self._pooled(self._take())
            except sqlite3.Error as error:
                if not (is_reading and is_full(error)):
                    raise
                opened = without_room(self._path)
            with opened as db:
                yield db

    def _take(self) -> Connection:
        with self._pool:
            return self._idle.pop() if self._idle else connect(self._path, "rw")

    @contextmanager
    def _pooled(self, db: Connection) -> Iterator[Connection]:
        try:
            yield db
        finally:
            with self._pool:
                self._idle.append(db)

    @contextmanager
    def _room_for_journal(self, db: Connection) -> Iterator[int]:
        """Lends the reserve to the journal where the disk is nearly full. Gives the bytes that are free without it."""
        free = reserve.free_bytes(self.folder)
        if free >= reserve.size_for(_bytes(db)):
            yield free
            return
        with reserve.lent(self.folder):
            _empty_journal(db)
            try:
                yield free
            finally:
                _empty_journal(db)


def _bytes(db: Connection) -> int:
    return db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]


def _empty_journal(db: Connection) -> bool:
    """False where a reader or a lack of room prevented it. Nothing is lost then."""
    with suppress(sqlite3.OperationalError):
        is_busy, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not is_busy
    return False


def make_private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    mode = folder.stat().st_mode
    if mode & 0o077 and os.access(folder, os.W_OK):
        folder.chmod(mode & 0o700)


def _create(path: Path) -> None:
    """The file appears whole, so an empty one is known to be damaged and not new."""
    with scratch_file(path.parent, path.parent) as scratch:
        with closing(connect(scratch, "rw")) as db:
            db.executescript(f"PRAGMA page_size = 4096; BEGIN; PRAGMA application_id = {schema.APPLICATION_ID};")
            schema.migrate(db)
            db.commit()
            db.execute("PRAGMA journal_mode = WAL")
        with suppress(FileExistsError):  # another instance was faster
            path.hardlink_to(scratch)
