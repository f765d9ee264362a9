"""Taking a digest of each image's decoded pixels, by which `filing` knows it again under other tags or syntaxes."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import sha256

import numpy as np

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.radiograph import Radiograph
from di_desktop.records import pixels
from di_desktop.records.archive import Archive
from di_desktop.records.errors import DamagedRecordError, DeletedError
from di_desktop.workflow.studies.editing import load, source_of

BATCH = 4


def fingerprint(archive: Archive, study: int, first_frame: Radiograph | None = None) -> bool:
    """Returns whether that found a copy. Pass `first_frame` where it has been decoded already."""
    with archive.reading() as db:
        if not pixels.is_pending(db, study):
            return False
    digest = pixels.UNREADABLE
    with suppress(RefusedError, DamagedRecordError, DeletedError):
        digest = _digest(first_frame or _first_frame(archive, study))
    with archive.writing() as db:
        pixels.put(db, study, digest)
        return len(pixels.copies(db, study)) > 1


def catch_up(archive: Archive, first: Iterable[int] = (), is_cancelled: Callable[[], bool] = lambda: False) -> bool:
    """Fingerprints `first` and a few more, newest first, and returns whether that found a copy.

    Calling it again and again works through the images that an older release stored.
    """
    with archive.reading() as db:
        studies = [*first, *pixels.pending(db, BATCH)]
    found = [fingerprint(archive, study) for study in studies if not is_cancelled()]
    return any(found)


def _first_frame(archive: Archive, study: int) -> Radiograph:
    from di_desktop.imaging.reader import read_radiograph  # slow to import

    return read_radiograph(source_of(archive, load(archive, study)).with_frame(0))


def _digest(radiograph: Radiograph) -> str:
    digest = sha256(str(radiograph.pixels.shape).encode())
    digest.update(np.ascontiguousarray(radiograph.pixels).data)
    return digest.hexdigest()
