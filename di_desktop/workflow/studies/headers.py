"""Reading a draft's header again, because the site's encoding or the release has changed."""

from contextlib import suppress
from dataclasses import replace

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.reading import Reading
from di_desktop.imaging.header import Header
from di_desktop.records.archive import Archive
from di_desktop.records.errors import DamagedRecordError, DeletedError
from di_desktop.records.store import Store
from di_desktop.workflow.studies.editing import load, merged, source_of
from di_desktop.workflow.studies.storing import put, stored_record


def with_header(reading: Reading, header: Header) -> Reading:
    """Takes over a header. The reader's corrections stay."""
    return replace(
        reading,
        header_patient=header.patient,
        header_study=header.study,
        patient=merged(reading.header_patient, reading.patient, header.patient),
        study=merged(reading.header_study, reading.study, header.study),
        image_warnings=header.warnings,
    )


def refresh_header(archive: Archive, record_id: int, encoding: str) -> bool:
    """Reads the header of a draft from an older release by today's rules, and returns whether that changed it."""
    if not archive.read(lambda store: record_id in store.unread_headers):
        return False
    from di_desktop.imaging.reader import read_header  # slow to import

    header = None
    with suppress(RefusedError, DamagedRecordError, DeletedError):
        header = read_header(source_of(archive, load(archive, record_id)), encoding)

    def keep(store: Store) -> bool:
        store.unread_headers.remove(record_id)
        if header is None or (record := stored_record(store, record_id)).standing_signature:
            return False
        reading = with_header(record.reading, header)
        if reading != record.reading:
            put(store, replace(record, reading=reading))
        return reading != record.reading

    with suppress(DeletedError):
        return archive.write(keep)
    return False
