"""The questions that a final age raises before it is signed: it is unlikely, or the report does not fit it."""

from collections.abc import Iterable, Iterator

from di_desktop.clinical.calendar_age import calendar_age
from di_desktop.clinical.final_age import FinalAge, final_age
from di_desktop.clinical.follow_up import result_of, visits
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.clinical.withholding import reportable
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.reading import Reading
from di_desktop.domain.standards import GREULICH_PYLE, Origin
from di_desktop.reports.build import build_report
from di_desktop.reports.stages import why_no_age
from di_desktop.reports.wording import STANDARD_NAMES, age_text, calendar_age_text

FAR_FROM_NETWORKS_MONTHS = 24
FAR_ACROSS_STANDARDS_MONTHS = 36
"""The networks read by Greulich-Pyle, from which other standards differ by a year or more."""
FAR_FROM_CALENDAR_MONTHS = 36
ADULT_MONTHS = 210
"""A hand stops ageing, so an adult is compared as if of this age. It is within 3 years of every standard's end."""


def doubts(reading: Reading, earlier: Iterable[EarlierResult] = ()) -> tuple[Message, ...]:
    """Returns the doubts that the signer must confirm. Each is true of a few children, and of most typing slips.

    `earlier` are the archive's results that the report will cite.
    """
    reading, earlier = reportable(reading), tuple(earlier)
    return (*_doubts(reading), *_setback(reading, earlier), *_stale_impression(reading, earlier))


def _stale_impression(reading: Reading, earlier: Iterable[EarlierResult]) -> Iterator[Message]:
    if reading.conclusion.drafted_figures and build_report(reading, earlier=earlier).is_impression_stale:
        yield msg("The figures have changed since the impression was drafted. Does it still hold?")


def _setback(reading: Reading, earlier: Iterable[EarlierResult]) -> Iterator[Message]:
    """Asks about a gain whose whole interval lies below 0. Bones never grow younger, so an age or a child is wrong."""
    if (current := result_of(reading)) is None:
        return
    gain = visits(current, None, (*earlier, *reading.typed_earlier))[-1].gain
    if gain and gain.per_year + gain.margin < 0:
        yield msg(
            "The bone age has fallen from {other} to {age} since the earlier study. Is that of the same child?",
            other=age_text(gain.since.by(gain.standard).months),
            age=age_text(current.by(gain.standard).months),
        )


def _doubts(reading: Reading) -> Iterator[Message]:
    if (final := final_age(reading)) is None:
        return
    yield from _left_out(reading, final)
    age = age_text(final.months)
    if assessment := reading.current_assessment:
        far = FAR_FROM_NETWORKS_MONTHS if final.standard == GREULICH_PYLE else FAR_ACROSS_STANDARDS_MONTHS
        if abs(round(final.months) - round(assessment.bone_age_months)) >= far:
            networks = age_text(assessment.bone_age_months)
            yield msg("The final age, {age}, is far from the AI’s {other}.", age=age, other=networks)
    if calendar := calendar_age(reading.patient, reading.study):
        months = calendar.months if calendar.is_exact else calendar.months + 6
        if abs(final.months - min(months, max(final.months, ADULT_MONTHS))) >= FAR_FROM_CALENDAR_MONTHS:
            other = calendar_age_text(calendar)
            yield msg("The final age, {age}, is far from the chronological age, {other}.", age=age, other=other)


def _left_out(reading: Reading, final: FinalAge) -> Iterator[Message]:
    """Asks once for each set of bones, because finishing one worksheet finishes those that follow from it."""
    covered = [set(STAGING[final.standard].bones)] if final.origin is Origin.WORKSHEET else []
    for standard, staging in STAGING.items():
        if standard not in reading.stages or any(bones >= set(staging.bones) for bones in covered):
            continue
        sheet = worksheet(reading, standard)
        if sheet.confirmed_count < len(sheet.rows):
            continue
        covered.append(set(staging.bones))
        if sheet.age_months is None:
            yield msg(
                "The finished {standard} worksheet gives no age ({cause}), so the final age is {age} ({name}).",
                standard=STANDARD_NAMES[standard],
                cause=why_no_age(sheet),
                age=age_text(final.months, final.is_lower_limit),
                name=STANDARD_NAMES[final.standard],
            )
        else:
            yield msg(
                "The finished {standard} worksheet gives {other}, but the final age is {age} ({name}).",
                standard=STANDARD_NAMES[standard],
                other=age_text(sheet.age_months, sheet.is_lower_limit),
                age=age_text(final.months, final.is_lower_limit),
                name=STANDARD_NAMES[final.standard],
            )
