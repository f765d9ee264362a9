"""The child's age on the day of the exposure."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date

from di_desktop.domain.patient import Patient, StatedAge, Study

DAYS_PER_MONTH = 365.25 / 12


@dataclass(frozen=True)
class CalendarAge:
    months: float
    is_exact: bool = True
    """False for an age that the header gives in whole years, and for one from modified dates."""
    conflicts_with: StatedAge | None = None
    """The header's age, where it disagrees with the dates. The dates win."""
    is_from_modified_dates: bool = False
    """The header says that its dates were modified, and the reader has not confirmed them."""


def months_between(start: date, end: date) -> float:
    """Whole on each monthly anniversary; one that a short month lacks falls on its last day."""
    whole = (end.year - start.year) * 12 + end.month - start.month
    days_in_month = monthrange(end.year, end.month)[1]
    return whole + (end.day - min(start.day, days_in_month)) / 31


def is_born_after_exposure(patient: Patient, study: Study) -> bool:
    return bool(patient.birth_date and study.exposure_date and patient.birth_date > study.exposure_date)


def is_born_on_exposure(patient: Patient, study: Study) -> bool:
    """Consoles fill in today where nobody entered a date of birth."""
    return patient.birth_date is not None and patient.birth_date == study.exposure_date


def calendar_age(patient: Patient, study: Study) -> CalendarAge | None:
    stated = patient.stated_age
    if patient.birth_date and study.exposure_date and patient.birth_date < study.exposure_date:
        months = months_between(patient.birth_date, study.exposure_date)
        conflict = stated if stated and not _agrees(stated, months) else None
        return CalendarAge(months, not study.dates_modified, conflict, study.dates_modified)
    return CalendarAge(stated.months, is_exact=not stated.in_whole_years) if stated else None


def _agrees(stated: StatedAge, months: float) -> bool:
    # Modalities cut an age down to its unit or round it, some of them on the day of the order.
    unit = 12 if stated.in_whole_years else 1
    return -unit / 2 - 1 <= months - stated.months <= unit + 1
