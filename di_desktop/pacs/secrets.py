"""Passwords, tokens and client secrets: in the system's keyring, or in a file that only its user can read."""

from collections.abc import Iterator
from contextlib import contextmanager

import keyring
from keyring.backend import KeyringBackend

from di_desktop.domain.errors import ProductError
from di_desktop.domain.identity import PRODUCT_NAME
from di_desktop.domain.messages import msg
from di_desktop.pacs.interface import PacsError
from di_desktop.settings.pacs import WebServer
from di_desktop.settings.secret_files import read_secret

_PART_LENGTH = 640
"""Windows' vault takes 2,560 bytes for an entry, and a character may take four. Tokens are often longer."""


def save_secret(server: WebServer, secret: str) -> None:
    """Stores the first part last. Without it there is no secret, so a failure cannot leave a shortened one."""
    forget_secret(server)
    with _system_keyring() as ring:
        for number, start in enumerate(range(_PART_LENGTH, len(secret), _PART_LENGTH), 2):
            ring.set_password(*_entry(server, number), secret[start : start + _PART_LENGTH])
        ring.set_password(*_entry(server), secret[:_PART_LENGTH])


def load_secret(server: WebServer) -> str | None:
    if server.secret_file:
        try:
            return read_secret(server.secret_file)
        except ProductError as error:
            raise PacsError(error.message) from error
    with _system_keyring() as ring:
        first = ring.get_password(*_entry(server))
        return first and first + "".join(_later_parts(ring, server))


def forget_secret(server: WebServer) -> None:
    with _system_keyring() as ring:
        if ring.get_password(*_entry(server)) is not None:
            ring.delete_password(*_entry(server))
        for number in range(len(_later_parts(ring, server)) + 1, 1, -1):
            ring.delete_password(*_entry(server, number))


def _later_parts(ring: KeyringBackend, server: WebServer) -> list[str]:
    parts: list[str] = []
    while part := ring.get_password(*_entry(server, len(parts) + 2)):
        parts.append(part)
    return parts


def _entry(server: WebServer, part: int = 1) -> tuple[str, str]:
    """Tied to the address, so that a changed address never gets the old one's secret."""
    product = PRODUCT_NAME if part == 1 else f"{PRODUCT_NAME}, part {part},"
    return f"{product} {server.url.rstrip('/')}", f"{server.authentication} {server.account}".strip()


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
    except Exception as error:  # Windows' vault and D-Bus raise errors of their own.
        raise PacsError(msg("The system's keyring is locked or refused access. Unlock it and try again.")) from error
