"""Taking images into the archive. Only their headers are read: decoding and scoring are the queue's work."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.reading import FinalChoice, Reading
from di_desktop.domain.standards import GREULICH_PYLE, Standard
from di_desktop.imaging.errors import NothingToScoreError
from di_desktop.imaging.header import Header, check_modality
from di_desktop.imaging.limits import check_file_size
from di_desktop.imaging.listing import Entry, Omission, list_images
from di_desktop.imaging.reader import read_dataset, read_header
from di_desktop.imaging.source import Source
from di_desktop.records.archive import Archive
from di_desktop.records.errors import ArchiveError
from di_desktop.records.record import Record
from di_desktop.records.store import Store
from di_desktop.settings.preferences import Settings, load_settings
from di_desktop.workflow.studies import fresh_files, preliminary
from di_desktop.workflow.studies.headers import with_header
from di_desktop.workflow.studies.procedures import names_any
from di_desktop.workflow.studies.storing import put, stored_record
from di_desktop.workflow.studies.trail import Action, note
from di_desktop.workflow.studies.twins import archived_twin

_META_LENGTH = re.compile(rb".{128}DICM\x02\0\0\0UL\x04\0(.{4})", re.DOTALL)
_IDENTIFYING_GROUP = b"\x08\0"


class Arrival(NamedTuple):
    record_id: int
    """The id of its record."""
    is_new: bool
    """False for an image that the archive already holds."""


class OtherProcedureError(ProductError):
    def __init__(self) -> None:
        super().__init__(msg("The image names none of the procedures that this site takes."))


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


def import_unattended(
    archive: Archive, source: Source, settings: Settings, is_new: bool = True, is_watched: bool = False
) -> Arrival | None:
    """Stores an image that nobody here asked for. Its preliminary result falls due with it, if it `is_new`.

    Returns None for what is no image, and for one that a watched folder has given before: it may have been deleted.
    Raises OtherProcedureError, RefusedError or ArchiveError where it was not stored.
    """
    content, encoding = source.read_bytes(), settings.undeclared_encoding
    check_file_size(len(content))
    try:
        header = read_header(source, encoding)
    except NothingToScoreError:
        return None
    if settings.pacs.procedures and not names_any(read_dataset(source, encoding), settings.pacs.procedures):
        raise OtherProcedureError
    identity = _identity(content)
    if is_watched and archive.read(lambda store: store.watched.done([identity])):
        return None

    def also(store: Store, arrival: Arrival) -> None:
        if arrival.is_new and is_new and preliminary.is_wanted(settings) and preliminary.can_have_one(header):
            store.preliminaries.add(arrival.record_id)
        if is_watched:
            store.watched.end(identity)

    arrival = _keep(archive, Entry(source, header), identity, encoding, settings.standard, also)
    if arrival.is_new:
        fresh_files.keep(archive, arrival.record_id, identity, content)
    return arrival


def is_raw(content: bytes) -> bool:
    """Returns whether it is FOR PROCESSING. Import such a file last in its study, so that it gives way to its twin."""
    with suppress(RefusedError):
        return read_header(Source.of_bytes(content)).is_for_processing
    return False


def _record(archive: Archive, source: Source, encoding: str, standard: Standard) -> Arrival:
    # The header comes from the very bytes that are stored, because the file may have changed since it was listed.
    entry = Entry(source, read_header(source, encoding))
    return _keep(archive, entry, _identity(source.read_bytes()), encoding, standard)


def _keep(
    archive: Archive,
    entry: Entry,
    identity: str,
    encoding: str,
    standard: Standard,
    also: Callable[[Store, Arrival], None] = lambda store, arrival: None,
) -> Arrival:
    """Stores an image unless the archive holds it. `also` is called in the same transaction."""
    check_modality(entry.header.study)
    is_copy = archive.read(lambda store: store.records.with_identity(identity)) is not None
    twin = None if is_copy else archived_twin(archive, entry, encoding)

    def keep(store: Store) -> Arrival:
        if twin:
            arrival = Arrival(twin, is_new=False)
        elif known := store.records.with_identity(identity):
            _take_over_header(store, known, entry.header)
            arrival = Arrival(known, is_new=False)
        else:
            arrival = Arrival(_add(store, entry, identity, standard), is_new=True)
        also(store, arrival)
        return arrival

    return archive.write(keep)


def _add(store: Store, entry: Entry, identity: str, standard: Standard) -> int:
    header, record_id = entry.header, store.records.add_file(entry.source.read_bytes(), identity, entry.header.unit)
    name = entry.source.name.encode(errors="replace").decode()  # A file's name need not be valid Unicode.
    patient, study = header.patient, header.study
    reading = Reading(patient, study, patient, study, header.warnings, final=FinalChoice(standard=standard))
    put(store, Record(record_id, name, reading))
    note(store, record_id, Action.RECEIVED)
    return record_id


def _take_over_header(store: Store, record_id: int, header: Header) -> None:
    record = stored_record(store, record_id)
    if not record.standing_signature and (reading := with_header(record.reading, header)) != record.reading:
        put(store, replace(record, reading=reading))


def _identity(content: bytes) -> str:
    """Returns a digest of the file's content, because UIDs can be missing or shared.

    It leaves out the file meta group, which differs with the way that an image came.
    """
    meta = _META_LENGTH.match(content)
    start = meta.end() + int.from_bytes(meta[1], "little") if meta else 0
    return sha256(memoryview(content)[start if content.startswith(_IDENTIFYING_GROUP, start) else 0 :]).hexdigest()
