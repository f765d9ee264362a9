"""Opening, changing and deleting a record. Every change is on the disk when its call returns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from datetime import date
from typing import TYPE_CHECKING, TypeVar

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Patient
from di_desktop.domain.reading import Reading
from di_desktop.imaging.source import Source
from di_desktop.records.archive import Archive
from di_desktop.records.department import Role
from di_desktop.records.record import Record, State, WorklistRow
from di_desktop.records.store import Store
from di_desktop.records.worklist import Matches, Selection
from di_desktop.workflow.studies.claims import claim_elsewhere, require_right_to_edit
from di_desktop.workflow.studies.roles import require_role
from di_desktop.workflow.studies.storing import put, stored_record
from di_desktop.workflow.studies.trail import Action, note, note_change

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Value = TypeVar("Value", bound="DataclassInstance")

_BY_NETWORKS = {"refusal", "found", "assessment", "fits", "image_warnings"}
_OF_THE_FRAME = {*_BY_NETWORKS, "location", "placement", "stages", "final", "measurements"}
_MERGED_WITHIN = {"patient", "study"}
"""One window may correct the sex while another corrects the name."""


class LockedError(ProductError):
    def __init__(self) -> None:
        super().__init__(msg("This report has been signed. To change it, amend it and give a reason."))


class ConflictError(ProductError):
    def __init__(self) -> None:
        super().__init__(msg("Not saved: this study has changed in the meantime. Open it again and check it."))


def search(archive: Archive, selection: Selection) -> list[int]:
    """Returns the ids of all matches, in order. Give `lines` a page of them at a time."""
    return archive.read(lambda store: store.worklist.search(selection))


def matches(archive: Archive, selection: Selection, before: Matches | None = None) -> Matches:
    """Searches for a list that is kept up to date. Given the last result, a shared archive sends only the changes."""
    return archive.read(lambda store: store.worklist.matches(selection, before))


def worklist_rows(archive: Archive, record_ids: Iterable[int]) -> list[WorklistRow]:
    """Returns these records' worklist rows in the order asked for, without those that have been deleted."""
    return archive.read(lambda store: store.worklist.rows(list(record_ids)))


def load(archive: Archive, record_id: int) -> Record:
    return archive.read(stored_record, record_id)


def source_of(archive: Archive, record: Record) -> Source:
    """Returns the archive's own copy of the record's file."""
    return Source.of_bytes(archive.read(lambda store: store.records.file(record.id)), record.file_name, record.frame)


def save(archive: Archive, record_id: int, before: Reading, after: Reading) -> Record:
    """Stores the edit that led from `before` to `after`, and keeps whatever else has been stored since `before`.

    After a failure, pass the same `before` again. Raises ConflictError where another window changed the same field,
    or chose another frame or hand than the edit was made on.
    """

    def edited(record: Record) -> Record:
        reading = merged(before, after, record.reading)
        is_confirming = before.study.dates_modified and not after.study.dates_modified
        if _is_conflict(before, after, record.reading) or (is_confirming and dates_of(reading) != dates_of(after)):
            raise ConflictError
        return replace(record, reading=reading)

    is_hand_chosen = before.location and before.placement is None and after.placement
    is_by_networks = is_only_scored(before, after) and not is_hand_chosen
    return (change_draft if is_by_networks else edit_draft)(archive, record_id, edited)


def choose_frame(archive: Archive, record_id: int, frame: int) -> Record:
    """Chooses the frame to read, counted from 0. Nothing that was placed or staged on another frame carries over."""

    def chosen(record: Record) -> Record:
        if not 0 <= frame < record.frame_count:
            raise ValueError("no such frame")
        if frame == record.frame:
            return record
        reading = replace(unscored(record.reading), location=None, placement=None, stages={}, measurements=())
        return replace(record, frame=frame, reading=replace(reading, frame_changes=reading.frame_changes + 1))

    return edit_draft(archive, record_id, chosen)


def delete(archive: Archive, record_ids: Iterable[int], shown: Sequence[WorklistRow] = ()) -> None:
    """Deletes records for good, with their signed versions and unsent objects. The caller asks for confirmation.

    Nothing is deleted if a record that the question showed has been signed or given to another patient since,
    or if another window has one of them open.
    """
    require_role(archive.user, Role.ADMINISTRATOR)
    record_ids = list(record_ids)
    archive.read(_require_none_open, record_ids)
    before = {row.id: row for row in shown}
    for row in worklist_rows(archive, before):
        is_newly_signed = row.state is State.SIGNED and before[row.id].state is not State.SIGNED
        if is_newly_signed or row.patient != before[row.id].patient:
            raise ProductError(msg("Nothing was deleted: a study has changed in the meantime. Check it first."))
    for record_id in record_ids:  # They go one by one, so that the journal stays small.
        archive.write(_delete, record_id)
    archive.scrub()


def _require_none_open(store: Store, record_ids: Iterable[int]) -> None:
    for record_id in store.claims.live().keys() & record_ids:
        if claim := claim_elsewhere(store, record_id):
            raise ProductError(msg("Not deleted: {name} has one of these studies open.", name=claim.name))


def _delete(store: Store, record_id: int) -> None:
    _require_none_open(store, [record_id])
    store.records.delete(record_id)
    note(store, record_id, Action.DELETED)


def confirmed_worksheets(archive: Archive) -> list[int]:
    """Returns the records from which `site_fits.hands_from_worksheets` can take graded hands."""
    return archive.read(lambda store: store.worklist.with_confirmed_worksheet())


def change_draft(archive: Archive, record_id: int, change: Callable[[Record], Record]) -> Record:
    """Stores what `change` makes of the record, and returns it. Raises LockedError if the record is signed.

    This is for the networks' work. A reader's change goes through `edit_draft`.
    """

    def apply(store: Store) -> Record:
        record = _draft(store, record_id)
        changed = change(record)
        return record if changed == record else put(store, changed)

    return archive.write(apply)


def edit_draft(archive: Archive, record_id: int, change: Callable[[Record], Record]) -> Record:
    """Stores a reader's change and notes it in the trail. Raises ClaimedError if another window has the record."""

    def apply(store: Store) -> Record:
        record = _draft(store, record_id)
        require_right_to_edit(store, record_id)
        if (changed := change(record)) == record:
            return record
        note_change(store, record_id, changed_fields(record.reading, changed.reading) - _BY_NETWORKS or {"assessment"})
        return put(store, changed)

    return archive.write(apply)


def _draft(store: Store, record_id: int) -> Record:
    record = stored_record(store, record_id)
    if record.standing_signature:
        raise LockedError
    return record


def require_patients(store: Store, shown: Mapping[int, Patient] | None) -> None:
    """Raises ConflictError unless each record's patient is still the one whom the reader was asked about."""
    if any(stored_record(store, record_id).reading.patient != patient for record_id, patient in (shown or {}).items()):
        raise ConflictError


def dates_of(reading: Reading) -> tuple[date | None, date | None]:
    """Returns the dates that a reader confirms."""
    return reading.patient.birth_date, reading.study.exposure_date


def is_only_scored(before: Reading, after: Reading) -> bool:
    """Returns whether nothing but the networks' work lies between the two."""
    changed = changed_fields(before, after) - _BY_NETWORKS
    return all(getattr(before, name) is None and _is_as_located(name, after) for name in changed)


def changed_fields(before: Value, after: Value) -> set[str]:
    return {field.name for field in fields(before) if getattr(before, field.name) != getattr(after, field.name)}


def merged(before: Value, after: Value, onto: Value) -> Value:
    """Returns `onto` with the fields in which `after` differs from `before`."""
    changes = {}
    for name in changed_fields(before, after):
        old, new, stored = (getattr(each, name) for each in (before, after, onto))
        changes[name] = merged(old, new, stored) if name in _MERGED_WITHIN else new
    return replace(onto, **changes)


def _is_conflict(before: Reading, after: Reading, stored: Reading) -> bool:
    if _is_of_other_hand(before, after, stored):
        return True
    for name in changed_fields(before, after) - _BY_NETWORKS:
        old, new, theirs = (getattr(reading, name) for reading in (before, after, stored))
        if name in _MERGED_WITHIN:
            if changed_fields(old, new) & changed_fields(old, theirs) & changed_fields(new, theirs):
                return True
        elif theirs not in (old, new) and not (old is None and _is_as_located(name, stored)):
            return True
    return False


def _is_of_other_hand(before: Reading, after: Reading, stored: Reading) -> bool:
    """Returns whether merging would put what was read on one frame or hand onto another."""
    changed = changed_fields(before, after)
    if stored.frame_changes != before.frame_changes and changed & _OF_THE_FRAME:
        return True
    old, new, theirs = (each.placement and each.placement.hand for each in (before, after, stored))
    if old is None:
        return False
    is_ours_stale = theirs not in (old, new) and bool(changed & {"stages", "final"})
    is_theirs_stale = new not in (old, theirs) and stored.stages not in (before.stages, after.stages)
    return is_ours_stale or is_theirs_stale


def _is_as_located(name: str, stored: Reading) -> bool:
    """Returns whether the field holds only what the networks put there, which a reader's edit replaces."""
    hands = stored.location.hands if stored.location else ()
    return name == "location" or (name == "placement" and stored.placement in hands)


def unscored(reading: Reading) -> Reading:
    return replace(reading, refusal=None, found=None, assessment=None, fits=None)
