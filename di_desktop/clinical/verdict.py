"""Whether an age is delayed, normal or advanced: by the Brush Foundation's table, or by its standard's custom."""

from dataclasses import dataclass
from enum import StrEnum
from math import ceil, floor

from di_desktop.clinical.calendar_age import CalendarAge
from di_desktop.clinical.final_age import FinalAge
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.tables import column, interpolate
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.signature import Signature, is_first_edition
from di_desktop.domain.standards import GREULICH_PYLE

YOUNGEST_MONTHS = 24
LIMIT_SD = 2.0
BORDERLINE_SD = (1.8, 2.2)
CUSTOMARY_LIMITS_MONTHS = (12, 24)


class Category(StrEnum):
    DELAYED = "delayed"
    NORMAL = "normal"
    ADVANCED = "advanced"


@dataclass(frozen=True)
class Verdict:
    """Either the first three fields are set, by the Brush table, or else the last two, by custom."""

    mean_months: float | None = None
    sd_months: float | None = None
    z: float | None = None
    """Against the table's mean, to the two decimals that reports print."""
    band: int = 0
    """It is 0 within 1 year of the calendar age, 1 up to 2 years ahead and 2 beyond, and negative for a delay."""
    crosses_limit: bool = False
    """The age's interval reaches into another band."""

    @property
    def category(self) -> Category:
        lead = self.band if self.z is None else self.z if abs(self.z) > LIMIT_SD else 0
        return Category.ADVANCED if lead > 0 else Category.DELAYED if lead < 0 else Category.NORMAL

    @property
    def rank(self) -> float:
        """Sorts verdicts from delayed to advanced. A customary band stands where a z-score of its category would."""
        return 1.5 * LIMIT_SD * self.band if self.z is None else self.z

    @property
    def is_borderline(self) -> bool:
        return self.crosses_limit if self.z is None else BORDERLINE_SD[0] <= abs(self.z) <= BORDERLINE_SD[1]


def difference_months(months: float, calendar: CalendarAge) -> int:
    """Subtracts the two ages as they are printed, so that the reader's own subtraction agrees."""
    return round(months) - int(calendar.months)


def usual_months(judged: Verdict, calendar: CalendarAge) -> tuple[float, float]:
    """Returns the lowest and highest whole months of bone age that count as normal at this calendar age."""
    if judged.mean_months is None or judged.sd_months is None:
        middle, reach = float(int(calendar.months)), float(CUSTOMARY_LIMITS_MONTHS[0])
    else:
        middle, reach = judged.mean_months, LIMIT_SD * judged.sd_months
    return ceil(middle - reach), floor(middle + reach)


def brush_norm(sex: Sex, calendar_months: float) -> tuple[float, float] | None:
    """The mean and SD of the bone age; None beyond the table."""
    ages = column("brush_sd", "chronological_age_months", sex=sex)
    mean = interpolate(calendar_months, ages, column("brush_sd", "mean_skeletal_age_months", sex=sex))
    sd = interpolate(calendar_months, ages, column("brush_sd", "sd_months", sex=sex))
    return None if mean is None or sd is None else (mean, sd)


def verdict(
    final: FinalAge | None, calendar: CalendarAge | None, sex: Sex | None, signature: Signature | None = None
) -> Verdict | None:
    found = final and judgement(final, calendar, sex, signature)
    return found if isinstance(found, Verdict) else None


def judgement(
    final: FinalAge, calendar: CalendarAge | None, sex: Sex | None, signature: Signature | None = None
) -> Verdict | Message:
    """Returns the verdict, or why there is none. A signed report gains none that its signer did not see."""
    if calendar and calendar.is_from_modified_dates:
        return msg("No verdict until the dates are confirmed")
    if calendar is None or not calendar.is_exact:
        return msg("No verdict without an exact chronological age")
    if final.standard != GREULICH_PYLE and is_first_edition(signature):
        return msg("No verdict: the norms hold for Greulich-Pyle ages only")
    found = (_by_brush if final.standard == GREULICH_PYLE else _by_custom)(final, calendar, sex)
    if final.is_lower_limit and isinstance(found, Verdict) and found.category is not Category.ADVANCED:
        return msg("No verdict: the bone age may be higher")
    return found


def _by_brush(final: FinalAge, calendar: CalendarAge, sex: Sex | None) -> Verdict | Message:
    if calendar.months < YOUNGEST_MONTHS:
        return msg("No verdict under 2 years of age")
    if sex is None:
        return msg("No verdict while the sex is unknown")
    if (norm := brush_norm(sex, calendar.months)) is None:
        return msg("No verdict: there are no norms for this age")
    mean, sd = norm
    return Verdict(mean, sd, round((final.months - mean) / sd, 2))


def _by_custom(final: FinalAge, calendar: CalendarAge, sex: Sex | None) -> Verdict | Message:
    standard = STAGING[final.standard]
    if standard.customary_from_months is None:
        return msg("No verdict is given for {standard} ages", standard=standard.title)
    if calendar.months < standard.customary_from_months:
        return msg("No verdict under {years} years of age", years=f"{standard.customary_from_months / 12:g}")
    if sex is None:
        return msg("No verdict while the sex is unknown")
    if int(calendar.months) > standard.oldest_months(sex):  # Every adult would otherwise be delayed.
        return msg("No verdict: the chronological age is beyond the {standard} scale", standard=standard.title)
    bands = {_band(difference_months(end, calendar)) for end in final.interval_months or ()}
    return Verdict(band=_band(difference_months(final.months, calendar)), crosses_limit=len(bands) > 1)


def _band(difference: int) -> int:
    passed = sum(abs(difference) > limit for limit in CUSTOMARY_LIMITS_MONTHS)
    return passed if difference > 0 else -passed
