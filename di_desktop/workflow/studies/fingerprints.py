"""Taking a digest of each image's decoded pixels, by which `filing` knows it again under other tags or syntaxes."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import sha256

import numpy as np

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.radiograph import Radiograph
from di_desktop.records.archive import Archive
from di_desktop.records.errors import DamagedRecordError, DeletedError
from di_desktop.records.store import Store
from di_desktop.workflow.studies.editing import load, source_of

BATCH = 4


def fingerprint(archive: Archive, record_id: int, first_frame: Radiograph | None = None) -> bool:
    """Takes a record's digest, and returns whether that found a copy. Pass `first_frame` if it is decoded already."""
    if not archive.read(lambda store: store.pixels.is_pending(record_id)):
        return False
    digest = None
    with suppress(RefusedError, DamagedRecordError, DeletedError):
        digest = _digest(first_frame or _first_frame(archive, record_id))

    def keep(store: Store) -> bool:
        store.pixels.put(record_id, digest)
        return len(store.pixels.copies(record_id)) > 1

    return archive.write(keep)


def catch_up(archive: Archive, first: Iterable[int] = (), is_cancelled: Callable[[], bool] = lambda: False) -> bool:
    """Fingerprints `first` and a few more, newest first, and returns whether that found a copy.

    Calling it again and again works through the images that an older release stored.
    """
    record_ids = [*first, *archive.read(lambda store: store.pixels.pending(BATCH))]
    found = [fingerprint(archive, record_id) for record_id in record_ids if not is_cancelled()]
    return any(found)


def _first_frame(archive: Archive, record_id: int) -> Radiograph:
    from di_desktop.imaging.reader import read_radiograph  # slow to import

    return read_radiograph(source_of(archive, load(archive, record_id)).with_frame(0))


def _digest(radiograph: Radiograph) -> str:
    digest = sha256(str(radiograph.pixels.shape).encode())
    digest.update(np.ascontiguousarray(radiograph.pixels).data)
    return digest.hexdigest()
