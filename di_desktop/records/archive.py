"""The archive, as the other packages use it. Importing and opening it loads no SQLAlchemy, which is slow to import."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar
from uuid import uuid4

from di_desktop.records.database import Database
from di_desktop.records.department import Task, User
from di_desktop.records.errors import ArchiveError
from di_desktop.records.sqlite.database import SqliteDatabase
from di_desktop.records.sqlite.folder import FILE_NAME as FILE_NAME
from di_desktop.records.store import Store
from di_desktop.records.watching import Watch
from di_desktop.settings.folders import archive_folder
from di_desktop.settings.preferences import Settings

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Archive:
    """Runs each piece of work in one transaction. Any thread may use it, and other processes may have it open."""

    def __init__(self, folder: Path, database: Database | None = None) -> None:
        """Opens the embedded archive in a folder, unless it is given another database. See also `open_archive`."""
        self.folder = folder.absolute()
        self.window = uuid4().hex
        """The token by which this program claims records."""
        self._database: Database = database or SqliteDatabase(self.folder)

    @property
    def user(self) -> User | None:
        """Who has logged in to a shared archive. The embedded one has no logins. It never waits."""
        return self._database.user

    def read(
        self, work: Callable[Concatenate[Store, Arguments], Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Calls `work` with the archive as it is at one moment. It never waits for a writer."""
        with self._database.reading() as connection:
            return work(Store(connection, self.user, self.window), *args, **kwargs)

    def write(
        self, work: Callable[Concatenate[Store, Arguments], Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Calls `work`, and stores all of its changes, or none if it raises. `work` must not call `write` again.

        No other writer comes in between, so whatever `work` has checked still holds when its changes are stored.
        """
        with self._database.writing() as connection:
            return work(Store(connection, self.user, self.window), *args, **kwargs)

    @contextmanager
    def claim_work(self, task: Task, find: Callable[[Store], Sequence[int]]) -> Iterator[int | None]:
        """Gives the first record of `find` on which no other thread or program does this task, or None.

        The record is kept until the block or the process ends. Store the work's result within the block.
        """
        candidates = self.read(find)
        while candidates:
            with self._database.first_free(task, candidates) as record_id:
                if record_id is None:
                    break
                if record_id in (candidates := self.read(find)):  # Another may have finished it in the meantime.
                    yield record_id
                    return
        yield None

    def watch(
        self, on_change: Callable[[], object], on_failure: Callable[[ArchiveError], object] = lambda error: None
    ) -> Watch:
        """Tells of every change, also of this program's own, and once of each outage. Close it before the archive."""
        return Watch(self._database, on_change, on_failure)

    def scrub(self) -> None:
        """Clears the last traces of deleted records."""
        self._database.scrub()

    def check(self) -> None:
        """Reads the whole archive with every image, and raises `ArchiveError` if anything is damaged."""
        self._database.check()

    def close(self) -> None:
        self._database.close()


def open_archive(settings: Settings, password: str | None = None, login: str | None = None) -> Archive:
    """Opens the archive that the settings choose.

    A shared one raises LoginError if it wants a password that neither the caller nor libpq's password file gives.
    `login` replaces the one in the URL.
    """
    if settings.database is None:
        return Archive(archive_folder())
    from di_desktop.records.postgres.database import PostgresDatabase  # slow to import
    from di_desktop.records.postgres.server import Server

    return Archive(archive_folder(), PostgresDatabase(Server(settings.database, password, login)))
