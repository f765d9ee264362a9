"""Who wrote, reviewed and signed a report, and which version of it this is."""

from dataclasses import dataclass
from datetime import datetime

from di_desktop.domain.follow_up import EarlierResult

EDITION = 2
"""The edition of the rules by which a report is signed today."""


@dataclass(frozen=True)
class Withdrawal:
    by: str
    at: datetime
    reason: str
    login: str = ""
    """It is empty where the name was typed."""


@dataclass(frozen=True)
class Submission:
    """A draft that its writer has handed in for review. It holds for as long as the reading stays as it is."""

    writer: str
    login: str
    at: datetime
    earlier: tuple[EarlierResult, ...] = ()
    """The child's archived results that the writer chose to cite."""
    send: bool = True
    """Whether the writer wants the report to go to the PACS. The reviewer has the last word."""


@dataclass(frozen=True)
class Returned:
    """A reviewer's reason for handing a draft back to its writer."""

    by: str
    at: datetime
    reason: str


@dataclass(frozen=True)
class Signature:
    """Under review, the signer is the writer, and `signed_at` is when she submitted the report."""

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
    is_typed: bool = True
    """Typed names are not authenticated. On a shared archive, the names are those of the logins."""
    reviewed_at: datetime | None = None
    """When the reviewer approved it. A typed reviewer has no time."""
    login: str = ""
    reviewer_login: str = ""


def is_first_edition(signature: Signature | None) -> bool:
    """Returns whether the report was signed without customary verdicts, and compared final ages alone."""
    return signature is not None and signature.edition == 1
