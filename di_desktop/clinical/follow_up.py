"""How fast the bone age has advanced from study to study."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import hypot

from di_desktop.clinical.calendar_age import CalendarAge, months_between
from di_desktop.clinical.final_age import FinalAge, final_age, greulich_pyle_age, networks_age, staged_age
from di_desktop.clinical.growth.carrying import cited_inputs
from di_desktop.clinical.growth.heights import Z_90
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.follow_up import EarlierResult, OtherAge
from di_desktop.domain.reading import Reading
from di_desktop.domain.standards import Origin, Standard

SHORTEST_GAP_MONTHS = 3
ASSUMED_READER_SD_MONTHS = 6.0


@dataclass(frozen=True)
class Gain:
    per_year: float
    """Years of bone age in a calendar year."""
    margin: float
    """Half of its 90% interval."""
    since: EarlierResult
    across_models: bool
    standard: Standard
    """Both ages are by this one."""
    is_by_other_standard: bool = False
    """That is not the standard in which the later study is shown."""


@dataclass(frozen=True)
class Visit:
    result: EarlierResult
    calendar_months: float | None
    gain: Gain | None
    """Since the latest study that lies at least 3 months back and has an age in a common standard."""


def result_of(reading: Reading) -> EarlierResult | None:
    """None without a final age or a date of exposure."""
    final, exposure, assessment = final_age(reading), reading.study.exposure_date, reading.current_assessment
    if final is None or exposure is None:
        return None
    basis = greulich_pyle_age(reading, final)
    result = EarlierResult(
        exposure,
        final.months,
        final.standard,
        final.origin,
        sex=reading.sex,
        is_by_other_sex=reading.patient.sex not in (None, reading.sex),
        dates_modified=reading.study.dates_modified,
        is_lower_limit=final.is_lower_limit,
        other_ages=_other_ages(reading, final),
        growth=cited_inputs(reading.growth),
        predicting_age=_other_age(basis) if basis and not (basis.is_lower_limit or final.is_lower_limit) else None,
    )
    if assessment is None:
        return result
    scores = tuple(
        None if roi.name in assessment.placement.excluded else score.months
        for roi, score in zip(ROIS, assessment.scores, strict=True)
    )
    version = assessment.model_version
    return replace(result, interval_months=final.interval_months, model_version=version, roi_months=scores)


def _other_ages(reading: Reading, final: FinalAge) -> tuple[OtherAge, ...]:
    ages = (networks_age(reading), *(staged_age(worksheet(reading, standard)) for standard in STAGING))
    return tuple(_other_age(age) for age in ages if age and age.standard != final.standard)


def _other_age(age: FinalAge) -> OtherAge:
    return OtherAge(age.months, age.standard, age.origin, age.interval_months, age.is_lower_limit)


def is_by_same_sex(earlier: EarlierResult, later: EarlierResult) -> bool:
    """Whether both are by the boys' standard, or both by the girls'. A typed-in result is by the patient's own."""
    if earlier.sex and later.sex:
        return earlier.sex is later.sex
    return not any(one.is_typed and other.is_by_other_sex for one, other in ((earlier, later), (later, earlier)))


def gain(earlier: EarlierResult, later: EarlierResult, preferred: Standard | None = None) -> Gain | None:
    """Returns the gain in a standard that both hold: the preferred one, or else that of either's final age."""
    shown = later.by(preferred or later.standard).standard
    standards = dict.fromkeys((shown, later.standard, *earlier.standards))
    shared = (standard for standard in standards if standard in earlier.standards and standard in later.standards)
    found = next(filter(None, (_gain_by(standard, earlier, later) for standard in shared)), None)
    return found and replace(found, is_by_other_standard=found.standard != shown)


def _gain_by(standard: Standard, since: EarlierResult, until: EarlierResult) -> Gain | None:
    earlier, later = since.by(standard), until.by(standard)
    gap = months_between(earlier.exposure_date, later.exposure_date)
    if not is_by_same_sex(earlier, later):
        return None
    if earlier.dates_modified or later.dates_modified or gap < SHORTEST_GAP_MONTHS:
        return None
    if earlier.is_lower_limit or later.is_lower_limit:
        return None
    by_networks = earlier.origin == later.origin == Origin.NETWORKS
    return Gain(
        (later.months - earlier.months) / gap,
        hypot(_margin(earlier), _margin(later)) / gap,
        since,
        across_models=by_networks and earlier.model_version != later.model_version,
        standard=standard,
    )


def visits(current: EarlierResult, calendar: CalendarAge | None, others: Iterable[EarlierResult]) -> tuple[Visit, ...]:
    """Oldest first, ending on `current`. Studies of the same day or later are left out."""
    earlier = {result: None for result in others if result.exposure_date < current.exposure_date}
    results = [*sorted(earlier, key=lambda result: result.exposure_date), current]
    return tuple(
        Visit(
            result,
            _calendar_months(result, current, calendar),
            next(filter(None, (gain(before, result, current.standard) for before in reversed(results[:index]))), None),
        )
        for index, result in enumerate(results)
    )


def _calendar_months(result: EarlierResult, current: EarlierResult, calendar: CalendarAge | None) -> float | None:
    if calendar is None or not calendar.is_exact or result.dates_modified or current.dates_modified:
        return None
    # Rounded, or an age that is whole might fall a hair short and be printed as the month before.
    months = round(calendar.months - months_between(result.exposure_date, current.exposure_date), 6)
    return months if months >= 0 else None


def _margin(result: EarlierResult) -> float:
    if result.interval_months is None:
        return Z_90 * ASSUMED_READER_SD_MONTHS
    return (result.interval_months[1] - result.interval_months[0]) / 2
