"""A result of the same child from another day."""

from dataclasses import dataclass
from datetime import date

from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import GREULICH_PYLE, Origin, Standard


@dataclass(frozen=True)
class EarlierResult:
    """A typed-in result needs only the first three; `clinical.follow_up.result_of` makes one from a reading."""

    exposure_date: date
    months: float
    standard: Standard = GREULICH_PYLE
    origin: Origin = Origin.READER
    interval_months: tuple[float, float] | None = None
    model_version: str = ""
    roi_months: tuple[float | None, ...] = ()
    """The networks' 17 scores, None where excluded; empty where the hand was not scored."""
    sex: Sex | None = None
    """Whose standard it was read by, the boys' or the girls'. None where it was typed in or cited by 0.3.0."""
    is_by_other_sex: bool = False
    """That standard is not of the patient's sex."""
    dates_modified: bool = False
    """As `Study.dates_modified`, so no interval is known."""
    is_draft: bool = False
    """Nobody had signed it when it was cited."""
    is_lower_limit: bool = False
    """The bone age is at least `months`."""

    @property
    def is_typed(self) -> bool:
        return self.sex is None and self.origin is Origin.READER and not self.roi_months
