"""Turns PostgreSQL's failures into errors that a reader understands. Its own texts may quote a patient's data."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from sqlalchemy.exc import DBAPIError

from di_desktop.domain.messages import msg
from di_desktop.records.errors import NOT_OWN_REPORT, ArchiveError, ConnectionLostError, LoginError, NotAllowedError
from di_desktop.settings.database import Address

NOT_A_USER = msg("This login is not a user of the department's archive. Ask its administrator to add it.")
_RULES = {
    "user": NOT_A_USER,
    "name": msg("Not saved: the department's archive takes only the name of the person who is logged in."),
    "time": msg("Not saved: too much time has passed since this was begun. Try again."),
    "review": msg("Not saved: this department's reports must be submitted, and approved by another person."),
    "reopen": NOT_OWN_REPORT,
    "submitted": msg("Not saved: this differs from what the writer submitted."),
    "signed": msg("Not saved: the department's archive does not let a signed report be changed."),
}
"""What each rule in `guards.sql` means."""
_LACKS_ROLE = msg("Your roles in the department's archive do not allow this. Ask its administrator.")
_REFUSED_LOGIN = "authentication failed|not permitted to log in|permission denied|role .* does not exist|pg_hba|GSS"


class NoArchiveError(ArchiveError):
    def __init__(self) -> None:
        super().__init__(msg("The database holds no archive yet. Create it with: di-desktop database create"))


class NoDatabaseError(NoArchiveError):
    """The server has no database of this name."""


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        if not isinstance(error.orig, psycopg.Error):
            raise
        raise _explanation(error.orig) from error.orig
    except psycopg.Error as error:
        raise _explanation(error) from error


def _explanation(error: psycopg.Error) -> ArchiveError:
    code = error.sqlstate or ""
    is_cut_off = not code and isinstance(error, psycopg.OperationalError | psycopg.InterfaceError)
    if is_cut_off or code.startswith(("08", "57P", "25P03")):
        return ConnectionLostError()
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return NotAllowedError(_RULES.get(error.diag.constraint_name or "", _LACKS_ROLE))
    if isinstance(error, psycopg.errors.LockNotAvailable | psycopg.errors.DeadlockDetected):
        return ArchiveError(msg("The department's archive is busy. Try again in a moment."))
    if isinstance(error, psycopg.errors.DiskFull):
        return ArchiveError(msg("Not saved: the disk of the department's archive is full. Tell its administrator."))
    return ArchiveError(
        msg("The department's archive failed ({cause}). Tell its administrator.", cause=type(error).__name__)
    )


def refusal(error: psycopg.OperationalError, login: str, address: Address) -> ArchiveError:
    """Says why no connection came about. libpq gives only a text, of which the server's part may be translated."""
    text, attempt = str(error), error.pgconn
    is_translated = attempt and attempt.used_password and not text.isascii()
    if re.search('database ".*" does not exist', text):
        return NoDatabaseError()
    if (attempt and attempt.needs_password) or is_translated or re.search(_REFUSED_LOGIN, text):
        return LoginError(login)
    if re.search("certificate|private key|not support SSL|SSL error: (?!unexpected eof)", text):
        return ArchiveError(
            msg(
                "No verified, encrypted connection to {host} came about ({cause}). Check its certificate, and "
                "sslrootcert in the setting database.",
                host=address.host,
                cause=text.splitlines()[0].rpartition(" failed: ")[2],
            )
        )
    return ConnectionLostError()
