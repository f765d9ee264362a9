"""Signing, amending and withdrawing."""

from dataclasses import replace
from datetime import datetime

from di_desktop.clinical.final_age import final_age
from di_desktop.clinical.withholding import reportable
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Signature, Withdrawal
from di_desktop.records import outbox, studies, versions
from di_desktop.records.archive import Archive
from di_desktop.records.outbox import Parcel
from di_desktop.records.record import Record, SignedVersion, State
from di_desktop.reports.build import build_report
from di_desktop.reports.text import report_text
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.documents import Document, decoded
from di_desktop.workflow.follow_up import follow_up
from di_desktop.workflow.sending import enqueue
from di_desktop.workflow.states import state_of, why_no_age
from di_desktop.workflow.studies import ConflictError, LockedError, load, put


def obstacle(record: Record) -> Message | None:
    """Why it cannot be signed now, if it cannot."""
    if record.standing_signature:
        return LockedError().message
    if state_of(record) is not State.DRAFT:
        return why_no_age(record)
    if record.reading.sex is None:
        return msg("Give the sex before signing.")
    if (final := final_age(record.reading)) and final.origin is not record.reading.final.origin:
        return msg("The final age that you chose is incomplete. Complete it, or choose the networks' age.")
    return None


def can_be_sent(reading: Reading, settings: Settings) -> bool:
    """Unasked. A picture has no study in the PACS to join."""
    return bool(settings.pacs.server and reading.header_study.study_uid)


def sign(
    archive: Archive, study: int, shown: Reading, settings: Settings, signer: str, reviewer: str = "", send: bool = True
) -> Record:
    """Signs what the reader sees, `shown`, or nothing. With `send`, its objects join the outbox if it `can_be_sent`."""
    record = load(archive, study)
    if cause := obstacle(record):
        raise ProductError(cause)
    if record.reading != shown:
        raise ConflictError
    amends = record.signature.version if record.signature else None
    signature = Signature(_name(signer), _now(), reviewer.strip(), (amends or 0) + 1, amends, record.amendment_reason)
    earlier = follow_up(archive, study).results
    report = build_report(shown, earlier=earlier, signature=signature)
    text = report_text(report, settings.report_language)
    signed = SignedVersion(signature, shown, record.frame, earlier, text, withholds_off_joint=True)

    # All that is slow comes before the transaction, so that other edits do not wait for it.
    document = Document(reportable(shown), report, *decoded(archive, record), settings, predecessor=record.signature)
    pdf = document.pdf
    objects = document.dicom_objects() if send and can_be_sent(shown, settings) else None
    with archive.writing() as db:
        if studies.get(db, study) != record:
            raise ConflictError
        versions.add(db, study, signed, pdf)
        if objects:
            enqueue(db, study, signature.version, objects)
        return put(db, replace(record, signature=signature, amendment_reason=""))


def amend(archive: Archive, study: int, reason: str) -> Record:
    """Opens the next version as a draft. The signed one stands until that is signed."""
    with archive.writing() as db:
        record = studies.get(db, study)
        _signature(record)
        return put(db, replace(record, amendment_reason=_reason(reason)))


def discard_amendment(archive: Archive, study: int) -> Record:
    """Back to the latest signed version."""
    with archive.writing() as db:
        record = studies.get(db, study)
        signed = versions.get(db, study, _signature(record).version)
        return put(db, replace(record, reading=signed.reading, frame=signed.frame, amendment_reason=""))


def withdraw(archive: Archive, study: int, by: str, reason: str) -> list[Parcel]:
    """Cancels its unsent objects, and returns those to remove from the PACS.

    One that was tried and not confirmed is among them: it may have arrived all the same.
    """
    withdrawal = Withdrawal(_name(by), _now(), _reason(reason))
    with archive.writing() as db:
        record = studies.get(db, study)
        signature = _signature(record)
        versions.withdraw(db, study, withdrawal)
        outbox.cancel(db, study)
        put(db, replace(record, signature=replace(signature, withdrawal=signature.withdrawal or withdrawal)))
        return [parcel for parcel in outbox.of_study(db, study) if parcel.attempts]


def history(archive: Archive, study: int) -> list[SignedVersion]:
    """Oldest first, each with its text as it was signed."""
    with archive.reading() as db:
        return versions.history(db, study)


def _signature(record: Record) -> Signature:
    if record.signature is None:
        raise ProductError(msg("This report has not been signed."))
    return record.signature


def _name(typed: str) -> str:
    if not typed.strip():
        raise ProductError(msg("Type your name."))
    return typed.strip()


def _reason(typed: str) -> str:
    if not typed.strip():
        raise ProductError(msg("Give a reason. It is printed on the report."))
    return typed.strip()


def _now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)
