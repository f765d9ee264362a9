"""Takes back a preliminary result that has turned out to be wrong."""

from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Patient
from di_desktop.records.outbox import NOTICE
from di_desktop.records.record import Record
from di_desktop.records.store import Store

PARTIAL_COPY = msg("This file was read while it was still being copied. The whole image is in the worklist too.")


def review_preliminary(store: Store, record: Record) -> None:
    """Cancels a wrong preliminary result's unsent objects, and lists the others for removal from the PACS.

    Call it whenever the record, or a ruling on whose image it is, has been stored.
    """
    if not (items := [item for item in store.outbox.of_record(record.id) if item.is_preliminary]):
        return
    reading = record.reading
    is_other_sex = reading.sex != reading.header_patient.sex
    is_wrong = (
        is_corrected(reading.header_patient, reading.patient)
        or (is_other_sex and items[0].kind != NOTICE)
        or bool(record.signature and record.signature.withdrawal)
        or bool(store.pixels.ruled_out(record.id))
        or reading.refusal == PARTIAL_COPY
    )
    for item in items:
        if is_wrong or is_other_sex:  # A notice that asks for the sex is out of date then, though it does no harm.
            store.outbox.cancel_item(item)
        store.outbox.set_wrong(item, is_wrong)


def is_corrected(header: Patient, patient: Patient) -> bool:
    """Returns whether the reader changed who it is. Filling in a missing sex or date of birth corrects nothing."""
    return (
        (header.name, header.id, header.issuer) != (patient.name, patient.id, patient.issuer)
        or header.birth_date not in (None, patient.birth_date)
        or header.sex not in (None, patient.sex)
    )
