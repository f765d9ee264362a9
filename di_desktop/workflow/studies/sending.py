"""Emptying the outbox into the PACS."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from di_desktop.domain.errors import NeedsInputError, ProductError
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Signature
from di_desktop.pacs.interface import Delivery, Outcome, Pacs
from di_desktop.records.archive import Archive
from di_desktop.records.department import Task
from di_desktop.records.errors import DamagedRecordError, DeletedError
from di_desktop.records.outbox import NOTICE, OutboxItem
from di_desktop.records.record import Record
from di_desktop.records.store import Store
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.studies.editing import ConflictError
from di_desktop.workflow.studies.filing import filing_of, is_other_patient
from di_desktop.workflow.studies.follow_up import follow_up_of, lapsed_of
from di_desktop.workflow.studies.storing import stored_record
from di_desktop.workflow.studies.trail import Action, note

if TYPE_CHECKING:
    from di_desktop.reports.dicom.objects import ResultObjects

KIND_NAMES = {
    "structured_report": msg("Structured report"),
    "capture": msg("Overlay image"),
    "pdf": msg("PDF report"),
    NOTICE: msg("Why there is no age"),
}
"""The name of each `OutboxItem.kind`."""
_CITES_LAPSED = msg(
    "It cites an earlier result that no longer stands. Amend the report, or open it and send it all the same."
)


def send_due(
    archive: Archive,
    pacs: Pacs,
    is_cancelled: Callable[[], bool] = lambda: False,
    clock: Callable[[], float] = time.time,
    heard: Callable[[Sequence[Outcome]], object] = lambda outcomes: None,
    unstored: dict[OutboxItem, Outcome] | None = None,
) -> int:
    """Sends the objects that are due and that no other program is sending, and returns how many it tried.

    Outcomes that the archive did not take are left in `unstored`. Pass it again, and their objects do not go twice.
    """
    unstored = {} if unstored is None else unstored

    def store_outcomes() -> None:
        if unstored:
            archive.write(_note_outcomes, unstored, clock())
            unstored.clear()

    store_outcomes()
    tried, visited = 0, set[int]()
    while not is_cancelled():
        with archive.claim_work(Task.SEND, lambda store: store.outbox.due_records(clock(), visited)) as record_id:
            if record_id is None:
                break
            visited.add(record_id)
            if not (claimed := archive.write(_claim, record_id, clock())):
                continue
            outcomes = pacs.store(list(claimed.values()))
            unstored.update(zip(claimed, outcomes, strict=True))
            store_outcomes()
        tried += len(claimed)
        heard(outcomes)
        if all(outcome.delivery is Delivery.RETRY for outcome in outcomes):
            break  # The PACS is away, and each further report would wait out the same time-out.
    return tried


def has_due(archive: Archive) -> bool:
    return bool(archive.read(lambda store: store.outbox.due_records(time.time())))


def has_queued(archive: Archive) -> bool:
    return archive.read(lambda store: store.outbox.has_queued())


def _claim(store: Store, record_id: int, now: float) -> dict[OutboxItem, bytes]:
    """Returns the bytes of those items that may go now. It holds them all if their patient or a prior is in doubt."""
    with suppress(DeletedError, DamagedRecordError):  # The objects are whole without their record.
        record = stored_record(store, record_id)
        if cause := _patient_in_doubt(store, record) or (_CITES_LAPSED if _unwaived(store, record) else None):
            store.outbox.hold(record_id, cause)
    return {item: content for item in store.outbox.due(record_id, now) if (content := store.outbox.claim(item))}


def _note_outcomes(store: Store, outcomes: dict[OutboxItem, Outcome], now: float) -> None:
    for item, outcome in outcomes.items():
        if outcome.delivery is Delivery.STORED:
            # After an outage of the archive, another program may have sent the same bytes before this one could tell.
            if store.outbox.mark_sent(item) or not store.outbox.of_record(item.record_id):
                version = "preliminary" if item.is_preliminary else f"version {item.version}"
                note(store, item.record_id, Action.SENT, f"{version}: {item.kind}")
        else:
            assert outcome.cause
            store.outbox.mark_failed(item, outcome.cause, now, outcome.delivery is Delivery.REJECTED)


def outbox_items(archive: Archive, record_id: int) -> list[OutboxItem]:
    """Returns each object of each of a record's versions, with its outcome."""
    return archive.read(lambda store: store.outbox.of_record(record_id))


def unsent(archive: Archive) -> list[OutboxItem]:
    return archive.read(lambda store: store.outbox.unsent())


def to_remove(archive: Archive) -> list[OutboxItem]:
    """Returns the objects that the PACS's administrator has yet to remove."""
    return archive.read(lambda store: store.outbox.to_remove())


def mark_removed(archive: Archive, removed: Iterable[OutboxItem]) -> None:
    archive.write(lambda store: store.outbox.mark_removed(removed))


def recent(archive: Archive) -> list[OutboxItem]:
    """Returns the unsent objects, those to remove and the latest others, newest first."""
    return archive.read(lambda store: store.outbox.recent())[::-1]


def is_identity_corrected(reading: Reading) -> bool:
    """Returns whether the name or ID was corrected. DICOM results join the source's study, and so bear its own."""
    return (reading.patient.name, reading.patient.id) != (reading.header_patient.name, reading.header_patient.id)


def send(
    archive: Archive,
    record_id: int,
    settings: Settings,
    *,
    despite_correction: bool = False,
    despite_lapsed: Collection[EarlierResult] = (),
    shown: Record | None = None,
) -> None:
    """Makes a record's signed report due now, also if it was rejected or was signed before a PACS was set up.

    One whose name or ID was corrected goes only `despite_correction`, and one that cites results which no longer
    stand only if each is in `despite_lapsed`. `shown` is the record as the reader saw it.
    """
    signature = archive.read(_signature_to_send, record_id, despite_correction, shown)
    version = signature.version
    is_queued = any(item.version == version for item in outbox_items(archive, record_id))
    objects = None if is_queued else document_of(archive, record_id, settings, version=version).dicom_objects()

    def queue(store: Store) -> None:
        record = stored_record(store, record_id)
        if record.signature != signature:
            raise ConflictError
        lapsed = _unwaived(store, record)
        if any(result not in despite_lapsed for result in lapsed.values()):
            raise NeedsInputError(_CITES_LAPSED)
        store.outbox.waive(record_id, version, lapsed)
        if objects:
            enqueue(store, record_id, version, objects)
        store.outbox.retry(record_id)

    archive.write(queue)


def _signature_to_send(store: Store, record_id: int, despite_correction: bool, shown: Record | None) -> Signature:
    """Returns the signature of the record's latest version, or raises if that version must not be sent."""
    record = stored_record(store, record_id)
    signature = record.signature
    if shown and shown.signature != signature:
        raise ConflictError
    if signature is None or signature.withdrawal:
        raise ProductError(msg("Only a signed report that has not been withdrawn can be sent."))
    if cause := _patient_in_doubt(store, record):
        raise ProductError(cause)
    if is_identity_corrected(store.versions.get(record_id, signature.version).reading) and not despite_correction:
        raise NeedsInputError(
            msg("Not sent: the name or ID was corrected, and the PACS would file the results under the old one.")
        )
    return signature


def retry(archive: Archive, record_ids: Iterable[int]) -> None:
    """Makes these records' queued and held objects due now."""

    def make_due(store: Store) -> None:
        for record_id in record_ids:
            store.outbox.retry(record_id)

    archive.write(make_due)


def enqueue(store: Store, record_id: int, version: int, objects: "ResultObjects") -> None:
    from di_desktop.reports.dicom.objects import file_bytes  # slow to import

    for kind, dataset in objects._asdict().items():
        store.outbox.add(record_id, version, kind, dataset.SOPInstanceUID, file_bytes(dataset))


def _unwaived(store: Store, record: Record) -> dict[int, EarlierResult]:
    """Returns the latest signed version's lapsed citations by their places, but for those that the reader waived."""
    if record.signature is None or not (signed := store.versions.get(record.id, record.signature.version)).earlier:
        return {}
    lapsed = lapsed_of(store, follow_up_of(store, replace(record, reading=signed.reading)), signed)
    waived = store.outbox.waived(record.id, record.signature.version)
    return {place: result for place, result in enumerate(signed.earlier) if result in lapsed and place not in waived}


def _patient_in_doubt(store: Store, record: Record) -> Message | None:
    """Says why the latest signed version may be of the wrong child, if it may."""
    if record.signature is None:
        return None
    signed = store.versions.get(record.id, record.signature.version).reading.patient
    if is_other_patient(signed, record.reading.patient):
        return msg("An amendment that corrects the patient is open. Sign or discard it first.")
    return filing_of(store, record.id, signed).objection
