"""Connections to a shared archive's server. Beyond this computer they always use verified TLS."""

import getpass
import os
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from time import monotonic
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown

from di_desktop.records.errors import ArchiveError, ConnectionLostError
from di_desktop.records.postgres.connection import Connection as Connection
from di_desktop.records.postgres.connection import Cursor
from di_desktop.records.postgres.failures import NoDatabaseError, refusal
from di_desktop.settings.database import Address, parse_address

SCHEMA = "archive"
_PATIENCE_SECONDS = 10
"""After so long without an answer from the other computer, a connection counts as lost."""
_REST_SECONDS = 2.0
"""After an attempt to connect has timed out, others fail at once for so long. Queued calls would each wait in turn."""
_NEVER = 2**62
"""Only `Cursor` chooses what is prepared. A prepared search would keep one plan for rare and for common words."""
_IS_AT_WORK = "SELECT FROM pg_stat_activity WHERE pid = %s AND wait_event_type IS DISTINCT FROM 'Client'"
_SESSION = {
    "search_path": f"{SCHEMA},pg_temp",
    "default_transaction_isolation": r"read\ committed",
    "synchronous_commit": "on",
    "jit": "off",
    "work_mem": "32MB",
    "lock_timeout": "30s",
    # The server ends the session of a program that hangs or is cut off, and so frees what it had locked.
    "idle_in_transaction_session_timeout": "20s",
    "tcp_user_timeout": f"{2 * _PATIENCE_SECONDS}s",
    "tcp_keepalives_idle": f"{_PATIENCE_SECONDS}",
    "tcp_keepalives_interval": "2",
    "log_parameter_max_length_on_error": "0",
}


@dataclass(frozen=True)
class Server:
    url: str
    password: str | None = field(default=None, repr=False)
    """Without one, libpq uses its password file, Kerberos or a client certificate."""
    given_login: str | None = None
    _resting_until: list[float] = field(default_factory=lambda: [0.0], init=False, repr=False, compare=False)

    @cached_property
    def address(self) -> Address:
        return parse_address(self.url)

    @property
    def login(self) -> str:
        return self.given_login or self.address.login or os.environ.get("PGUSER") or getpass.getuser()

    def parameters(self) -> dict[str, Any]:
        """Returns libpq's parameters. Each that bears on TLS is given, so that no variable or service file sets it."""
        address = self.address
        is_verified = not address.is_local or "sslrootcert" in address.options
        return {
            "host": address.host,
            "hostaddr": "127.0.0.1" if address.host == "localhost" else "",
            "port": address.port,
            "dbname": address.database,
            "user": self.login,
            "password": self.password,
            "sslmode": "verify-full" if is_verified else "prefer",
            "sslrootcert": "",
            "ssl_min_protocol_version": "TLSv1.2",
            "gssencmode": "disable",  # It would take the place of TLS. Logging in by Kerberos does not need it.
            "connect_timeout": _PATIENCE_SECONDS // 2,
            "tcp_user_timeout": 1000 * _PATIENCE_SECONDS,
            "keepalives_idle": _PATIENCE_SECONDS // 2,
            "keepalives_interval": 1,
            "client_encoding": "UTF8",
            "application_name": "di-desktop",
            "options": " ".join(f"-c {name}={value}" for name, value in _SESSION.items()),
        } | address.options

    def connect(self, **changes: Any) -> Connection:
        connection = self._open(changes)
        connection.is_served = partial(self._is_at_work, connection.info.backend_pid, changes)
        connection.adapters.register_dumper(str, _TextDumper)
        return connection

    def try_login(self) -> None:
        """Raises LoginError if the server refuses the login. The database need not exist yet."""
        with suppress(NoDatabaseError):
            self.connect().close()

    def _open(self, changes: dict[str, Any]) -> Connection:
        if monotonic() < self._resting_until[0]:
            raise ConnectionLostError
        try:
            return Connection.connect(prepare_threshold=_NEVER, cursor_factory=Cursor, **self.parameters() | changes)
        except psycopg.OperationalError as error:
            if isinstance(error, psycopg.errors.ConnectionTimeout):
                self._resting_until[0] = monotonic() + _REST_SECONDS
            raise refusal(error, self.login, self.address) from None

    def _is_at_work(self, process: int, changes: dict[str, Any]) -> bool:
        """Asks on a new connection, because a long statement and a dead line are equally silent."""
        with suppress(ArchiveError, psycopg.Error), closing(self._open(changes)) as other:
            return other.execute(_IS_AT_WORK, [process]).rowcount > 0
        return False


def storable(text: str) -> str:
    """Replaces NUL, which a DICOM header may hold and PostgreSQL's text may not. JSON escapes it, and so keeps it."""
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}")


class _TextDumper(StrDumperUnknown):
    def dump(self, text: str) -> Buffer | None:
        return super().dump(storable(text))
