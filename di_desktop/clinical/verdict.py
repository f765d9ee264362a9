"""Whether a Greulich-Pyle age is delayed, normal or advanced, by the Brush Foundation's table."""

from dataclasses import dataclass
from enum import StrEnum

from di_desktop.clinical.calendar_age import CalendarAge
from di_desktop.clinical.final_age import FinalAge
from di_desktop.clinical.tables import column, interpolate
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import GREULICH_PYLE

YOUNGEST_MONTHS = 24
LIMIT_SD = 2.0
BORDERLINE_SD = (1.8, 2.2)


class Category(StrEnum):
    DELAYED = "delayed"
    NORMAL = "normal"
    ADVANCED = "advanced"


@dataclass(frozen=True)
class Verdict:
    mean_months: float
    sd_months: float
    z: float
    """Against the table's mean, to the two decimals that reports print."""

    @property
    def category(self) -> Category:
        if abs(self.z) <= LIMIT_SD:
            return Category.NORMAL
        return Category.ADVANCED if self.z > 0 else Category.DELAYED

    @property
    def is_borderline(self) -> bool:
        return BORDERLINE_SD[0] <= abs(self.z) <= BORDERLINE_SD[1]


def brush_norm(sex: Sex, calendar_months: float) -> tuple[float, float] | None:
    """The mean and SD of the bone age; None beyond the table."""
    ages = column("brush_sd", "chronological_age_months", sex=sex)
    mean = interpolate(calendar_months, ages, column("brush_sd", "mean_skeletal_age_months", sex=sex))
    sd = interpolate(calendar_months, ages, column("brush_sd", "sd_months", sex=sex))
    return None if mean is None or sd is None else (mean, sd)


def verdict(final: FinalAge | None, calendar: CalendarAge | None, sex: Sex | None) -> Verdict | None:
    found = final and judgement(final, calendar, sex)
    return found if isinstance(found, Verdict) else None


def judgement(final: FinalAge, calendar: CalendarAge | None, sex: Sex | None) -> Verdict | Message:
    """The verdict, or why there is none."""
    if calendar and calendar.is_from_modified_dates:
        return msg("No verdict until the dates are confirmed")
    if calendar is None or not calendar.is_exact:
        return msg("No verdict without an exact calendar age")
    if final.standard != GREULICH_PYLE:
        return msg("No verdict: the norms hold for Greulich-Pyle ages only")
    if calendar.months < YOUNGEST_MONTHS:
        return msg("No verdict under 2 years of age")
    if sex is None:
        return msg("No verdict while the sex is unknown")
    if (norm := brush_norm(sex, calendar.months)) is None:
        return msg("No verdict: the calendar age is beyond the Brush table")
    mean, sd = norm
    found = Verdict(mean, sd, round((final.months - mean) / sd, 2))
    if final.is_lower_limit and found.category is not Category.ADVANCED:
        return msg("No verdict: the bone age may be higher")
    return found
