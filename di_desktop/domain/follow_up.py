"""A result of the same child from another day."""

from dataclasses import dataclass
from datetime import date

from di_desktop.domain.standards import Origin, Standard


@dataclass(frozen=True)
class EarlierResult:
    """A typed-in result needs only the first three; `clinical.follow_up.result_of` makes one from a reading."""

    exposure_date: date
    months: float
    standard: Standard = Standard.GREULICH_PYLE
    origin: Origin = Origin.READER
    interval_months: tuple[float, float] | None = None
    model_version: str = ""
    roi_months: tuple[float | None, ...] = ()
    """The networks' 17 scores, None where excluded; empty where the hand was not scored."""
