"""Passwords, tokens and client secrets: in the system's keyring, or in a file that only its user can read."""

from collections.abc import Iterator
from contextlib import contextmanager

import keyring
from keyring.backend import KeyringBackend
from keyring.errors import KeyringError

from di_desktop.domain.errors import ProductError
from di_desktop.domain.identity import PRODUCT_NAME
from di_desktop.domain.messages import msg
from di_desktop.pacs.interface import PacsError
from di_desktop.settings.pacs import WebServer
from di_desktop.settings.secret_files import read_secret


def save_secret(server: WebServer, secret: str) -> None:
    with _system_keyring() as ring:
        ring.set_password(*_entry(server), secret)


def load_secret(server: WebServer) -> str | None:
    if server.secret_file:
        try:
            return read_secret(server.secret_file)
        except ProductError as error:
            raise PacsError(error.message) from error
    with _system_keyring() as ring:
        return ring.get_password(*_entry(server))


def forget_secret(server: WebServer) -> None:
    with _system_keyring() as ring:
        if ring.get_password(*_entry(server)) is not None:
            ring.delete_password(*_entry(server))


def _entry(server: WebServer) -> tuple[str, str]:
    """Tied to the address, so that a changed address never gets the old one's secret."""
    return f"{PRODUCT_NAME} {server.url.rstrip('/')}", f"{server.authentication} {server.account}".strip()


@contextmanager
def _system_keyring() -> Iterator[KeyringBackend]:
    chosen = keyring.get_keyring()
    # Below priority 1 are the stand-ins that drop a secret or keep it in a plain file.
    ring = next((each for each in getattr(chosen, "backends", [chosen]) if each.priority >= 1), None)
    if ring is None:
        raise PacsError(
            msg("This computer has no keyring for the PACS password. Install and start GNOME Keyring or KWallet.")
        )
    try:
        yield ring
    except KeyringError as error:
        raise PacsError(msg("The system's keyring is locked or refused access. Unlock it and try again.")) from error
