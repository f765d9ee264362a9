"""The sentences of the result: the final age, the verdict and the figures behind them."""

from collections.abc import Iterator

from di_desktop.clinical.calendar_age import CalendarAge
from di_desktop.clinical.final_age import FinalAge, final_age, networks_age
from di_desktop.clinical.lower_limit import is_lower_limit
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.worksheet import Worksheet
from di_desktop.clinical.verdict import Verdict, difference_months, usual_months
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import Reading
from di_desktop.domain.standards import GREULICH_PYLE, Origin
from di_desktop.reports.report import AgeScale, Field
from di_desktop.reports.stages import why_no_age
from di_desktop.reports.wording import (
    STANDARD_NAMES,
    age_text,
    calendar_age_text,
    figure,
    interval_text,
    lead_text,
    verdict_text,
)

OFF_JOINTS = msg("Most ROIs are off their joints, so their scores give no bone age. Move them, or enter an age.")


def basis(reading: Reading, final: FinalAge | None) -> Message:
    if final is None:
        if reading.refusal and reading.placement is None:
            return reading.refusal
        if reading.sex is None:
            return msg("The sex is unknown. Enter it to get a bone age.")
        return msg("The hand has not been scored yet.")
    standard = STANDARD_NAMES[final.standard]
    if reading.sex:
        standard = {
            Sex.MALE: msg("{standard} standard for boys", standard=standard),
            Sex.FEMALE: msg("{standard} standard for girls", standard=standard),
        }[reading.sex]
    if final.origin is Origin.NETWORKS and final.standard != GREULICH_PYLE:
        if done := len(reading.stages.get(final.standard, {})):
            return msg(
                "{standard}, staged automatically, with {done} of {all} bones set by the reader",
                standard=standard,
                done=done,
                all=len(STAGING[final.standard].bones),
            )
        return msg("{standard}, staged automatically", standard=standard)
    if final.is_by_atlas:
        return msg("{standard}, read by the reader against the computed atlas", standard=standard)
    return {
        Origin.NETWORKS: msg("{standard}, read automatically by AI", standard=standard),
        Origin.WORKSHEET: msg("{standard}, from the reader's worksheet", standard=standard),
        Origin.READER: msg("{standard}, entered by the reader", standard=standard),
    }[final.origin]


def headline(final: FinalAge | None) -> Message:
    return age_text(final.months, final.is_lower_limit) if final else msg("No bone age")


def conclusion(verdict: Verdict | Message, is_mature: bool) -> Message:
    said = verdict_text(verdict) if isinstance(verdict, Verdict) else verdict
    if isinstance(verdict, Verdict) and verdict.z is None:
        said = msg("{verdict}, by convention", verdict=said)
    return msg("{verdict}; skeletally mature", verdict=said) if is_mature else said


def age_fields(
    final: FinalAge | None, calendar: CalendarAge | None, verdict: Verdict | None, with_range: bool
) -> Iterator[Field]:
    if final and final.interval_months:
        yield Field(msg("90% interval"), interval_text(final.interval_months))
    yield Field(msg("Chronological age"), calendar_age_text(calendar))
    if difference := final_difference(final, calendar):
        yield Field(msg("Difference"), difference)
    if verdict and calendar and verdict.mean_months is not None:
        norm = msg("mean {mean}, SD {sd} months", mean=age_text(verdict.mean_months), sd=figure(verdict.sd_months))
        if with_range:
            norm = msg("{label} ({name})", label=interval_text(usual_months(verdict, calendar)), name=norm)
        yield Field(msg("Normal for this age"), norm)
        yield Field(msg("z-score"), figure(verdict.z, "+z.2f"))


def age_scale(final: FinalAge | None, calendar: CalendarAge | None, verdict: Verdict | None) -> AgeScale | None:
    if final is None or calendar is None or not calendar.is_exact:
        return None
    label = msg("Bone age (at least)") if final.is_lower_limit else msg("Bone age")
    usual = usual_months(verdict, calendar) if verdict else None
    return AgeScale(final.months, calendar.months, usual, label, msg("Chronological age"))


def network_fields(reading: Reading, calendar: CalendarAge | None = None) -> Iterator[Field]:
    """Gives the networks' own figures, which stay on record whatever the final age is.

    With a calendar age, each has its difference from that, unless it is the final age.
    """
    if (assessment := reading.current_assessment) is None:
        return
    is_final = final_age(reading) == networks_age(reading)
    yield Field(msg("Automatic (AI) bone age"), _greulich_pyle(assessment, None if is_final else calendar))
    found = reading.found
    if found and found.sex == assessment.sex and found.placement != assessment.placement:
        yield Field(msg("Before the edits"), _greulich_pyle(found, calendar))


def worksheet_field(sheet: Worksheet, calendar: CalendarAge | None) -> Field:
    """Gives a worksheet's age and what it rests on, or why it has none."""
    label = msg("{standard} age", standard=STANDARD_NAMES[sheet.standard])
    if sheet.total is None or sheet.age_months is None:
        return Field(label, why_no_age(sheet))
    value = msg("{age}, total {total}", age=age_text(sheet.age_months, sheet.is_lower_limit), total=sheet.total)
    value = _with_difference(value, sheet.age_months, None if sheet.is_lower_limit else calendar)
    if sheet.can_be_final:
        return Field(label, msg("{result}. Every bone was staged by the reader.", result=value))
    if sheet.interval_months:
        value = msg("{result}; 90% interval {interval}", result=value, interval=interval_text(sheet.interval_months))
    return Field(
        label,
        msg(
            "{result}. An estimate derived from the same scores, not a second opinion "
            "({done} of {all} bones confirmed).",
            result=value,
            done=sheet.confirmed_count,
            all=len(sheet.rows),
        ),
    )


def _greulich_pyle(assessment: Assessment, calendar: CalendarAge | None) -> Message:
    months, at_least = round(assessment.bone_age_months, 1), is_lower_limit(assessment)
    text = msg("{age} ({months} months), Greulich-Pyle", age=age_text(months, at_least), months=figure(months))
    return _with_difference(text, months, None if at_least else calendar)


def _with_difference(text: Message, months: float, calendar: CalendarAge | None) -> Message:
    difference = difference_text(months, calendar)
    return msg("{first}, {second}", first=text, second=difference) if difference else text


def final_difference(final: FinalAge | None, calendar: CalendarAge | None) -> Message | None:
    return difference_text(final.months, calendar) if final and not final.is_lower_limit else None


def difference_text(months: float, calendar: CalendarAge | None) -> Message | None:
    """Words an age's difference from the calendar age, where that is exact."""
    if calendar is None or not calendar.is_exact:
        return None
    return lead_text(difference_months(months, calendar))
