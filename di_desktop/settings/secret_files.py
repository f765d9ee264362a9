"""Reads a secret from a file, for a service, which has no keyring."""

import os
import stat
import sys
from pathlib import Path

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.settings.folders import settings_folder


def read_secret(name: str) -> str:
    """Returns the file's text without its line end. A relative name is that of a systemd credential, if we have any."""
    path = Path(os.environ.get("CREDENTIALS_DIRECTORY") or settings_folder(), name)
    require_private(path)
    try:
        secret = path.read_text(encoding="utf-8-sig").strip("\r\n")
    except (OSError, UnicodeError) as error:
        raise _unreadable(path) from error
    if not secret:
        raise _unreadable(path)
    return secret


def require_private(path: Path) -> None:
    """Refuses a file that another user can read or change. Windows' access lists are not examined."""
    try:
        status = path.stat()
    except OSError as error:
        raise _unreadable(path) from error
    if not stat.S_ISREG(status.st_mode):
        raise _unreadable(path)
    if sys.platform == "win32":
        return
    # systemd lets a service read a credential through an access list, whose mask shows as the group's read bit.
    is_credential = path.parent == Path(os.environ.get("CREDENTIALS_DIRECTORY", os.devnull))
    if status.st_mode & (0o037 if is_credential else 0o077) or status.st_uid not in (0, os.geteuid()):
        raise ProductError(
            msg("Other users can get at the secret in {path}. Give it to this user alone: chmod 600.", path=path)
        )


def _unreadable(path: Path) -> ProductError:
    return ProductError(msg("The secret's file {path} is missing, empty or unreadable, or is not UTF-8.", path=path))
