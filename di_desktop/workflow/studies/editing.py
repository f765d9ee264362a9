"""Opening, changing and deleting an archived study. Every change is on the disk when its call returns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from datetime import date
from sqlite3 import Connection
from typing import TYPE_CHECKING, TypeVar

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Patient
from di_desktop.domain.reading import Reading
from di_desktop.imaging.source import Source
from di_desktop.records import studies, worklist
from di_desktop.records.archive import Archive
from di_desktop.records.record import Record, State, WorklistRow
from di_desktop.workflow.studies.states import state_of

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Value = TypeVar("Value", bound="DataclassInstance")

_BY_NETWORKS = {"refusal", "found", "assessment", "fits", "image_warnings"}
_MERGED_WITHIN = {"patient", "study"}
"""One window may correct the sex while another corrects the name."""


class LockedError(ProductError):
    def __init__(self) -> None:
        super().__init__(msg("This report has been signed. To change it, amend it and give a reason."))


class ConflictError(ProductError):
    def __init__(self) -> None:
        super().__init__(msg("Not saved: this study has changed in the meantime. Open it again and check it."))


def search(archive: Archive, selection: worklist.Selection) -> list[int]:
    """The ids of all matches, in order. Give `lines` a page of them at a time."""
    with archive.reading() as db:
        return worklist.search(db, selection)


def lines(archive: Archive, ids: Iterable[int]) -> list[WorklistRow]:
    with archive.reading() as db:
        return worklist.lines(db, list(ids))


def load(archive: Archive, study: int) -> Record:
    with archive.reading() as db:
        return studies.get(db, study)


def source_of(archive: Archive, record: Record) -> Source:
    """The archive's own copy of the file."""
    with archive.reading() as db:
        return Source.of_bytes(studies.file(db, record.id), record.file_name, record.frame)


def save(archive: Archive, study: int, before: Reading, after: Reading) -> Record:
    """Stores the edit that led from `before` to `after`, and keeps whatever else has been stored since `before`.

    After a failure, pass the same `before` again. Raises ConflictError where another window changed the same field.
    """

    def edited(record: Record) -> Record:
        reading = merged(before, after, record.reading)
        is_confirming = before.study.dates_modified and not after.study.dates_modified
        if _is_conflict(before, after, record.reading) or (is_confirming and dates_of(reading) != dates_of(after)):
            raise ConflictError
        return replace(record, reading=reading)

    return change_draft(archive, study, edited)


def choose_frame(archive: Archive, study: int, frame: int) -> Record:
    """From 0. Nothing that was placed or staged on another frame carries over."""

    def chosen(record: Record) -> Record:
        if not 0 <= frame < record.frame_count:
            raise ValueError("no such frame")
        if frame == record.frame:
            return record
        reading = replace(unscored(record.reading), location=None, placement=None, stages={})
        return replace(record, frame=frame, reading=reading)

    return change_draft(archive, study, chosen)


def delete(archive: Archive, ids: Iterable[int], shown: Sequence[WorklistRow] = ()) -> None:
    """For good, with signed versions and unsent objects. The caller asks for confirmation.

    Nothing is deleted if a study that the question showed has been signed or given to another patient since.
    """
    before = {line.id: line for line in shown}
    for line in lines(archive, before):
        is_newly_signed = line.state is State.SIGNED and before[line.id].state is not State.SIGNED
        if is_newly_signed or line.patient != before[line.id].patient:
            raise ProductError(msg("Nothing was deleted: a study has changed in the meantime. Check it first."))
    for study in ids:  # one by one, so that the journal stays small
        with archive.writing() as db:
            studies.delete(db, study)
    archive.scrub()


def confirmed_worksheets(archive: Archive) -> list[int]:
    """For `site_fits.hands_from_worksheets`."""
    with archive.reading() as db:
        return worklist.with_chn_worksheet(db)


def put(db: Connection, record: Record) -> Record:
    studies.put(db, record, state_of(record))
    return record


def change_draft(archive: Archive, study: int, change: Callable[[Record], Record]) -> Record:
    with archive.writing() as db:
        record = studies.get(db, study)
        if record.standing_signature:
            raise LockedError
        changed = change(record)
        return record if changed == record else put(db, changed)


def require_patients(db: Connection, shown: Mapping[int, Patient] | None) -> None:
    """Raises ConflictError unless each study's patient is still the one whom the reader was asked about."""
    if any(studies.get(db, study).reading.patient != patient for study, patient in (shown or {}).items()):
        raise ConflictError


def dates_of(reading: Reading) -> tuple[date | None, date | None]:
    """Returns the dates that a reader confirms."""
    return reading.patient.birth_date, reading.study.exposure_date


def is_only_scored(before: Reading, after: Reading) -> bool:
    """Whether nothing but the networks' work lies between the two."""
    changed = changed_fields(before, after) - _BY_NETWORKS
    return all(getattr(before, name) is None and _is_as_located(name, after) for name in changed)


def changed_fields(before: Value, after: Value) -> set[str]:
    return {field.name for field in fields(before) if getattr(before, field.name) != getattr(after, field.name)}


def merged(before: Value, after: Value, onto: Value) -> Value:
    """`onto` with the fields in which `after` differs from `before`."""
    changes = {}
    for name in changed_fields(before, after):
        old, new, stored = (getattr(each, name) for each in (before, after, onto))
        changes[name] = merged(old, new, stored) if name in _MERGED_WITHIN else new
    return replace(onto, **changes)


def _is_conflict(before: Reading, after: Reading, stored: Reading) -> bool:
    for name in changed_fields(before, after) - _BY_NETWORKS:
        old, new, theirs = (getattr(reading, name) for reading in (before, after, stored))
        if name in _MERGED_WITHIN:
            if changed_fields(old, new) & changed_fields(old, theirs) & changed_fields(new, theirs):
                return True
        elif theirs not in (old, new) and not (old is None and _is_as_located(name, stored)):
            return True
    return False


def _is_as_located(name: str, stored: Reading) -> bool:
    """Whether the field holds only what the networks put there, which a reader's edit replaces."""
    hands = stored.location.hands if stored.location else ()
    return name == "location" or (name == "placement" and stored.placement in hands)


def unscored(reading: Reading) -> Reading:
    return replace(reading, refusal=None, found=None, assessment=None, fits=None)
