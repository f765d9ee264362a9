"""DICOM objects on their way to the PACS. Times are seconds since the epoch."""

from dataclasses import dataclass
from enum import StrEnum

from di_desktop.domain.messages import Message

FIRST_DELAY_SECONDS = 30.0
LONGEST_DELAY_SECONDS = 3600.0
PRELIMINARY = 0
"""The version of the automatic result. Signed versions count from 1."""
PRELIMINARY_SECONDS = 86400.0
"""An image that arrived longer ago gets no preliminary result."""
NOTICE = "notice"
"""The kind of the image that says why a hand has no preliminary result."""
DELETED = 0
"""The record id of an object that is yet to be removed from the PACS, and whose record has been deleted."""


class OutboxState(StrEnum):
    QUEUED = "queued"
    SENT = "sent"
    HELD = "held"
    """It goes only on request: the PACS rejected it, it came from a backup, or its patient or a prior is in doubt."""
    CANCELLED = "cancelled"
    """Its version was withdrawn or superseded first, or the patient of a preliminary result was corrected."""


class Removal(StrEnum):
    DUE = "due"
    DONE = "done"
    """The reader said that it was removed. We cannot delete from a PACS."""


@dataclass(frozen=True)
class OutboxItem:
    id: int
    record_id: int
    """The id of its record."""
    version: int
    kind: str
    uid: str
    """Its SOP Instance UID. Every attempt sends the same bytes, so none makes a second object."""
    state: OutboxState
    attempts: int
    due: float
    outcome: Message | None
    """Why it has not been sent."""
    removal: Removal | None = None
    """Set where it must not stay in the PACS. One that was tried and not confirmed may have arrived all the same."""
    study_uid: str = ""
    """It is kept where the record has been deleted."""

    @property
    def is_preliminary(self) -> bool:
        return self.version == PRELIMINARY
