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
from di_desktop.workflow.studies.headers import refresh_header

BATCH = 4
_MOST_WITH_ONE_UID = 5
"""A UID that more records share is a placeholder."""
_COMPARED_SIZE = (64, 64)
_LEAST_CORRELATION = 0.98


def fingerprint(archive: Archive, record_id: int, first_frame: Radiograph | None = None) -> bool:
    """Takes a record's digest, and returns whether that found a copy. Pass `first_frame` if it is decoded already."""
    if not archive.read(lambda store: store.pixels.is_pending(record_id)):
        return False
    digest, alike = None, []
    with suppress(RefusedError, DamagedRecordError, DeletedError):
        radiograph = first_frame or _first_frame(archive, record_id)
        digest = _digest(radiograph)
        alike = [other for other in archive.read(_with_its_uids, record_id) if _looks_like(archive, other, radiograph)]

    def keep(store: Store) -> bool:
        store.pixels.put(record_id, digest, alike)
        return len(store.pixels.copies(record_id)) > 1

    return archive.write(keep)


def catch_up(
    archive: Archive, first: Iterable[int] = (), is_cancelled: Callable[[], bool] = lambda: False, encoding: str = ""
) -> bool:
    """Fingerprints `first` and a few more, newest first, and returns whether that found a copy or changed a draft.

    Calling it again and again works through the images that an older release stored, and their drafts' headers.
    """
    waiting = archive.read(lambda store: [*store.unread_headers.latest(BATCH), *store.pixels.pending(BATCH)])
    found = [
        refresh_header(archive, record_id, encoding) | fingerprint(archive, record_id)
        for record_id in dict.fromkeys([*first, *waiting])
        if not is_cancelled()
    ]
    return any(found)


def _with_its_uids(store: Store, record_id: int) -> list[int]:
    """Returns the other records with this one's study and instance UID, unless those are placeholders."""
    study = store.records.get(record_id).reading.header_study
    if not all(uid.strip("0.") for uid in (study.study_uid, study.instance_uid)):
        return []
    found = store.worklist.of_study(study.study_uid, study.instance_uid, _MOST_WITH_ONE_UID + 1)
    return [] if len(found) > _MOST_WITH_ONE_UID else [each for each in found if each != record_id]


def _looks_like(archive: Archive, record_id: int, radiograph: Radiograph) -> bool:
    """Tells a lossy copy from another exposure to which a device gave the same UIDs."""
    with suppress(RefusedError, DamagedRecordError, DeletedError):
        ours, theirs = _outline(radiograph), _outline(_first_frame(archive, record_id))
        return bool(ours @ theirs > _LEAST_CORRELATION * np.linalg.norm(ours) * np.linalg.norm(theirs))
    return False


def _outline(radiograph: Radiograph) -> np.ndarray:
    from PIL import Image  # slow to import

    small = Image.fromarray(np.asarray(radiograph.pixels, np.float32)).resize(_COMPARED_SIZE, Image.Resampling.BOX)
    greys = np.asarray(small, np.float64).ravel()
    return greys - greys.mean()


def _first_frame(archive: Archive, record_id: int) -> Radiograph:
    from di_desktop.imaging.reader import read_radiograph  # slow to import

    return read_radiograph(source_of(archive, load(archive, record_id)).with_frame(0))


def _digest(radiograph: Radiograph) -> str:
    digest = sha256(str(radiograph.pixels.shape).encode())
    digest.update(np.ascontiguousarray(radiograph.pixels).data)
    return digest.hexdigest()
