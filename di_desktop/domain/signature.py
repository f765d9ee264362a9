"""Who signed a report, and which version of it this is."""

from dataclasses import dataclass
from datetime import datetime

EDITION = 2
"""The edition of the rules by which a report is signed today."""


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
    edition: int = 1
    """The rules that its report keeps. Releases up to 0.3.0 stored none, and theirs are the first."""


def is_first_edition(signature: Signature | None) -> bool:
    """Returns whether the report was signed without customary verdicts, and compared final ages alone."""
    return signature is not None and signature.edition == 1
