"""The images among many files, by patient and study, found without decoding any."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from di_desktop.domain.messages import msg
from di_desktop.imaging.discovery.entries import Entry, Omission
from di_desktop.imaging.discovery.raw_twins import without_raw_twins
from di_desktop.imaging.discovery.scan import CancelledError, Scan
from di_desktop.imaging.reader import check_encoding
from di_desktop.imaging.source import Source

__all__ = ["Entry", "Listing", "Omission", "list_images"]


@dataclass(frozen=True)
class Listing:
    images: tuple[Entry, ...]
    """In order of patient and study."""
    refused: tuple[Omission, ...]
    """The reader is told of these. Never empty where there are no images, unless cancelled."""
    passed_over: tuple[Omission, ...]
    """Copies, raw twins, objects without pixels, our own exports and a disc's other files."""
    is_cancelled: bool = False


def list_images(
    paths: Iterable[Path],
    encoding: str = "",
    progress: Callable[[int, int], object] = lambda done, total: None,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> Listing:
    """Takes files, folders, DICOMDIRs and zips. `progress` gets the files done and their total, which zips raise."""
    check_encoding(encoding)
    paths = list(paths)
    scan = Scan(encoding, frozenset(paths), progress, is_cancelled)
    with suppress(CancelledError):
        scan.run(paths)
    images, raw_twins = without_raw_twins(scan.images)
    refused, passed_over = scan.refused, scan.passed_over + raw_twins
    if not (images or refused or is_cancelled()):
        reasons = {str(omission.source): omission.reason for omission in passed_over}
        nothing = msg("No radiograph was found here. Choose a folder, disc or zip file that holds one.")
        refused = [Omission(Source(path), reasons.get(str(path), nothing)) for path in paths]
        passed_over = [omission for omission in passed_over if not scan.is_named(omission.source)]
    return Listing(tuple(sorted(images, key=_patient_and_study)), tuple(refused), tuple(passed_over), is_cancelled())


def _patient_and_study(entry: Entry) -> tuple[str, str, str, date, str]:
    patient, study = entry.header.patient, entry.header.study
    return patient.name.casefold(), patient.issuer, patient.id, study.exposure_date or date.min, study.study_uid
