"""Takes a watched folder's files into the archive, each once it is whole. It only ever reads them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import Message
from di_desktop.imaging.discovery.disc_index import is_disc_index
from di_desktop.imaging.discovery.walk import is_zip
from di_desktop.imaging.errors import NothingToScoreError, UnknownFormatError
from di_desktop.imaging.limits import check_file_size
from di_desktop.imaging.listing import list_images
from di_desktop.imaging.source import Source
from di_desktop.records.archive import Archive
from di_desktop.records.errors import DeletedError
from di_desktop.records.store import Store
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.importing import OtherProcedureError, import_unattended
from di_desktop.workflow.studies.preliminary_removal import PARTIAL_COPY
from di_desktop.workflow.studies.scoring import DEADLY, MOST_DEATHS
from di_desktop.workflow.studies.storing import put, stored_record
from di_desktop.workflow.studies.whole_files import STALL_SECONDS, patience_seconds

_MOST_COMPARED = 8
_KEYS_AT_ONCE = 500


class Stamp(NamedTuple):
    """What changes when a file does."""

    size: int
    modified_ns: int
    changed_ns: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@dataclass
class Taken:
    new_count: int = 0
    other_procedures: int = 0
    refusal: Message | None = None
    patience_seconds: float = 0.0
    """If it is set, nothing was taken. Offer the file again once it has been left alone for so long."""


def unread(archive: Archive, files: Sequence[tuple[str, Stamp]], settings: Settings) -> list[tuple[str, Stamp]]:
    """Returns those files that no service has dealt with in this state."""
    pairs = [_keys(*file, settings) for file in files]
    keys = list({key for pair in pairs for key in pair})
    done: set[str] = set()
    for start in range(0, len(keys), _KEYS_AT_ONCE):
        done |= archive.read(lambda store, part: store.watched.done(part), keys[start : start + _KEYS_AT_ONCE])
    return [file for file, pair in zip(files, pairs, strict=True) if done.isdisjoint(pair)]


def take(
    archive: Archive,
    path: str,
    stamp: Stamp,
    still_seconds: float,
    is_new: bool,
    settings: Settings,
    is_resumed: bool = False,
) -> Taken:
    """Imports a file that has been left alone for `still_seconds`. Only one that `is_new` gets a preliminary result.

    Raises OSError or ArchiveError where it should be offered again. After an ArchiveError that offer `is_resumed`,
    so that an attempt whose end could not be stored does not count as a death.
    """
    key, left_out_key = _keys(path, stamp, settings)

    def begin(store: Store) -> int | None:
        return None if store.watched.done([key, left_out_key]) else 0 if is_resumed else store.watched.begin(key)

    def end(store: Store) -> None:
        store.watched.end(key, is_done and not taken.other_procedures)
        if is_done and taken.other_procedures:
            store.watched.end(left_out_key)

    if (deaths := archive.write(begin)) is None:
        return Taken()
    if deaths >= MOST_DEATHS:  # It is not marked as done, because the others may be alive and reading it now.
        return Taken(refusal=DEADLY)
    taken, is_done = Taken(), False
    try:
        if sources := _sources(Path(path), stamp, still_seconds, settings, taken):
            _import(archive, sources, is_new, settings, taken)
        is_done = not taken.patience_seconds
    except (NothingToScoreError, UnknownFormatError):
        is_done = True
    except RefusedError as error:
        is_done, taken.refusal = True, error.message
    finally:
        archive.write(end)
    return taken


def _keys(path: str, stamp: Stamp, settings: Settings) -> tuple[str, str]:
    """Returns the file's key, and the one that it has if it was left out, which holds only for these procedures.

    They are digests, because a path may name a patient.
    """
    file = os.fsencode(path) + str(tuple(stamp)).encode()
    procedures = "\0".join(sorted(settings.pacs.procedures)).encode()
    return sha256(file).hexdigest()[:32], sha256(file + procedures).hexdigest()[:32]


def _sources(path: Path, stamp: Stamp, still_seconds: float, settings: Settings, taken: Taken) -> list[Source]:
    """Returns the file's images, or none if it may not be whole yet."""
    with path.open("rb") as file:
        if is_disc_index(path):  # The disc's files are taken one by one.
            return []
        if is_zip(path.name):  # Its index comes last, so a part of it is refused, and is read again when it grows.
            listing = list_images([path], settings.undeclared_encoding)
            taken.refusal = listing.refused[0].reason if listing.refused else None
            return [entry.source for entry in listing.images]
        check_file_size(stamp.size)
        source = Source(path, content=file.read(stamp.size))
    patience = patience_seconds(source) if Stamp.of(path.stat()) == stamp else STALL_SECONDS + still_seconds
    if patience > still_seconds:
        taken.patience_seconds = patience
        return []
    return [source]


def _import(archive: Archive, sources: list[Source], is_new: bool, settings: Settings, taken: Taken) -> None:
    for source in sources:
        try:
            arrival = import_unattended(archive, source.loaded(), settings, is_new, is_watched=True)
        except OtherProcedureError:
            taken.other_procedures += 1
        except RefusedError as error:
            taken.refusal = error.message
        else:
            if arrival and arrival.is_new:
                taken.new_count += 1
                for partial in archive.read(_partial_copies, arrival.record_id):
                    with suppress(DeletedError):
                        archive.write(_refuse, partial)


def _partial_copies(store: Store, record_id: int) -> list[int]:
    """Returns the records that hold a part of this one's file, because its copy stalled for longer than we waited."""
    study = store.records.get(record_id).reading.header_study
    others = set(store.worklist.of_study(study.study_uid, study.instance_uid, _MOST_COMPARED)) - {record_id}
    return [other for other in others if _is_part(store.records.file(other), store.records.file(record_id))]


def _is_part(part: bytes, whole: bytes) -> bool:
    if len(part) > len(whole):
        return False
    ours, theirs = np.frombuffer(part, np.uint8), np.frombuffer(whole, np.uint8, len(part))
    return bool(np.all((ours == theirs) | (ours == 0)))


def _refuse(store: Store, record_id: int) -> None:
    record = stored_record(store, record_id)
    if record.signature is None:
        store.preliminaries.remove(record_id)
        reading = replace(record.reading, refusal=PARTIAL_COPY, placement=None, assessment=None, found=None)
        put(store, replace(record, reading=reading))
