"""Knowing an image that the archive already holds in another form."""

from contextlib import suppress

import numpy as np

from di_desktop.domain.errors import ProductError
from di_desktop.imaging.discovery.entries import Entry
from di_desktop.imaging.discovery.raw_twins import without_raw_twins
from di_desktop.imaging.reader import read_header, read_radiograph
from di_desktop.records.archive import Archive
from di_desktop.workflow.studies.editing import load, source_of

_MOST_COMPARED = 8
"""A DICOM study has a few images, but a placeholder UID can be shared by thousands."""


def archived_twin(archive: Archive, arrival: Entry, encoding: str) -> int | None:
    """Returns the record that holds this image in another syntax, or that shows this raw image processed."""
    header = arrival.header
    uid = None if header.is_for_processing else header.study.instance_uid
    candidates = archive.read(lambda store: store.worklist.of_study(header.study.study_uid, uid, _MOST_COMPARED))
    for record_id in candidates:
        with suppress(ProductError):  # What cannot be compared is kept.
            source = source_of(archive, load(archive, record_id))
            held = Entry(source, read_header(source, encoding))
            if _is_processed_from(held, arrival) or _is_same_image(held, arrival):
                return record_id
    return None


def _is_processed_from(held: Entry, arrival: Entry) -> bool:
    """Returns whether `held` was made from `arrival`. One that names another source is of another exposure."""
    sources = held.header.source_uids
    may_be = not sources or arrival.header.study.instance_uid in sources
    return may_be and without_raw_twins([held, arrival])[0] == [held]


def _is_same_image(one: Entry, other: Entry) -> bool:
    if one.header != other.header:
        return False
    first, second = (read_radiograph(each.source.with_frame(None)) for each in (one, other))
    return first.pixel_aspect == second.pixel_aspect and np.array_equal(first.pixels, second.pixels)
