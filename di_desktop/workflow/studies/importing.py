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
from di_desktop.domain.reading import FinalChoice, Reading
from di_desktop.domain.standards import GREULICH_PYLE, Standard
from di_desktop.imaging.errors import NothingToScoreError
from di_desktop.imaging.header import check_modality
from di_desktop.imaging.limits import check_file_size
from di_desktop.imaging.listing import Entry, Omission, list_images
from di_desktop.imaging.reader import read_header
from di_desktop.imaging.source import Source
from di_desktop.records.archive import Archive
from di_desktop.records.errors import ArchiveError
from di_desktop.records.record import Record
from di_desktop.records.store import Store
from di_desktop.settings.preferences import load_settings
from di_desktop.workflow.studies.headers import with_header
from di_desktop.workflow.studies.storing import put, stored_record
from di_desktop.workflow.studies.twins import archived_twin

_META_LENGTH = re.compile(rb".{128}DICM\x02\0\0\0UL\x04\0(.{4})", re.DOTALL)
_IDENTIFYING_GROUP = b"\x08\0"


class Arrival(NamedTuple):
    record_id: int
    """The id of its record."""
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
    standard: Standard | None = None,
) -> Imported:
    """Imports files, folders, discs and zips. `progress` runs through the listing, then again through the copying.

    The new readings lead with `standard`, or else with that of the saved settings.
    """
    standard = standard or load_settings().standard
    listing = list_images(paths, encoding, progress, is_cancelled)
    arrivals, refused, failure, left_out = [], list(listing.refused), None, len(listing.images)
    for entry in listing.images:
        if is_cancelled():
            break
        try:
            arrival = _record(archive, entry.source.loaded(), encoding, standard)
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


def import_received(
    archive: Archive, content: bytes, encoding: str = "", standard: Standard = GREULICH_PYLE
) -> Arrival | None:
    """Stores a file from the PACS on the disk. Returns None for our own results and other non-images.

    Raises RefusedError or ArchiveError where it was not stored.
    """
    check_file_size(len(content))
    try:
        return _record(archive, Source.of_bytes(content), encoding, standard)
    except NothingToScoreError:
        return None


def is_raw(content: bytes) -> bool:
    """Returns whether it is FOR PROCESSING. Import such a file last in its study, so that it gives way to its twin."""
    with suppress(RefusedError):
        return read_header(Source.of_bytes(content)).is_for_processing
    return False


def _record(archive: Archive, source: Source, encoding: str, standard: Standard) -> Arrival:
    # The header comes from the very bytes that are stored, because the file may have changed since it was listed.
    content, header = source.read_bytes(), read_header(source, encoding)
    check_modality(header.study)
    identity = _identity(content)
    is_copy = archive.read(lambda store: store.records.with_identity(identity)) is not None
    if not is_copy and (twin := archived_twin(archive, Entry(source, header), encoding)):
        return Arrival(twin, is_new=False)

    def keep(store: Store) -> Arrival:
        known = store.records.with_identity(identity)
        if known is None:
            record_id = store.records.add_file(content, identity)
            name = source.name.encode(errors="replace").decode()  # A file's name need not be valid Unicode.
            reading = Reading(
                header.patient,
                header.study,
                header.patient,
                header.study,
                header.warnings,
                final=FinalChoice(standard=standard),
            )
            put(store, Record(record_id, name, reading))
            return Arrival(record_id, is_new=True)
        record = stored_record(store, known)
        if not record.standing_signature and (reading := with_header(record.reading, header)) != record.reading:
            put(store, replace(record, reading=reading))
        return Arrival(known, is_new=False)

    return archive.write(keep)


def _identity(content: bytes) -> str:
    """Returns a digest of the file's content, because UIDs can be missing or shared.

    It leaves out the file meta group, which differs with the way that an image came.
    """
    meta = _META_LENGTH.match(content)
    start = meta.end() + int.from_bytes(meta[1], "little") if meta else 0
    return sha256(memoryview(content)[start if content.startswith(_IDENTIFYING_GROUP, start) else 0 :]).hexdigest()
