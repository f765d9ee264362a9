"""Searching, sorting and paging the studies."""

import json
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from sqlite3 import Connection

from di_desktop.clinical.calendar_age import calendar_age
from di_desktop.clinical.final_age import final_age
from di_desktop.clinical.verdict import Category, verdict
from di_desktop.domain.anatomy import CHN_ROIS
from di_desktop.domain.patient import Patient, Sex
from di_desktop.records.record import Record, State, WorklistRow
from di_desktop.records.values import from_json, ids, to_json

MOST_WORDS = 20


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


def search(db: Connection, selection: Selection) -> list[int]:
    """The ids of all matches. Pages cut from this list stay in step while other studies arrive."""
    tests: list[tuple[str, object]] = [
        (
            "state IN (SELECT value FROM json_each(?))",
            None if selection.states == set(State) else to_json(selection.states),
        ),
        ("sex = ?", selection.sex),
        ("verdict = ?", selection.verdict),
        ("exposure_date >= ?", _day(selection.since)),
        ("exposure_date <= ?", _day(selection.until)),
    ]
    text = selection.text.strip()
    if re.fullmatch(r"\d+(\.\d+){3,}", text):
        tests.append(("? IN (study_uid, instance_uid)", text))
    else:
        tests += [("instr(search, ?)", word) for word in list(dict.fromkeys(folded(text).split()))[:MOST_WORDS]]
    tests = [(test, value) for test, value in tests if value is not None]
    # One pass finds the matches and the column's index alone orders them; `+` keeps SQLite from sorting instead.
    matches = "SELECT id FROM worklist NOT INDEXED WHERE " + " AND ".join(test for test, _ in tests)
    where = f"WHERE +id IN ({matches})" if tests else ""
    direction = "DESC" if selection.is_descending else "ASC"
    order = f"{Order(selection.order)} {direction} NULLS LAST, id {direction}"
    return ids(db, f"SELECT id FROM worklist {where} ORDER BY {order}", *(value for _, value in tests))


def lines(db: Connection, studies: Sequence[int]) -> list[WorklistRow]:
    """In the order asked for, without those that have been deleted."""
    select = "SELECT group_concat(line) FROM records WHERE study IN (SELECT value FROM json_each(?))"
    joined = db.execute(select, (json.dumps(list(studies)),)).fetchone()[0] or ""
    found = {line.id: line for line in from_json(f"[{joined}]", list[WorklistRow])}
    return [found[study] for study in studies if study in found]


def next_waiting(db: Connection, skipped: Collection[int]) -> int | None:
    """The one that has waited longest."""
    select = """SELECT id FROM worklist WHERE state = 'waiting' AND id NOT IN (SELECT value FROM json_each(?))
        ORDER BY id LIMIT 1"""
    return next(iter(ids(db, select, json.dumps(list(skipped)))), None)


def of_study(db: Connection, study_uid: str, instance_uid: str | None, count: int) -> list[int]:
    """The latest images of a DICOM study, or only those with this instance UID."""
    select = """SELECT id FROM worklist WHERE study_uid = ?1 AND ?1 != '' AND instance_uid = coalesce(?2, instance_uid)
        ORDER BY id DESC LIMIT ?3"""
    return ids(db, select, study_uid, instance_uid, count)


def latest_before(db: Connection, studies: set[int], day: date, count: int) -> list[int]:
    select = """SELECT id FROM worklist WHERE id IN (SELECT value FROM json_each(?)) AND exposure_date < ?
        ORDER BY exposure_date DESC, id DESC LIMIT ?"""
    return ids(db, select, to_json(studies), _day(day), count)


def with_chn_worksheet(db: Connection) -> list[int]:
    """Those on which the reader confirmed every bone."""
    select = "SELECT id FROM worklist WHERE confirmed_chn_bones = ? AND state != 'withdrawn' ORDER BY id"
    return ids(db, select, sum(len(roi.chn_bones) for roi in CHN_ROIS))


def line_of(record: Record, state: State) -> WorklistRow:
    reading = record.reading
    calendar = calendar_age(reading.patient, reading.study)
    final = final_age(reading) if state in (State.DRAFT, State.SIGNED) else None
    judged = verdict(final, calendar, reading.sex)
    return WorklistRow(record.id, state, record.file_name, reading.patient, reading.study, calendar, final, judged)


def index(db: Connection, line: WorklistRow, confirmed_chn_bones: int) -> None:
    patient, born, exposed = line.patient, _day(line.patient.birth_date), _day(line.study.exposure_date)
    name = folded(patient.name)
    unspaced = "" if name.isascii() else name.replace(" ", "")  # Chinese names are typed without a space
    words = (name, unspaced, patient.id, line.study.accession_number, born, exposed, line.file_name)
    columns = {
        "state": line.state,
        "name": name or None,
        "patient_id": patient.id.strip() or None,
        "birth_date": born,
        "sex": patient.sex,
        "exposure_date": exposed,
        "calendar_months": line.calendar_age and line.calendar_age.months,
        "bone_months": line.final and line.final.months,
        "z": line.verdict and line.verdict.z,
        "verdict": line.verdict and line.verdict.category,
        "confirmed_chn_bones": confirmed_chn_bones,
        "child": _child(patient),
        "study_uid": line.study.study_uid,
        "instance_uid": line.study.instance_uid,
        "search": folded(" ".join(filter(None, words))),
    }
    assignments = ", ".join(f"{column} = ?" for column in columns)
    db.execute(f"UPDATE worklist SET {assignments} WHERE id = ?", (*columns.values(), line.id))


def rewrite(db: Connection) -> None:
    """Into clean pages, without the stale copies of deleted rows that the old ones may hold."""
    db.execute("CREATE TEMP TABLE kept AS SELECT * FROM worklist")
    db.execute("DELETE FROM worklist")
    db.execute("INSERT INTO worklist SELECT * FROM kept")
    db.execute("DROP TABLE kept")


def _child(patient: Patient) -> str | None:
    """Two studies are linked without asking only where this and the name are equal."""
    if not (patient.id.strip() and patient.birth_date and patient.sex):
        return None
    return json.dumps([patient.id.strip(), patient.issuer.strip(), _day(patient.birth_date), patient.sex])


def folded(text: str) -> str:
    """Without case, accents, full-width forms and the separators of a name."""
    letters = (letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.sub(r"[\s^=,\0]+", " ", "".join(letters).casefold()).strip()


def _day(day: date | None) -> str | None:
    return day.isoformat() if day else None
