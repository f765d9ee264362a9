"""What the archive needs of a database. All that differs between database engines lies behind this interface."""

from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from di_desktop.records.department import Task, User

if TYPE_CHECKING:
    from sqlalchemy import Connection

FORMAT = 3
"""The archive format that this release writes. It is also the revision of the last migration."""


class Database(Protocol):
    """Holds the tables of `queries.tables`. Each method raises `ArchiveError` if the database fails."""

    @property
    def user(self) -> User | None:
        """Who has logged in, if the database has logins."""

    def reading(self) -> AbstractContextManager["Connection"]:
        """Opens a transaction in which every query sees the same moment."""

    def writing(self) -> AbstractContextManager["Connection"]:
        """Opens a transaction that acts as if it were the only writer, and is durable once the block has ended."""

    def first_free(self, task: Task, record_ids: Sequence[int]) -> AbstractContextManager[int | None]:
        """Gives the first record on which nobody does this task, and keeps it until the block or the process ends."""

    def changes(self) -> Generator[bool, None, None]:
        """Yields True once it watches. From then on it says at once whether anything changed since it last yielded."""

    def scrub(self) -> None:
        """Clears the traces that deleted rows have left."""

    def check(self) -> None:
        """Looks for damage in every table and every image."""

    def close(self) -> None:
        """Closes the connections that are idle."""
