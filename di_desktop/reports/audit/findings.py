"""What an audit found in the archive. None of it names a patient."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple

from di_desktop.clinical.agreement import Pair
from di_desktop.clinical.before_edits import Edit
from di_desktop.domain.messages import Message
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import Standard


class LeftOut(StrEnum):
    """Why an image is in no comparison. The first that applies is given."""

    DAMAGED = "damaged"
    COPY = "copy"
    WITHDRAWN = "withdrawn"
    UNSIGNED = "unsigned"
    PATIENT_IN_DOUBT = "patient_in_doubt"
    NO_AUTOMATIC_AGE = "no_automatic_age"
    AT_LEAST = "at_least"


class Period(NamedTuple):
    """The first and the last day of exposure. None leaves that end open."""

    since: date | None = None
    until: date | None = None

    def holds(self, day: date | None) -> bool:
        if day is None:
            return self == Period()
        return (self.since or date.min) <= day <= (self.until or date.max)


class Comparison(NamedTuple):
    standard: Standard
    pair: Pair


@dataclass(frozen=True, slots=True)
class Signing:
    """A report that stands. Its names and its time are those of its first version."""

    signer: str
    reviewer: str
    is_typed: bool
    hours: float | None
    """From the image's arrival until the report was signed or, under review, approved."""
    is_amended: bool
    edits: tuple[Edit, ...]


@dataclass(frozen=True, slots=True)
class AuditedImage:
    left_out: LeftOut | None
    comparison: Comparison | None = None
    """The automatic age and the signed one, unless the image is left out."""
    signing: Signing | None = None
    sex: Sex | None = None
    calendar_months: float | None = None
    month: date | None = None
    """The first day of the exposure's month. It is None where the dates are unknown or were modified."""
    unit: str = ""
    model_version: str = ""
    is_waiting: bool = False
    refusal: Message | None = None
    """Why the model refused it, also where the reader then placed the hand herself."""
    is_unchecked: bool = False
    """It has not yet been searched for copies."""


@dataclass(frozen=True)
class IndependentReadings:
    compared: tuple[tuple[AuditedImage, Comparison], ...]
    left_out: tuple[LeftOut, ...]
    """One for each row whose image allows no comparison."""
    outside_period: int
    problems: tuple[Message, ...]
    """One for each row that cannot be used. It is named by its line alone."""


@dataclass(frozen=True)
class Findings:
    made_at: datetime
    period: Period
    images: tuple[AuditedImage, ...]
    undated: int = 0
    """So many images are in no period, because their date is unknown."""
    independent: IndependentReadings | None = None

    @property
    def damaged(self) -> int:
        return sum(image.left_out is LeftOut.DAMAGED for image in self.images)
