"""A result of the same child from another day."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from di_desktop.domain.growth import GrowthInputs
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import GREULICH_PYLE, Origin, Standard


@dataclass(frozen=True)
class OtherAge:
    """An age that a report holds beside its final one."""

    months: float
    standard: Standard
    origin: Origin
    interval_months: tuple[float, float] | None = None
    is_lower_limit: bool = False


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
    other_ages: tuple[OtherAge, ...] = ()
    """The report holds these too, each in another standard."""
    growth: GrowthInputs | None = None
    """What was typed in at that visit. Citing it here is what freezes it in a signed report."""
    predicting_age: OtherAge | None = None
    """The Greulich-Pyle age from which that visit's adult height may be predicted."""

    @property
    def standards(self) -> tuple[Standard, ...]:
        """Returns those in which it has an age, the final age's first."""
        return (self.standard, *(age.standard for age in self.other_ages))

    def by(self, standard: Standard) -> Self:
        """Returns the result with its age in that standard, or as it is where it has none."""
        age = next((age for age in self.other_ages if age.standard == standard), None)
        return replace(self, **vars(age)) if age else self

    @property
    def is_typed(self) -> bool:
        return self.sex is None and self.origin is Origin.READER and not self.roi_months
