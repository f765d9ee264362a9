"""A report's follow-up section."""

from collections.abc import Iterator

import numpy as np

from di_desktop.clinical.calendar_age import CalendarAge
from di_desktop.clinical.follow_up import Gain, Visit, is_by_same_sex
from di_desktop.clinical.verdict import LIMIT_SD, YOUNGEST_MONTHS, brush_norm, difference_months
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.geometry import Point
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import GREULICH_PYLE, Standard
from di_desktop.reports.report import Chart, FollowUpSection, Series, Table
from di_desktop.reports.wording import (
    NO_VALUE,
    ORIGIN_NAMES,
    STANDARD_NAMES,
    age_text,
    figure,
    lead_text,
    listed,
    signed,
    verbatim,
)

JOINT_COLUMNS = 3


def follow_up_section(
    visits: tuple[Visit, ...], sex: Sex | None, is_anonymous: bool, with_differences: bool = True
) -> FollowUpSection:
    """Gives each study's age in the standard of this study's final age, where it holds one."""
    names = [
        verbatim(f"#{number}" if is_anonymous else visit.result.exposure_date) for number, visit in enumerate(visits, 1)
    ]
    name_of = {visit.result: name for visit, name in zip(visits, names, strict=True)}
    current = visits[-1].result
    rows = tuple(
        (
            name,
            NO_VALUE if visit.calendar_months is None else age_text(int(visit.calendar_months)),
            _age(visit.result.by(current.standard), visit.calendar_months if with_differences else None),
            listed(_origin(visit.result, current)),
            gain_text(visit.gain, name_of[visit.gain.since]) if visit.gain else NO_VALUE,
        )
        for visit, name in zip(visits, names, strict=True)
    )
    headings = (
        msg("Study"),
        msg("Chronological age"),
        msg("Bone age"),
        msg("Standard and origin"),
        msg("Bone age gain per year"),
    )
    comparable = tuple(visit for visit in visits if is_by_same_sex(visit.result, visits[-1].result))
    scored = [(name_of[visit.result], visit.result.roi_months) for visit in comparable if visit.result.roi_months]
    joints = _joints(scored[-JOINT_COLUMNS:]) if len(scored) > 1 and visits[-1].result.roi_months else None
    return FollowUpSection(visits, Table(headings, rows), joints, _chart(comparable, sex), tuple(_notes(visits)))


def _age(result: EarlierResult, calendar_months: float | None) -> Message:
    age = age_text(result.months, result.is_lower_limit)
    if calendar_months is None or result.is_lower_limit:
        return age
    difference = difference_months(result.months, CalendarAge(calendar_months, is_exact=True))
    return msg("{label} ({name})", label=age, name=lead_text(difference))


def _origin(result: EarlierResult, current: EarlierResult) -> list[Message]:
    shown = result.by(current.standard)
    parts = [STANDARD_NAMES[shown.standard], ORIGIN_NAMES[shown.origin]]
    if shown.standard != result.standard:
        final = age_text(result.months, result.is_lower_limit)
        parts.append(msg("its final age: {age} by {standard}", age=final, standard=STANDARD_NAMES[result.standard]))
    if result.sex and not is_by_same_sex(result, current):
        parts.append(msg("boys’ standard") if result.sex is Sex.MALE else msg("girls’ standard"))
    if result.dates_modified:
        parts.append(msg("date not confirmed"))
    if result.is_draft:
        parts.append(msg("not signed"))
    return parts


def gain_text(gain: Gain, since: Message | None = None) -> Message:
    """Words a gain, with the name of the study that it starts from if one is given."""
    text = msg("{gain} ± {margin} years", gain=figure(gain.per_year, "z.1f"), margin=figure(gain.margin))
    if gain.is_by_other_standard:
        text = msg("{gain} by {standard}", gain=text, standard=STANDARD_NAMES[gain.standard])
    if since:
        text = msg("{gain} since {study}", gain=text, study=since)
    return msg("{gain} (across model versions)", gain=text) if gain.across_models else text


def _joints(scored: list[tuple[Message, tuple[float | None, ...]]]) -> Table:
    rows = []
    for roi, *months in zip(ROIS, *(scores for _, scores in scored), strict=True):
        change = None if months[-1] is None or months[-2] is None else round(months[-1]) - round(months[-2])
        rows.append((verbatim(roi.label), *(figure(value, ".0f") for value in months), signed(change)))
    return Table((msg("ROI"), *(name for name, _ in scored), msg("Change")), tuple(rows))


def _notes(visits: tuple[Visit, ...]) -> Iterator[Message]:
    yield msg(
        "The gain is in years of bone age per year, with its 90% interval. "
        "It is given only within one standard and over at least 3 months."
    )
    if not all(is_by_same_sex(visit.result, visits[-1].result) for visit in visits):
        yield msg("Results by the boys’ and by the girls’ standard are not compared.")
    if any(visit.result.dates_modified for visit in visits):
        yield msg("A study whose file says that its dates were modified gives no gain until they are confirmed.")
    if any(visit.result.by(visits[-1].result.standard).is_lower_limit for visit in visits):
        yield msg("An age that is only a lower limit gives no gain, and is not plotted.")
    if len({visit.result.model_version for visit in visits if visit.result.roi_months}) > 1:
        yield msg("The studies were scored by different model versions, which may explain part of a change.")


def _chart(visits: tuple[Visit, ...], sex: Sex | None) -> Chart | None:
    """Plots the standard that most studies hold. Bands are drawn only where every point is by their standard."""
    common = max(visits[-1].result.standards, key=lambda key: sum(key in visit.result.standards for visit in visits))
    points: dict[Standard, list[Point]] = {}
    for visit in visits:
        result = visit.result.by(common)
        if visit.calendar_months is not None and not result.is_lower_limit:
            points.setdefault(result.standard, []).append(Point(visit.calendar_months / 12, result.months / 12))
    if not points:
        return None
    years = [point.x for line in points.values() for point in line]
    span = np.linspace(max(min(years) - 1, 0), max(years) + 1, 25).tolist()
    series = [Series(msg("Same age"), "guide", (Point(span[0], span[0]), Point(span[-1], span[-1])))]
    if sex and set(points) == {GREULICH_PYLE}:
        norms = [(x, norm) for x in span if 12 * x >= YOUNGEST_MONTHS and (norm := brush_norm(sex, 12 * x))]
        for z in (-LIMIT_SD, LIMIT_SD) if norms else ():
            limit = tuple(Point(x, (mean + z * sd) / 12) for x, (mean, sd) in norms)
            series.append(Series(verbatim(f"{z:+.0f} SD"), "guide", limit))
    series += [Series(STANDARD_NAMES[standard], "line", tuple(line)) for standard, line in points.items()]
    return Chart(
        msg("Bone age against chronological age"),
        msg("Chronological age (years)"),
        msg("Bone age (years)"),
        tuple(series),
    )
