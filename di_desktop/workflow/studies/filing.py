"""Whether an image is filed under the right child. The same pixels under two patients need the reader's answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from sqlite3 import Connection

from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Patient
from di_desktop.records import outbox, pixels, versions, worklist
from di_desktop.records.archive import Archive
from di_desktop.records.record import WorklistRow
from di_desktop.workflow.studies.editing import require_patients

_MOST_RIVALS = 20
"""A test image can be stored under thousands of names."""


@dataclass(frozen=True)
class Filing:
    rivals: tuple[WorklistRow, ...] = ()
    """The studies that hold the same pixels under another patient, and that the reader has not ruled out."""
    is_misfiled: bool = False
    """The reader said that this image is another child's."""

    @property
    def objection(self) -> Message | None:
        """Why the study can be neither signed, sent nor cited."""
        if self.is_misfiled:
            return msg("This image has been marked as another child’s.")
        if self.rivals:
            return msg("The same image is also filed under another patient. Say whose hand it is first.")
        return None


def is_other_patient(one: Patient, other: Patient) -> bool:
    """Whether the two contradict each other. What one of them leaves out contradicts nothing."""
    facts = ((worklist.folded(each.name), each.id.strip(), each.birth_date, each.sex) for each in (one, other))
    return any(first and second and first != second for first, second in zip(*facts, strict=True))


def filing_of(db: Connection, study: int, patient: Patient) -> Filing:
    copies = pixels.copies(db, study)
    others = [each for each, is_misfiled in copies.items() if each != study and not is_misfiled]
    lines = worklist.lines(db, others[-_MOST_RIVALS:]) if others else []
    return Filing(tuple(line for line in lines if is_other_patient(line.patient, patient)), copies.get(study, False))


def choose_owner(archive: Archive, owner: int, shown: Mapping[int, Patient] | None = None) -> None:
    """Records that the image is of `owner`'s patient, and marks its copies under other patients as misfiled.

    `shown` are the patients as the reader saw them.
    """
    with archive.writing() as db:
        require_patients(db, shown)
        lines = {line.id: line for line in worklist.lines(db, list(pixels.copies(db, owner)))}
        for line in lines.values():
            is_other = is_other_patient(line.patient, lines[owner].patient)
            if is_other or line.id == owner:
                pixels.mark(db, line.id, is_other)
                review_removals(db, line.id)


def review_removals(db: Connection, study: int) -> None:
    """Lists the study's objects that must not stay in the PACS.

    They are those of a withdrawn report, of a misfiled image, and of a version whose patient a later one corrected.
    """
    history, is_misfiled = versions.history(db, study), pixels.copies(db, study).get(study)
    wrong = {
        each.signature.version
        for each in history
        if is_misfiled
        or each.signature.withdrawal
        or is_other_patient(each.reading.patient, history[-1].reading.patient)
    }
    outbox.list_for_removal(db, study, wrong)
