"""Asks a person at a terminal for the password of a shared archive."""

import sys
from collections.abc import Callable
from getpass import getpass
from typing import TypeVar

from di_desktop.cli.language import worded
from di_desktop.domain.messages import msg
from di_desktop.records.errors import LoginError

Result = TypeVar("Result")


def with_password(log_in: Callable[[str | None], Result]) -> Result:
    """Tries without a password first, which a password file or Kerberos makes needless."""
    try:
        return log_in(None)
    except LoginError as error:
        if not sys.stdin.isatty():
            raise
        return log_in(getpass(worded(msg("Password for {login}: ", login=error.login))))
