"""All of a child's visits on one chart of height for age."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from di_desktop.clinical.growth.figures import Growth
from di_desktop.clinical.growth.references import percentile_curve
from di_desktop.domain.geometry import Point
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.reports.report import Chart, Series
from di_desktop.reports.wording import REFERENCE_NAMES, verbatim

PERCENTILES = (3, 10, 25, 50, 75, 90, 97)
MARGIN_MONTHS = 18
ADULT_MONTHS = 216
INFANT_CHART_YEARS = 3.5
TARGET_FROM_MONTHS = 36
"""A younger child's visits would crowd into a corner of a chart that reaches adulthood."""


def growth_chart(growth: Growth, sex: Sex) -> Chart | None:
    visits = [visit for visit in growth.visits if visit.height_cm]
    plotted = [months for visit in visits for months in (visit.age_months, visit.bone_months) if months is not None]
    if not _is_covered(growth, sex, plotted):
        return None
    events = list(_events(growth))
    target = list(_target(growth)) if max(plotted) >= TARGET_FROM_MONTHS else []
    spanned = [*plotted, *(months for months, _ in events)]
    last = max(max(spanned) + MARGIN_MONTHS, ADULT_MONTHS + 1 if target else 0)
    names = {percentile: verbatim(f"P{percentile}") for percentile in PERCENTILES}
    curves = _curves(growth, sex, names, min(spanned) - MARGIN_MONTHS, last)
    marks = (*_line(growth, msg("Height")), *_bone_ages(growth), *target)
    stages = list(_tanner_stages(growth))
    title = msg("Height for age, {reference}", reference=REFERENCE_NAMES[growth.inputs.used_reference])
    if stages:
        title = msg("{title} (T: Tanner stage)", title=title)
    return _chart(growth, title, (*curves, *_event_lines(events, (*curves, *marks)), *marks, *stages))


def family_chart(growth: Growth, sex: Sex) -> Chart | None:
    """Shows the heights alone. A page that is passed round need not tell of puberty or treatment."""
    ages = [visit.age_months for visit in growth.visits if visit.height_cm and visit.age_months is not None]
    if not _is_covered(growth, sex, ages):
        return None
    names = {3: msg("Short"), 50: msg("Average"), 97: msg("Tall")}
    curves = _curves(growth, sex, names, min(ages) - MARGIN_MONTHS, max(ages) + MARGIN_MONTHS)
    title = msg("Height beside that of other girls") if sex is Sex.FEMALE else msg("Height beside that of other boys")
    return _chart(growth, title, (*curves, *_line(growth, msg("Your child’s height"))))


def _chart(growth: Growth, title: Message, series: tuple[Series, ...]) -> Chart:
    """Gives an infant's ages in months."""
    height = msg("Height ({unit})", unit=growth.inputs.unit)
    if max(point.x for each in series for point in each.points) > INFANT_CHART_YEARS:
        return Chart(title, msg("Age (years)"), height, series)
    in_months = (replace(each, points=tuple(Point(12 * x, y) for x, y in each.points)) for each in series)
    return Chart(title, msg("Age (months)"), height, tuple(in_months))


def _point(growth: Growth, months: float, cm: float) -> Point:
    return Point(float(months) / 12, float(cm) / growth.inputs.unit.centimetres)


def _is_covered(growth: Growth, sex: Sex, ages: Sequence[float]) -> bool:
    covered = percentile_curve(growth.inputs.used_reference, sex, 50)[0]
    return any(covered[0] <= months <= covered[-1] for months in ages)


def _curves(growth: Growth, sex: Sex, names: Mapping[int, Message], first: float, last: float) -> list[Series]:
    series = []
    for percentile, name in names.items():
        ages, cms = percentile_curve(growth.inputs.used_reference, sex, percentile)
        shown = (ages >= first) & (ages <= last)
        points = tuple(_point(growth, *pair) for pair in zip(ages[shown], cms[shown], strict=True))
        series.append(Series(name, "guide", points))
    return series


def _line(growth: Growth, name: Message) -> Iterator[Series]:
    pairs = [(visit.age_months, visit.height_cm) for visit in growth.visits]
    if points := tuple(_point(growth, months, cm) for months, cm in pairs if cm and months is not None):
        yield Series(name, "line", points)


def _bone_ages(growth: Growth) -> Iterator[Series]:
    """Without an exact chronological age an arrow has no start, and a ring takes its place."""
    arrows, rings = [], []
    for visit in growth.visits:
        if visit.height_cm is None or visit.bone_months is None:
            continue
        end = _point(growth, visit.bone_months, visit.height_cm)
        if visit.age_months is None:
            rings.append(end)
        else:
            arrows += [_point(growth, visit.age_months, visit.height_cm), end]
    if arrows:
        yield Series(msg("At bone age"), "arrows", tuple(arrows))
    if rings:
        yield Series(msg("At bone age"), "ring", tuple(rings))


def _target(growth: Growth) -> Iterator[Series]:
    """Stands just short of the curves' end, where their names are."""
    if growth.target:
        ends = (growth.target.low_cm, growth.target.high_cm)
        yield Series(msg("Target range"), "range", tuple(_point(growth, ADULT_MONTHS - 2, cm) for cm in ends))


def _tanner_stages(growth: Growth) -> Iterator[Series]:
    for visit in growth.visits:
        if visit.tanner_stage and visit.height_cm and visit.age_months is not None:
            yield Series(
                verbatim(f"T{visit.tanner_stage}"), "note", (_point(growth, visit.age_months, visit.height_cm),)
            )


def _events(growth: Growth) -> Iterator[tuple[float, Message]]:
    named = (
        (growth.treatment_start, msg("Treatment starts")),
        (growth.treatment_end, msg("Treatment ends")),
        (growth.menarche, msg("Menarche")),
    )
    return ((event.age_months, name) for event, name in named if event and event.age_months is not None)


def _event_lines(events: Sequence[tuple[float, Message]], others: Sequence[Series]) -> Iterator[Series]:
    """Each line starts, and bears its name, a little higher than the last, so that no name is crossed."""
    heights = [point.y for series in others for point in series.points]
    low, high = min(heights), max(heights)
    for number, (months, name) in enumerate(sorted(events, key=lambda event: event[0])):
        foot = low + 0.08 * number * (high - low)
        yield Series(name, "event", (Point(months / 12, foot), Point(months / 12, high)))
