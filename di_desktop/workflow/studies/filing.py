"""Whether an image is filed under the right child. The same pixels under two patients need the reader's answer."""

from collections.abc import Mapping
from dataclasses import dataclass

from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Patient
from di_desktop.records.archive import Archive
from di_desktop.records.record import WorklistRow
from di_desktop.records.store import Store
from di_desktop.records.worklist import folded
from di_desktop.workflow.studies.editing import require_patients

_MOST_RIVALS = 20
"""A test image can be stored under thousands of names."""


@dataclass(frozen=True)
class Filing:
    rivals: tuple[WorklistRow, ...] = ()
    """The records that hold the same pixels under another patient, and that the reader has not ruled out."""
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
    facts = ((folded(each.name), each.id.strip(), each.birth_date, each.sex) for each in (one, other))
    return any(first and second and first != second for first, second in zip(*facts, strict=True))


def filing_of(store: Store, record_id: int, patient: Patient) -> Filing:
    copies = store.pixels.copies(record_id)
    others = [each for each, is_misfiled in copies.items() if each != record_id and not is_misfiled]
    rows = store.worklist.rows(others[-_MOST_RIVALS:])
    return Filing(tuple(row for row in rows if is_other_patient(row.patient, patient)), copies.get(record_id, False))


def choose_owner(archive: Archive, owner: int, shown: Mapping[int, Patient] | None = None) -> None:
    """Records that the image is of `owner`'s patient, and marks its copies under other patients as misfiled.

    `shown` are the patients as the reader saw them.
    """

    def choose(store: Store) -> None:
        require_patients(store, shown)
        rows = {row.id: row for row in store.worklist.rows(list(store.pixels.copies(owner)))}
        for row in rows.values():
            is_other = is_other_patient(row.patient, rows[owner].patient)
            if is_other or row.id == owner:
                store.pixels.mark(row.id, is_other)
                review_removals(store, row.id)

    archive.write(choose)


def review_removals(store: Store, record_id: int) -> None:
    """Lists the record's objects that must not stay in the PACS.

    They are those of a withdrawn report, of a misfiled image, and of a version whose patient a later one corrected.
    """
    history, is_misfiled = store.versions.history(record_id), store.pixels.copies(record_id).get(record_id)
    wrong = {
        each.signature.version
        for each in history
        if is_misfiled
        or each.signature.withdrawal
        or is_other_patient(each.reading.patient, history[-1].reading.patient)
    }
    store.outbox.list_for_removal(record_id, wrong)
