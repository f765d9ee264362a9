"""Opening the archive, and its transactions."""

import os
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection
from urllib.parse import quote

from di_desktop.domain.messages import msg
from di_desktop.records import schema, worklist
from di_desktop.records.errors import ArchiveError, DamagedError, explained

FILE_NAME = "archive.sqlite"
PATIENCE_SECONDS = 15.0
"""How long to wait for another program's transaction."""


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
            # A read-only connection leaves a refused archive untouched: it does not even fold in the journal.
            with closing(connect(self._path, "ro")) as db:
                is_current = schema.is_current(db, self.folder)
                verify(db, self.folder, "quick_check(worklist)")
        with self.reading() if is_current else self.writing() as db:
            schema.migrate(db)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """All that is read within it is from one moment."""
        with self._connection() as db, db:
            db.execute("BEGIN")
            schema.is_current(db, self.folder)
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All of it is on the disk once the block has ended, or none of it. It cannot be nested."""
        with self._writer, self._connection() as db, db:
            db.execute("BEGIN IMMEDIATE")
            schema.is_current(db, self.folder)  # a newer release may have migrated it meanwhile
            yield db

    def scrub(self) -> None:
        """Clears the copies of what was deleted from the worklist's pages and from the journal."""
        with suppress(ArchiveError):
            with self.writing() as db:
                worklist.rewrite(db)
            with self._writer, self._connection() as db:
                is_busy, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not is_busy:
                return
        raise ArchiveError(
            msg("Deleted, but the archive was too busy or full to clear all traces. The next deletion clears them.")
        )

    def check(self) -> None:
        """Reads every page, and raises `DamagedError` where one is amiss."""
        with self.reading() as db:
            verify(db, self.folder)

    def close(self) -> None:
        with self._pool:
            while self._idle:
                self._idle.pop().close()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        with explained(self.folder):
            with self._pool:
                db = self._idle.pop() if self._idle else connect(self._path, "rw")
            try:
                yield db
            finally:
                with self._pool:
                    self._idle.append(db)


def connect(path: Path, mode: str) -> Connection:
    options = f"mode={mode}"
    if not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists():
        options = "mode=ro&immutable=1"  # to read, SQLite would otherwise want to create its journal
    uri = f"file:{quote(os.fsencode(path), safe='')}?{options}"
    db = sqlite3.connect(uri, PATIENCE_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
    try:
        db.executescript(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;"
            "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -4000;"
        )
    except sqlite3.Error:
        db.close()
        raise
    return db


def verify(db: Connection, path: Path, check: str = "integrity_check") -> None:
    if db.execute(f"PRAGMA {check}").fetchone() != ("ok",):
        raise DamagedError(path)


def make_private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    mode = folder.stat().st_mode
    if mode & 0o077 and os.access(folder, os.W_OK):
        folder.chmod(mode & 0o700)


@contextmanager
def scratch_file(folder: Path) -> Iterator[Path]:
    """An empty file for its owner alone, which is removed unless it was renamed."""
    with tempfile.TemporaryDirectory(dir=folder, prefix=".part-") as scratch:
        path = Path(scratch) / FILE_NAME
        path.touch(mode=0o600)
        yield path


def _create(path: Path) -> None:
    """The file appears whole, so an empty one is known to be damaged and not new."""
    with scratch_file(path.parent) as scratch:
        with closing(connect(scratch, "rw")) as db:
            db.executescript(f"PRAGMA page_size = 4096; BEGIN; PRAGMA application_id = {schema.APPLICATION_ID};")
            schema.migrate(db)
            db.commit()
            db.execute("PRAGMA journal_mode = WAL")
        with suppress(FileExistsError):  # another instance was faster
            path.hardlink_to(scratch)
