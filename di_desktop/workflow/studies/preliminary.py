"""Decides what returns to the PACS before anybody has read an image: the automatic result, a notice or nothing."""

import re
from dataclasses import replace

from di_desktop.domain.errors import NO_HAND, RefusedError
from di_desktop.domain.messages import msg
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import FinalChoice, Reading
from di_desktop.imaging.header import Header
from di_desktop.imaging.source import Source
from di_desktop.records.archive import Archive
from di_desktop.records.outbox import NOTICE, PRELIMINARY
from di_desktop.records.record import Record, State
from di_desktop.records.store import Store
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.editing import source_of
from di_desktop.workflow.studies.filing import filing_of
from di_desktop.workflow.studies.states import state_of, why_no_age

Objects = dict[str, tuple[str, bytes]]
"""The UID and the file of each kind of object."""

_HAND = re.compile(r"(?<![a-z])hands?(?![a-z])|bone.?age|骨龄|手(?![术机])", re.IGNORECASE)
_VAGUE_BODY_PARTS = {"", "EXTREMITY", "UP_EXM", "UPPERLIMB", "UNKNOWN"}
_LACKS_ROWS = msg("A blank band reaches into the hand, so the image may be incomplete. A physician must look at it.")


def is_wanted(settings: Settings) -> bool:
    return settings.pacs.send_preliminary and settings.pacs.server is not None


def can_have_one(header: Header) -> bool:
    """A picture has no study to join, and raw detector data would put a second age beside its processed twin's."""
    return bool(header.study.study_uid) and not header.is_for_processing


def automatic(record: Record) -> Reading | None:
    """Returns the record's reading as the networks alone left it, or None once a reader has changed what counts."""
    reading, location = record.reading, record.reading.location
    placement = location.hands[location.chosen] if location and location.chosen is not None else None
    is_as_received = (reading.patient, reading.study) == (reading.header_patient, reading.header_study)
    if record.signature or record.frame is not None or reading.standard_sex or not is_as_received:
        return None
    if reading.placement not in (None, placement):
        return None
    bare = Reading(reading.patient, reading.study, reading.patient, reading.study, reading.image_warnings, location)
    scored = {name: getattr(reading, name) for name in ("refusal", "placement", "found", "assessment", "fits")}
    return replace(bare, **scored, final=FinalChoice(standard=reading.final.standard))


def objects_of(
    archive: Archive, record: Record, decoded: tuple[Source, Radiograph] | None, settings: Settings
) -> Objects:
    """Makes what goes back for a record that has been scored. `decoded` is None if its file gives no image."""
    from di_desktop.reports.dicom.objects import file_bytes  # slow to import
    from di_desktop.workflow.exports.preliminary import preliminary_notice, preliminary_objects
    from di_desktop.workflow.studies.whole_files import lacks_rows

    if (reading := automatic(record)) is None:
        return {}
    if objection := archive.read(filing_of, record.id, reading.patient).objection:
        reading = replace(reading, image_warnings=(objection, *reading.image_warnings))
    record = replace(record, reading=reading)
    source, radiograph = decoded or (source_of(archive, record), None)
    if radiograph and reading.placement and lacks_rows(radiograph, reading.placement):
        datasets = {NOTICE: preliminary_notice(source, reading, _LACKS_ROWS, settings)}
    elif radiograph and state_of(record) is State.DRAFT:
        datasets = preliminary_objects(source, radiograph, reading, settings)._asdict()
    elif _is_hand(reading, source, was_seen=radiograph is not None):
        datasets = {NOTICE: preliminary_notice(source, reading, why_no_age(record), settings)}
    else:
        return {}
    return {kind: (dataset.SOPInstanceUID, file_bytes(dataset)) for kind, dataset in datasets.items()}


def queue(store: Store, stored: Record, made_from: Record, objects: Objects) -> None:
    """Queues the objects if they are still due and still true of the record. Either way they are due no longer."""
    is_due = store.preliminaries.is_due(stored.id)
    store.preliminaries.remove(stored.id)
    now, then = automatic(stored), automatic(made_from)
    if not (objects and is_due and now and then) or store.pixels.ruled_out(stored.id):
        return
    if replace(now, fits=None) == replace(then, fits=None):
        for kind, (uid, content) in objects.items():
            store.outbox.add(stored.id, PRELIMINARY, kind, uid, content)


def _is_hand(reading: Reading, source: Source, was_seen: bool) -> bool:
    """Tells a hand that gets no age from another body part, by what the networks saw and then by the header."""
    from di_desktop.imaging.reader import read_header  # slow to import

    if reading.location:
        return True
    try:
        body_part = read_header(source).view[0]
    except RefusedError:
        return False
    is_vague = body_part in _VAGUE_BODY_PARTS
    is_named = bool(_HAND.search(f"{body_part} {reading.study.description} {reading.study.series_description}"))
    if reading.refusal == NO_HAND:  # A bone-age study may hold a knee or an elbow too.
        return bool(_HAND.search(body_part)) or (is_named and is_vague)
    return is_named or (was_seen and is_vague)
