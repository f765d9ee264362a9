"""The one age that a report ends on."""

from dataclasses import dataclass

from di_desktop.clinical.lower_limit import is_lower_limit, reported_interval
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.domain.reading import Reading
from di_desktop.domain.standards import GREULICH_PYLE, Origin, Standard

OLDEST_MONTHS = 240


@dataclass(frozen=True)
class FinalAge:
    months: float
    standard: Standard
    origin: Origin
    interval_months: tuple[float, float] | None = None
    """Only the networks' age has one."""
    is_lower_limit: bool = False
    """The bone age is at least this."""


def final_age(reading: Reading) -> FinalAge | None:
    """The reader's choice; where that has no age, the networks' figure."""
    choice = reading.final
    if choice.origin is Origin.READER and choice.months is not None and 0 <= choice.months <= OLDEST_MONTHS:
        return FinalAge(choice.months, choice.standard, Origin.READER)
    if choice.origin is Origin.WORKSHEET and choice.standard != GREULICH_PYLE:
        sheet = worksheet(reading, choice.standard)
        if sheet.can_be_final and sheet.age_months is not None:
            return FinalAge(sheet.age_months, choice.standard, Origin.WORKSHEET)
    if assessment := reading.current_assessment:
        months = round(assessment.bone_age_months, 1)
        interval, at_least = reported_interval(assessment), is_lower_limit(assessment)
        return FinalAge(months, GREULICH_PYLE, Origin.NETWORKS, interval, at_least)
    return None
