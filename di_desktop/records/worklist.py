"""How the worklist is searched and sorted, and what it shows of a record."""

import json
import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum

from di_desktop.clinical.calendar_age import calendar_age
from di_desktop.clinical.final_age import final_age
from di_desktop.clinical.verdict import Category, verdict
from di_desktop.domain.patient import Patient, Sex
from di_desktop.records.record import Record, State, WorklistRow


class Order(StrEnum):
    """Each value is a column with an index."""

    ARRIVAL = "id"
    NAME = "name"
    PATIENT_ID = "patient_id"
    DATE = "exposure_date"
    SEX = "sex"
    CALENDAR_AGE = "calendar_months"
    BONE_AGE = "bone_months"
    VERDICT = "z"
    STATE = "state"


@dataclass(frozen=True)
class Selection:
    text: str = ""
    """A whole UID, or words that must all occur in the name, ID, accession number, ISO dates or file name."""
    states: frozenset[State] = frozenset(State)
    sex: Sex | None = None
    verdict: Category | None = None
    since: date | None = None
    until: date | None = None
    order: Order = Order.ARRIVAL
    is_descending: bool = False


@dataclass(frozen=True)
class Matches:
    selection: Selection
    ids: list[int]
    revision: int | None = None
    """The worklist's latest change when they were found. Only a shared archive numbers its changes."""


def row_of(record: Record, state: State) -> WorklistRow:
    reading = record.reading
    calendar = calendar_age(reading.patient, reading.study)
    final = final_age(reading) if state in (State.DRAFT, State.SUBMITTED, State.SIGNED) else None
    judged = verdict(final, calendar, reading.sex, record.standing_signature)
    row = WorklistRow(record.id, state, record.file_name, reading.patient, reading.study, calendar, final, judged)
    return replace(row, is_returned=record.returned is not None)


def child_key(patient: Patient) -> str | None:
    """Returns the key that two records must share, with the name, to be linked without asking."""
    if not (patient.id.strip() and patient.birth_date and patient.sex):
        return None
    return json.dumps([patient.id.strip(), patient.issuer.strip(), patient.birth_date.isoformat(), patient.sex])


def folded(text: str) -> str:
    """Returns the text without case, accents, full-width forms and the separators of a name."""
    letters = (letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.sub(r"[\s^=,\0]+", " ", "".join(letters).casefold()).strip()
