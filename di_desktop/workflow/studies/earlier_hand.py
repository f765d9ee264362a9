"""The images of a child's earlier records, to compare with today's."""

from dataclasses import dataclass, replace

from di_desktop.clinical.withholding import reportable
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.records.archive import Archive
from di_desktop.records.record import Record, State
from di_desktop.records.store import Store
from di_desktop.workflow.exports.documents import decoded
from di_desktop.workflow.studies.follow_up import EarlierRecord, FollowUp, follow_up_of
from di_desktop.workflow.studies.storing import stored_record
from di_desktop.workflow.studies.trail import note_opened


@dataclass(frozen=True)
class EarlierHand:
    reading: Reading
    """It has only the figures that its report gives, and is the signed one where that is cited."""
    radiograph: Radiograph


def comparable(follow_up: FollowUp) -> tuple[EarlierRecord, ...]:
    """Returns the linked records, oldest first, without those that may show another child or no hand."""
    unfit = State.WITHDRAWN, State.REFUSED
    return tuple(each for each in follow_up.earlier if not (each.is_disputed or each.row.state in unfit))


def earlier_hand(archive: Archive, record_id: int, earlier_id: int) -> EarlierHand:
    """Decodes an earlier record's image. Raises ProductError unless that is one of the record's comparable ones."""
    record = archive.read(_as_cited, record_id, earlier_id)
    hand = EarlierHand(record.reading, decoded(archive, record)[1])
    note_opened(archive, earlier_id)
    return hand


def _as_cited(store: Store, record_id: int, earlier_id: int) -> Record:
    linked = comparable(follow_up_of(store, stored_record(store, record_id)))
    if (earlier := next((each for each in linked if each.row.id == earlier_id), None)) is None:
        raise ProductError(msg("That study is no longer linked to this child."))
    record = stored_record(store, earlier_id)
    if earlier.result and not earlier.result.is_draft:
        signed = store.versions.history(earlier_id)[-1]
        return replace(record, reading=signed.reported, frame=signed.frame)
    return replace(record, reading=reportable(record.reading))
