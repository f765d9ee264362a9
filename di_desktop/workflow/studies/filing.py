"""Whether an image is filed under the right child. The same pixels under two patients need the reader's answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Patient
from di_desktop.records.archive import Archive
from di_desktop.records.department import Role
from di_desktop.records.names import names_agree
from di_desktop.records.record import WorklistRow
from di_desktop.records.store import Store
from di_desktop.workflow.studies.editing import require_patients
from di_desktop.workflow.studies.preliminary_removal import review_preliminary
from di_desktop.workflow.studies.roles import require_role
from di_desktop.workflow.studies.trail import note_change

_MOST_RIVALS = 20
"""A test image can be stored under thousands of names."""


@dataclass(frozen=True)
class Filing:
    rivals: tuple[WorklistRow, ...] = ()
    """The records that hold the same image under another child, and that the reader has not ruled out."""
    is_misfiled: bool = False
    """The reader said that this image is another child's."""

    @property
    def objection(self) -> Message | None:
        """Says why the record can be neither signed, sent nor cited."""
        if self.is_misfiled:
            return msg("This image has been marked as another child’s.")
        if self.rivals:
            return msg("The same image is also filed under another patient. Say whose hand it is first.")
        return None


def is_other_patient(one: Patient, other: Patient) -> bool:
    """Returns whether the two contradict each other. What one of them leaves out contradicts nothing."""
    return bool(_contradictions(one, other))


def may_be_same_child(one: Patient, other: Patient) -> bool:
    """Returns whether the two differ in no more than the name, or no more than the ID."""
    return _contradictions(one, other) in (set(), {"name"}, {"id"})


def _contradictions(one: Patient, other: Patient) -> set[str]:
    facts = {
        "id": (one.id.strip(), other.id.strip()),
        "birth_date": (one.birth_date, other.birth_date),
        "sex": (one.sex, other.sex),
    }
    found = {fact for fact, (first, second) in facts.items() if first and second and first != second}
    return found | {"name"} if names_agree(one.name, other.name) is False else found


def filing_of(store: Store, record_id: int, patient: Patient, copies: Sequence[int] | None = None) -> Filing:
    """`copies` are the records that hold the same image, for a caller who has read them already."""
    others = [each for each in (store.pixels.copies(record_id) if copies is None else copies) if each != record_id]
    rows = _of_other_children(store, record_id, patient, others[-_MOST_RIVALS:])
    rivals = tuple(row for row in rows if not _is_ruled_out(store, row.id, row.patient))
    return Filing(rivals, _is_ruled_out(store, record_id, patient))


def _of_other_children(store: Store, record_id: int, patient: Patient, others: list[int]) -> list[WorklistRow]:
    """Returns the rows that contradict the patient, unless the reader said that they are of the same child."""
    rows = [row for row in store.worklist.rows(others) if is_other_patient(row.patient, patient)]
    same_child = store.links.of(record_id).same_child if rows else set()
    return [row for row in rows if not (row.id in same_child and may_be_same_child(row.patient, patient))]


def _is_ruled_out(store: Store, record_id: int, patient: Patient) -> bool:
    return any(not is_other_patient(each, patient) for each in store.pixels.ruled_out(record_id))


def choose_owner(archive: Archive, owner: int, shown: Mapping[int, Patient] | None = None) -> None:
    """Records that the image is of `owner`'s patient, and rules out the other children under whom it is filed.

    Here and below, `shown` are the patients as the reader saw them.
    """

    def choose(store: Store) -> None:
        require_role(store.user, Role.READER)
        require_patients(store, shown)
        note_change(store, owner, ["filing"])
        patient = _admit(store, owner)
        for row in _of_other_children(store, owner, patient, store.pixels.copies(owner)):
            if row.patient not in (before := store.pixels.ruled_out(row.id)):
                store.pixels.rule_out(row.id, [*before, row.patient])
                note_change(store, row.id, ["filing"])
                review_removals(store, row.id)

    archive.write(choose)


def confirm_same_child(
    archive: Archive, record_id: int, other: int, shown: Mapping[int, Patient] | None = None
) -> None:
    """Records that two copies of an image are of one child, whose name or ID was written in two ways."""

    def confirm(store: Store) -> None:
        require_role(store.user, Role.READER)
        require_patients(store, shown)
        if not may_be_same_child(_admit(store, record_id), _admit(store, other)):
            raise ProductError(msg("These patients differ in more than a name or an ID. Say whose hand it is."))
        store.links.answer(record_id, other, is_same_child=True)
        note_change(store, record_id, ["filing"])

    archive.write(confirm)


def _admit(store: Store, record_id: int) -> Patient:
    """Takes back a ruling against the record's present patient, and returns that patient."""
    patient = store.records.get(record_id).reading.patient
    kept = [each for each in store.pixels.ruled_out(record_id) if is_other_patient(each, patient)]
    store.pixels.rule_out(record_id, kept)
    review_removals(store, record_id)
    return patient


def review_removals(store: Store, record_id: int) -> None:
    """Lists the record's objects that must not stay in the PACS.

    They are those of a withdrawn report, and of a version whose patient was ruled out or corrected by a later one.
    """
    history = store.versions.history(record_id)
    wrong = {
        each.signature.version
        for each in history
        if each.signature.withdrawal
        or _is_ruled_out(store, record_id, each.reading.patient)
        or is_other_patient(each.reading.patient, history[-1].reading.patient)
    }
    store.outbox.list_for_removal(record_id, wrong)
    review_preliminary(store, store.records.get(record_id))
