"""The archive, as the other packages use it. Importing and opening it loads no SQLAlchemy, which is slow to import."""

from collections.abc import Callable
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from di_desktop.records.database import Database
from di_desktop.records.sqlite.database import SqliteDatabase
from di_desktop.records.sqlite.folder import FILE_NAME as FILE_NAME
from di_desktop.records.store import Store

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Archive:
    """Runs each piece of work in one transaction. Any thread may use it, and other processes may have it open."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._database: Database = SqliteDatabase(self.folder)

    def read(
        self, work: Callable[Concatenate[Store, Arguments], Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Calls `work` with the archive as it is at one moment. It never waits for a writer."""
        with self._database.reading() as connection:
            return work(Store(connection), *args, **kwargs)

    def write(
        self, work: Callable[Concatenate[Store, Arguments], Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Calls `work`, and stores all of its changes, or none if it raises. `work` must not call `write` again.

        No other writer comes in between, so whatever `work` has checked still holds when its changes are stored.
        """
        with self._database.writing() as connection:
            return work(Store(connection), *args, **kwargs)

    def scrub(self) -> None:
        """Clears the last traces of deleted records."""
        self._database.scrub()

    def check(self) -> None:
        """Reads the whole archive with every image, and raises `ArchiveError` if anything is damaged."""
        self._database.check()

    def close(self) -> None:
        self._database.close()
