"""A report's growth section."""

from collections.abc import Iterator

from di_desktop.clinical.calendar_age import CalendarAge
from di_desktop.clinical.final_age import FinalAge
from di_desktop.clinical.growth.figures import Growth, height_text
from di_desktop.clinical.growth.heights import HeightRange, HeightRank, percentile_curve
from di_desktop.domain.geometry import Point
from di_desktop.domain.growth import HeightUnit
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.reports.report import Chart, Field, GrowthSection, Series
from di_desktop.reports.wording import REFERENCE_NAMES, STANDARD_NAMES, age_text, figure, verbatim

PERCENTILES = (3, 10, 25, 50, 75, 90, 97)
CHART_MARGIN_MONTHS = 42


def growth_section(
    growth: Growth, sex: Sex, calendar: CalendarAge | None, final: FinalAge | None, is_anonymous: bool
) -> GrowthSection:
    fields = (*_child_fields(growth, calendar, final, is_anonymous), *_parent_fields(growth))
    return GrowthSection(growth, fields, _chart(growth, sex))


def growth_notes(growth: Growth) -> Iterator[Message]:
    if growth.adult:
        yield msg(
            "The adult height is by Bayley and Pinneau. Its range is roughly a 90% interval for healthy children; "
            "errors are larger in growth disorders."
        )
    if growth.target:
        yield msg("The target height is the parents' mean, plus 6.5 cm for a boy or less 6.5 cm for a girl, ± 8.5 cm.")


def _child_fields(
    growth: Growth, calendar: CalendarAge | None, final: FinalAge | None, is_anonymous: bool
) -> Iterator[Field]:
    inputs = growth.inputs
    if growth.height_cm is None:
        return
    height = height_text(growth.height_cm, inputs.unit)
    yield Field(
        msg("Height"), height if is_anonymous else msg("{height} on {date}", height=height, date=inputs.height_date)
    )
    yield Field(msg("Reference"), REFERENCE_NAMES[inputs.reference])
    inexact = None if calendar and calendar.is_exact else msg("None without an exact calendar age")
    yield Field(msg("For calendar age"), inexact or _rank(growth.for_calendar_age))
    if final is None:
        return
    if not final.is_lower_limit:
        rank = msg("{first}, {second}", first=_rank(growth.for_bone_age), second=STANDARD_NAMES[final.standard])
        yield Field(msg("For bone age"), rank)
    yield Field(msg("Predicted adult height"), _adult(growth, final, inexact))


def _adult(growth: Growth, final: FinalAge, inexact: Message | None) -> Message:
    basis = growth.adult_basis
    if (basis or final).is_lower_limit:
        return msg("None: the bone age is only a lower limit")
    if basis is None:
        if growth.is_overruled:
            return msg("None: it needs a Greulich-Pyle age, and the reader has overruled the automatic result")
        return msg("None: it needs a Greulich-Pyle age")
    if growth.adult is None:
        return inexact or msg("None: outside the Bayley-Pinneau tables")
    height = _range(growth.adult, growth.inputs.unit)
    if basis == final:
        return height
    return msg("{height}, from the automatic Greulich-Pyle age of {age}", height=height, age=age_text(basis.months))


def _parent_fields(growth: Growth) -> Iterator[Field]:
    inputs = growth.inputs
    if growth.target and inputs.mother_cm and inputs.father_cm:
        mother, father = (height_text(cm, inputs.unit) for cm in (inputs.mother_cm, inputs.father_cm))
        yield Field(msg("Parents"), msg("mother {mother}, father {father}", mother=mother, father=father))
        yield Field(msg("Target height"), _range(growth.target, inputs.unit))
    elif inputs.mother_cm is not None or inputs.father_cm is not None:
        yield Field(msg("Target height"), msg("None without a usable height for each parent"))


def _rank(rank: HeightRank | None) -> Message:
    if rank is None:
        return msg("None: outside the reference's ages")
    percentile = rank.percentile
    text = "< 0.1" if percentile < 0.1 else "> 99.9" if percentile > 99.9 else f"{percentile:.1f}"
    return msg("percentile {percentile} ({z} SD)", percentile=text, z=figure(rank.z, "+z.2f"))


def _range(height: HeightRange, unit: HeightUnit) -> Message:
    middle, low, high = (height_text(cm, unit) for cm in (height.cm, height.low_cm, height.high_cm))
    return msg("{height} ({low} to {high})", height=middle, low=low, high=high)


def _chart(growth: Growth, sex: Sex) -> Chart | None:
    ranks = [rank.age_months for rank in (growth.for_calendar_age, growth.for_bone_age) if rank]
    if not ranks or growth.height_cm is None:
        return None
    reference, unit = growth.inputs.reference, growth.inputs.unit

    def points(*pairs: tuple[float, float]) -> tuple[Point, ...]:
        return tuple(Point(float(months) / 12, float(cm) / unit.centimetres) for months, cm in pairs)

    series = []
    for percentile in PERCENTILES:
        ages, cms = percentile_curve(reference, sex, percentile)
        shown = (ages >= min(ranks) - CHART_MARGIN_MONTHS) & (ages <= max(ranks) + CHART_MARGIN_MONTHS)
        series.append(Series(verbatim(f"P{percentile}"), "guide", points(*zip(ages[shown], cms[shown], strict=True))))
    if rank := growth.for_calendar_age:
        series.append(Series(msg("At calendar age"), "point", points((rank.age_months, growth.height_cm))))
    if rank := growth.for_bone_age:
        series.append(Series(msg("At bone age"), "ring", points((rank.age_months, growth.height_cm))))
    title = msg("Height for age, {reference}", reference=REFERENCE_NAMES[reference])
    return Chart(title, msg("Age (years)"), msg("Height ({unit})", unit=unit), tuple(series))
