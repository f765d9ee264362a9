"""A child's measurements in order, each with the bone age of its visit, and the height velocity between them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from di_desktop.clinical.calendar_age import DAYS_PER_MONTH, months_between
from di_desktop.clinical.growth.heights import MEASURING_ERROR_CM, HeightRange
from di_desktop.clinical.growth.references import Rank
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.growth import BodySize, GrowthInputs
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.standards import Standard

HEIGHT_VALID_MONTHS = 3
SHORTEST_VELOCITY_MONTHS = 6
INFANCY_MONTHS = 24
FASTEST_CM_PER_YEAR = 25.0
FASTEST_INFANT_CM_PER_YEAR = 50.0


@dataclass(frozen=True)
class Velocity:
    cm_per_year: float
    over_months: float


@dataclass(frozen=True)
class GrowthVisit:
    """One day's checked measurements, and what follows from them."""

    day: date | None
    """None in an anonymous report."""
    age_months: float | None
    """None without an exact chronological age."""
    height_cm: float | None
    weight_kg: float | None
    rank: Rank | None = None
    bone_months: float | None = None
    """None without a radiograph, and where the bone age is only a lower limit."""
    standard: Standard | None = None
    """That of `bone_months`."""
    tanner_stage: int | None = None
    velocity: Velocity | None = None
    why_no_velocity: Message | None = None
    """Set where there is an earlier height and yet no velocity."""
    adult: HeightRange | None = None
    """By Bayley-Pinneau."""
    adult_rwt: HeightRange | None = None
    adult_basis_months: float | None = None
    """The Greulich-Pyle age that both used."""
    is_basis_automatic: bool = False
    is_draft: bool = False


def is_near(day: date, exposure: date) -> bool:
    return months_between(*sorted((exposure, day))) <= HEIGHT_VALID_MONTHS


def earlier_sizes(
    inputs: GrowthInputs, earlier: Sequence[EarlierResult]
) -> list[tuple[BodySize, EarlierResult | None]]:
    """Returns a measurement for each day, oldest first, with the result of its visit. `inputs` are the carried ones.

    One that was typed in replaces a visit's own of the same day. A result without a height takes the nearest such one.
    """
    sizes: dict[date, BodySize] = {}
    results: dict[date, EarlierResult] = {}
    dated = [result for result in earlier if not result.dates_modified]
    for result in dated:
        own = result.growth
        if own is None or (own.height_cm, own.weight_kg) == (None, None):
            continue
        if (day := own.height_date) and is_near(day, result.exposure_date) and day not in inputs.left_out:
            sizes[day], results[day] = BodySize(day, own.height_cm, own.weight_kg), result
    sizes |= {size.day: size for size in inputs.other_sizes}
    for result in dated:
        free = [day for day in sizes if day not in results and is_near(day, result.exposure_date)]
        if free and result not in results.values():
            results[min((abs(day - result.exposure_date), day) for day in free)[1]] = result
    return [(sizes[day], results.get(day)) for day in sorted(sizes)]


def with_velocity(visit: GrowthVisit, earlier: Iterable[GrowthVisit]) -> GrowthVisit:
    """Adds the velocity since the latest height that lies at least 6 months back."""
    heights = [(each.day, each.height_cm) for each in earlier if each.day and each.height_cm]
    if not (heights and visit.day and visit.height_cm):
        return visit
    if visit.height_cm < max(cm for _, cm in heights) - MEASURING_ERROR_CM:
        return replace(visit, why_no_velocity=msg("None: the height has fallen"))
    far_enough = [(day, cm) for day, cm in heights if months_between(day, visit.day) >= SHORTEST_VELOCITY_MONTHS]
    if not far_enough:
        return replace(visit, why_no_velocity=msg("None: it needs 6 months between two heights"))
    day, cm = far_enough[-1]
    months = (visit.day - day).days / DAYS_PER_MONTH
    cm_per_year = 12 * max(visit.height_cm - cm, 0) / months
    is_infant = visit.age_months is not None and visit.age_months - months < INFANCY_MONTHS
    if cm_per_year > (FASTEST_INFANT_CM_PER_YEAR if is_infant else FASTEST_CM_PER_YEAR):
        return replace(visit, why_no_velocity=msg("None: no child grows so fast, so a height or a date is wrong"))
    return replace(visit, velocity=Velocity(cm_per_year, months))
