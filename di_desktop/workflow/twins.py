"""The same exposure in two forms: encoded anew, or raw beside processed."""

from collections.abc import Callable, Container
from contextlib import suppress

import numpy as np

from di_desktop.domain.errors import ProductError
from di_desktop.imaging.listing import Entry, without_raw_twins
from di_desktop.imaging.reader import read_header, read_radiograph
from di_desktop.records import studies, worklist
from di_desktop.records.archive import Archive
from di_desktop.workflow.studies import is_untouched, load, source_of

_MOST_COMPARED = 8
"""A study has a few images, but a placeholder UID can be shared by thousands."""


def archived_twin(archive: Archive, arrival: Entry, encoding: str) -> int | None:
    """The study with the same patient, UIDs and pixels in another syntax, or that shows this raw image processed."""
    header = arrival.header
    with archive.reading() as db:
        uid = None if header.is_for_processing else header.study.instance_uid
        candidates = worklist.of_study(db, header.study.study_uid, uid, _MOST_COMPARED)
    for study in candidates:
        with suppress(ProductError):  # what cannot be compared is kept
            held = _entry(archive, study, encoding)
            if _is_processed_from(held, arrival) or _is_same_image(held, arrival):
                return study
    return None


def drop_raw_twins(archive: Archive, study: int, encoding: str, in_use: Callable[[], Container[int | None]]) -> None:
    """Those that came before this study's image, unless a reader has one open or has worked on it."""
    study_uid = load(archive, study).reading.header_study.study_uid
    with archive.reading() as db:
        candidates = set(worklist.of_study(db, study_uid, None, _MOST_COMPARED)) - {study}
    for other in candidates:
        with suppress(ProductError):
            held = _entry(archive, other, encoding)
            if held.header.is_for_processing and _is_processed_from(new := _entry(archive, study, encoding), held):
                read_radiograph(new.source)  # a damaged image replaces nothing
                with archive.writing() as db:
                    if other not in in_use() and is_untouched(studies.get(db, other)):
                        studies.delete(db, other)


def _entry(archive: Archive, study: int, encoding: str) -> Entry:
    source = source_of(archive, load(archive, study))
    return Entry(source, read_header(source, encoding))


def _is_processed_from(processed: Entry, raw: Entry) -> bool:
    """One that names another source is of another exposure, though it be the same view."""
    sources = processed.header.source_uids
    may_be = not sources or raw.header.study.instance_uid in sources
    return may_be and without_raw_twins([processed, raw])[0] == [processed]


def _is_same_image(one: Entry, other: Entry) -> bool:
    if one.header != other.header:
        return False
    first, second = (read_radiograph(each.source.with_frame(None)) for each in (one, other))
    return first.pixel_aspect == second.pixel_aspect and np.array_equal(first.pixels, second.pixels)
