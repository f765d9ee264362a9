"""Who signed a report, and which version of it this is."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Withdrawal:
    by: str
    at: datetime
    reason: str


@dataclass(frozen=True)
class Signature:
    """The names are typed, not authenticated."""

    signer: str
    signed_at: datetime
    """Reports print it in the time zone that it carries."""
    reviewer: str = ""
    version: int = 1
    amends: int | None = None
    """The version that this one replaces."""
    reason: str = ""
    """Why it does."""
    withdrawal: Withdrawal | None = None
