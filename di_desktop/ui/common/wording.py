"""Describes a record in a few words."""

from typing import NamedTuple

from di_desktop.clinical.verdict import Category, Verdict, difference_months
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Patient
from di_desktop.records.record import State, WorklistRow
from di_desktop.reports.result import final_difference, headline
from di_desktop.reports.wording import (
    SEX_NAMES,
    STANDARD_NAMES,
    age_text,
    calendar_age_text,
    months_text,
    person_name,
    verdict_text,
)
from di_desktop.ui.common.language import say, tr
from di_desktop.workflow.studies.review import Step

STATE_NAMES = {
    State.WAITING: msg("Waiting"),
    State.NEEDS_INPUT: msg("Needs input"),
    State.REFUSED: msg("Refused"),
    State.DRAFT: msg("Draft"),
    State.SUBMITTED: msg("Awaiting review"),
    State.SIGNED: msg("Signed"),
    State.WITHDRAWN: msg("Withdrawn"),
}
STEP_NAMES: dict[Step | None, Message] = {
    Step.SIGN: msg("Sign…"),
    Step.SUBMIT: msg("Submit for review…"),
    Step.APPROVE: msg("Approve…"),
}
"""The signing command is named after the step that it takes."""


class Card(NamedTuple):
    who: str
    state: str
    facts: str
    ages: str
    difference: str
    verdict: str


def dotted(*parts: object) -> str:
    return " · ".join(" ".join(str(part).split()) for part in parts if part)


def name_and_id(patient: Patient) -> str:
    return dotted(person_name(patient.name), patient.id)


def is_usual(verdict: Verdict | None) -> bool:
    return verdict is not None and verdict.category is Category.NORMAL and not verdict.is_borderline


def title_of(entry: WorklistRow, is_hidden: bool) -> str:
    if is_hidden:
        return tr("Study {number}", number=entry.id)
    return dotted(name_and_id(entry.patient) or entry.file_name, entry.study.exposure_date)


def birth_and_sex(patient: Patient, is_hidden: bool) -> str:
    born = "" if is_hidden or not patient.birth_date else tr("Born {date}", date=patient.birth_date)
    return dotted(born, say(SEX_NAMES[patient.sex]))


def result_title(result: EarlierResult, is_hidden: bool) -> str:
    day = None if is_hidden else result.exposure_date
    return dotted(day, say(age_text(result.months, result.is_lower_limit)), say(STANDARD_NAMES[result.standard]))


def card_of(entry: WorklistRow, is_hidden: bool) -> Card:
    patient, final = entry.patient, entry.final
    sex = say(SEX_NAMES[patient.sex]) if patient.sex else ""
    calendar = say(calendar_age_text(entry.calendar_age)) if entry.calendar_age else ""
    ages = dotted(tr("Bone age {age}", age=headline(final)), say(STANDARD_NAMES[final.standard])) if final else ""
    difference = ""
    if final and entry.calendar_age and final_difference(final, entry.calendar_age):
        difference = say(months_text(difference_months(final.months, entry.calendar_age)))
    return Card(
        title_of(entry, is_hidden) if is_hidden else dotted(person_name(patient.name) or entry.file_name),
        dotted(
            tr("Returned") if entry.is_returned else say(STATE_NAMES[entry.state]),
            tr("▲ Check") if entry.needs_check else "",
        ),
        dotted(sex, calendar) if is_hidden else dotted(patient.id, entry.study.exposure_date, sex, calendar),
        ages,
        difference,
        say(verdict_text(entry.verdict)) if entry.verdict else "",
    )
