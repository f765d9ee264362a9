"""What the archive holds of each image."""

from dataclasses import dataclass
from enum import StrEnum

from di_desktop.clinical.calendar_age import CalendarAge
from di_desktop.clinical.final_age import FinalAge
from di_desktop.clinical.verdict import Verdict
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.patient import Patient, Study
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Returned, Signature, Submission
from di_desktop.settings.translation import Language


class State(StrEnum):
    WAITING = "waiting"
    NEEDS_INPUT = "needs_input"
    REFUSED = "refused"
    DRAFT = "draft"
    SUBMITTED = "submitted"
    SIGNED = "signed"
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True)
class Record:
    """One archived image and its reading as it stands."""

    id: int
    file_name: str
    reading: Reading
    frame_count: int = 1
    """Known once the image has been decoded."""
    frame: int | None = None
    signature: Signature | None = None
    """The signature of the latest signed version."""
    amendment_reason: str = ""
    """Set while the next version is a draft."""
    submission: Submission | None = None
    """Set while the draft awaits review."""
    returned: Returned | None = None
    """Why a reviewer sent the draft back."""

    @property
    def needs_frame(self) -> bool:
        return self.frame_count > 1 and self.frame is None

    @property
    def standing_signature(self) -> Signature | None:
        """Returns the signature that `reading` bears and is locked by, or None for a draft."""
        return None if self.amendment_reason else self.signature


@dataclass(frozen=True)
class WorklistRow:
    """A record as the worklist shows it."""

    id: int
    state: State
    file_name: str
    patient: Patient
    study: Study
    calendar_age: CalendarAge | None
    final: FinalAge | None
    verdict: Verdict | None
    needs_check: bool = False
    """Never stored as True: the worklist sets it from `case.needing_check` in `workflow`."""
    is_returned: bool = False


@dataclass(frozen=True)
class ObjectTexts:
    """What a report's DICOM objects take from the settings and the release."""

    language: Language
    caption: tuple[str, ...]
    """The lines under the annotated radiograph."""
    notes: tuple[str, ...]
    """The structured report's warnings and caveats."""
    organization: str
    release: str


@dataclass(frozen=True)
class SignedVersion:
    signature: Signature
    reading: Reading
    frame: int | None
    earlier: tuple[EarlierResult, ...]
    """The child's archived results that the report cites."""
    text: str
    redacted: Reading | None = None
    """The reading without the networks' figures that the report withheld, where it withheld any."""
    object_texts: ObjectTexts | None = None
    """The first edition stored none."""

    @property
    def reported(self) -> Reading:
        """Returns the reading as the report gave it. No later rule changes that."""
        return self.redacted or self.reading
