"""Taking images into the archive. Only their headers are read: decoding and scoring are the queue's work."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import Message
from di_desktop.domain.reading import Reading
from di_desktop.imaging.errors import NothingToScoreError
from di_desktop.imaging.header import Header, check_modality
from di_desktop.imaging.limits import check_file_size
from di_desktop.imaging.listing import Entry, Omission, list_images
from di_desktop.imaging.reader import read_header
from di_desktop.imaging.source import Source
from di_desktop.records import studies
from di_desktop.records.archive import Archive
from di_desktop.records.errors import ArchiveError
from di_desktop.records.record import Record
from di_desktop.workflow.studies.editing import merged, put
from di_desktop.workflow.studies.twins import archived_twin

_META_LENGTH = re.compile(rb".{128}DICM\x02\0\0\0UL\x04\0(.{4})", re.DOTALL)
_IDENTIFYING_GROUP = b"\x08\0"


class Arrival(NamedTuple):
    study: int
    is_new: bool
    """False for an image that the archive already holds."""


@dataclass(frozen=True)
class Imported:
    arrivals: tuple[Arrival, ...]
    refused: tuple[Omission, ...]
    """Files that are no readable image. The reader is told of these."""
    left_out: int
    """Images that were not recorded, because of a cancellation or of `failure`."""
    failure: Message | None
    """Why the archive took no more."""


def import_paths(
    archive: Archive,
    paths: Iterable[Path],
    encoding: str = "",
    progress: Callable[[int, int], object] = lambda done, total: None,
    is_cancelled: Callable[[], bool] = lambda: False,
    on_arrival: Callable[[Arrival], object] = lambda arrival: None,
) -> Imported:
    """Takes files, folders, discs and zips. `progress` runs through the listing, then again through the copying."""
    listing = list_images(paths, encoding, progress, is_cancelled)
    arrivals, refused, failure, left_out = [], list(listing.refused), None, len(listing.images)
    for entry in listing.images:
        if is_cancelled():
            break
        try:
            arrival = _record(archive, entry.source.loaded(), encoding)
        except RefusedError as error:
            refused.append(Omission(entry.source, error.message))
        except ArchiveError as error:
            failure = error.message
            break
        else:
            arrivals.append(arrival)
            on_arrival(arrival)
        left_out -= 1
        progress(len(listing.images) - left_out, len(listing.images))
    return Imported(tuple(arrivals), tuple(refused), left_out, failure)


def import_received(archive: Archive, content: bytes, encoding: str = "") -> Arrival | None:
    """A file from the PACS, which is on the disk when this returns. None for our own results and other non-images.

    Raises RefusedError or ArchiveError where it was not stored.
    """
    check_file_size(len(content))
    try:
        return _record(archive, Source.of_bytes(content), encoding)
    except NothingToScoreError:
        return None


def is_raw(content: bytes) -> bool:
    """Receive such a file after the rest of its study, and it gives way to its FOR PRESENTATION twin."""
    with suppress(RefusedError):
        return read_header(Source.of_bytes(content)).is_for_processing
    return False


def _record(archive: Archive, source: Source, encoding: str) -> Arrival:
    # From the very bytes that are stored: the file may have changed since it was listed.
    content, header = source.read_bytes(), read_header(source, encoding)
    check_modality(header.study)
    identity = _identity(content)
    with archive.reading() as db:
        is_copy = studies.with_identity(db, identity) is not None
    if not is_copy and (twin := archived_twin(archive, Entry(source, header), encoding)):
        return Arrival(twin, is_new=False)
    with archive.writing() as db:
        known = studies.with_identity(db, identity)
        if known is None:
            study = studies.add_file(db, content, identity)
            name = source.name.encode(errors="replace").decode()  # a file's name need not be valid Unicode
            reading = Reading(header.patient, header.study, header.patient, header.study, header.warnings)
            put(db, Record(study, name, reading))
            return Arrival(study, is_new=True)
        record = studies.get(db, known)
        if not record.standing_signature and (reading := _reread(record.reading, header)) != record.reading:
            put(db, replace(record, reading=reading))
        return Arrival(known, is_new=False)


def _identity(content: bytes) -> str:
    """By content, since UIDs can be missing or shared. The file meta group differs with the way that an image came."""
    meta = _META_LENGTH.match(content)
    start = meta.end() + int.from_bytes(meta[1], "little") if meta else 0
    return sha256(memoryview(content)[start if content.startswith(_IDENTIFYING_GROUP, start) else 0 :]).hexdigest()


def _reread(reading: Reading, header: Header) -> Reading:
    """The same file reads otherwise once the site's encoding is set. The reader's corrections stay."""
    if (reading.header_patient, reading.header_study) == (header.patient, header.study):
        return reading
    return replace(
        reading,
        header_patient=header.patient,
        header_study=header.study,
        patient=merged(reading.header_patient, reading.patient, header.patient),
        study=merged(reading.header_study, reading.study, header.study),
        image_warnings=header.warnings,
    )
