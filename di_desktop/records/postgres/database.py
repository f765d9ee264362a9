"""The archive on a department's PostgreSQL server: its transactions, its turns and its notifications."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import count

from sqlalchemy import Connection

from di_desktop.records.department import Task
from di_desktop.records.errors import ConnectionLostError
from di_desktop.records.postgres.engine import engine_for
from di_desktop.records.postgres.failures import explained
from di_desktop.records.postgres.schema import require_format, require_sound_images, stored_format
from di_desktop.records.postgres.server import Server
from di_desktop.records.postgres.users import logged_in

_BE_PATIENT = "SET LOCAL idle_in_transaction_session_timeout = '10min'"
"""A transaction that keeps no writer waiting may pause for longer than one that does."""
_LOOKS_BETWEEN_PINGS = 8


class PostgresDatabase:
    """Implements `Database`. It refuses a login that is no user, and an archive in another format."""

    def __init__(self, server: Server) -> None:
        self._server, self._engine = server, engine_for(server)
        try:
            with explained(), self._engine.begin() as connection:
                require_format(stored_format(connection))
                self.user = logged_in(connection)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with explained(), self._engine.begin() as connection:
            connection.exec_driver_sql(f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY; {_BE_PATIENT}")
            require_format(connection.exec_driver_sql("SELECT format FROM archive.about").scalar_one())
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Waits for the one lock that all writers take. Each later statement sees what the last of them stored."""
        with explained(), self._engine.begin() as connection:
            require_format(connection.exec_driver_sql("SELECT archive.begin_writing()").scalar_one())
            yield connection

    @contextmanager
    def first_free(self, task: Task, record_ids: Sequence[int]) -> Iterator[int | None]:
        with explained():
            connection = self._engine.connect()
        try:
            with explained():
                connection.exec_driver_sql(_BE_PATIENT)
                query = "SELECT first_free(%s, %s::integer[])"
                record_id = connection.exec_driver_sql(query, (task.value, list(record_ids))).scalar()
            yield record_id
        finally:
            with suppress(ConnectionLostError), explained(), closing(connection):  # The lock has gone with it.
                connection.rollback()

    def changes(self) -> Generator[bool, None, None]:
        with explained(), closing(self._server.connect(autocommit=True)) as listener:
            listener.execute("LISTEN changes")
            yield True
            for look in count(1):
                if look % _LOOKS_BETWEEN_PINGS == 0:  # A dead line is as quiet as an archive in which nothing changes.
                    listener.execute("SELECT")
                yield bool(list(listener.notifies(timeout=0)))

    def scrub(self) -> None:
        """Does nothing, because only the server's administrator can clear its files, journal and backups."""

    def check(self) -> None:
        with self.reading() as connection:
            require_sound_images(connection)

    def close(self) -> None:
        self._engine.dispose()
