"""Emptying the outbox into the PACS."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import groupby
from sqlite3 import Connection
from typing import TYPE_CHECKING

from di_desktop.domain.errors import NeedsInputError, ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.reading import Reading
from di_desktop.pacs.interface import Delivery, Pacs
from di_desktop.records import outbox, studies, versions
from di_desktop.records.archive import Archive
from di_desktop.records.errors import DamagedRecordError, DeletedError
from di_desktop.records.outbox import OutboxItem
from di_desktop.records.record import Record
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.studies.editing import ConflictError
from di_desktop.workflow.studies.filing import filing_of, is_other_patient

if TYPE_CHECKING:
    from di_desktop.reports.dicom.objects import ResultObjects

KIND_NAMES = {
    "structured_report": msg("Structured report"),
    "capture": msg("Overlay image"),
    "pdf": msg("PDF report"),
}
"""For `OutboxItem.kind`."""


def send_due(
    archive: Archive,
    pacs: Pacs,
    is_cancelled: Callable[[], bool] = lambda: False,
    clock: Callable[[], float] = time.time,
) -> int:
    """The number of objects that were tried. Call it after signing and every few seconds: it is cheap when idle."""
    with archive.reading() as db:
        due = outbox.due(db, clock())
    tried = 0
    for (study, _), report in groupby(due, lambda parcel: (parcel.study, parcel.version)):
        if is_cancelled():
            break
        with archive.writing() as db:
            with suppress(DeletedError, DamagedRecordError):  # the objects are whole without their record
                if cause := _patient_in_doubt(db, studies.get(db, study)):
                    outbox.hold(db, study, cause)
            claimed = {parcel: content for parcel in report if (content := outbox.claim(db, parcel, clock()))}
        if not claimed:
            continue
        outcomes = pacs.store(list(claimed.values()))
        with archive.writing() as db:
            for parcel, outcome in zip(claimed, outcomes, strict=True):
                if outcome.delivery is Delivery.STORED:
                    outbox.mark_sent(db, parcel)
                else:
                    assert outcome.cause
                    outbox.mark_failed(db, parcel, outcome.cause, clock(), outcome.delivery is Delivery.REJECTED)
        tried += len(claimed)
        if all(outcome.delivery is Delivery.RETRY for outcome in outcomes):
            break  # the PACS is away, and each further report would wait out the same time-out
    return tried


def parcels(archive: Archive, study: int) -> list[OutboxItem]:
    """Each object of each of its versions, with its outcome."""
    with archive.reading() as db:
        return outbox.of_study(db, study)


def unsent(archive: Archive) -> list[OutboxItem]:
    with archive.reading() as db:
        return outbox.unsent(db)


def to_remove(archive: Archive) -> list[OutboxItem]:
    """Returns the objects that the PACS's administrator has yet to remove."""
    with archive.reading() as db:
        return outbox.to_remove(db)


def mark_removed(archive: Archive, removed: Iterable[OutboxItem]) -> None:
    with archive.writing() as db:
        outbox.mark_removed(db, removed)


def recent(archive: Archive) -> list[OutboxItem]:
    """The unsent objects, those to remove and the latest others, newest first."""
    with archive.reading() as db:
        return outbox.recent(db)[::-1]


def is_identity_corrected(reading: Reading) -> bool:
    """DICOM results join the source's study, so they bear its name and ID and not the reader's."""
    return (reading.patient.name, reading.patient.id) != (reading.header_patient.name, reading.header_patient.id)


def send(
    archive: Archive, study: int, settings: Settings, *, despite_correction: bool = False, shown: Record | None = None
) -> None:
    """On request: makes its signed report due now, also if it was rejected or was signed before a PACS was set up.

    One whose name or ID was corrected goes only `despite_correction`. `shown` is the study as the reader saw it.
    """
    with archive.reading() as db:
        record = studies.get(db, study)
        signature = record.signature
        if shown and shown.signature != signature:
            raise ConflictError
        if signature is None or signature.withdrawal:
            raise ProductError(msg("Only a signed report that has not been withdrawn can be sent."))
        if cause := _patient_in_doubt(db, record):
            raise ProductError(cause)
        if is_identity_corrected(versions.get(db, study, signature.version).reading) and not despite_correction:
            raise NeedsInputError(
                msg("Not sent: the name or ID was corrected, and the PACS would file the results under the old one.")
            )
    is_queued = any(parcel.version == signature.version for parcel in parcels(archive, study))
    objects = None if is_queued else document_of(archive, study, settings, version=signature.version).dicom_objects()
    with archive.writing() as db:
        if studies.get(db, study).signature != signature:
            raise ConflictError
        if objects:
            enqueue(db, study, signature.version, objects)
        outbox.retry(db, study)


def retry(archive: Archive, ids: Iterable[int]) -> None:
    """Makes these studies' queued and held objects due now."""
    with archive.writing() as db:
        for study in ids:
            outbox.retry(db, study)


def enqueue(db: Connection, study: int, version: int, objects: "ResultObjects") -> None:
    from di_desktop.reports.dicom.objects import file_bytes  # slow to import

    for kind, dataset in objects._asdict().items():
        outbox.add(db, study, version, kind, dataset.SOPInstanceUID, file_bytes(dataset))


def _patient_in_doubt(db: Connection, record: Record) -> Message | None:
    """Says why the latest signed version may be of the wrong child, if it may."""
    if record.signature is None:
        return None
    signed = versions.get(db, record.id, record.signature.version).reading.patient
    if is_other_patient(signed, record.reading.patient):
        return msg("An amendment that corrects the patient is open. Sign or discard it first.")
    return filing_of(db, record.id, signed).objection
