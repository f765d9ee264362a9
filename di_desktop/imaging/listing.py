"""The images among many files, by patient and study, found without decoding any."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path, PurePath
from zipfile import ZipFile

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import Message, msg
from di_desktop.imaging.copies import Copies
from di_desktop.imaging.disc_index import is_disc_index
from di_desktop.imaging.errors import NothingToScoreError, UnknownFormatError
from di_desktop.imaging.header import Header, check_modality
from di_desktop.imaging.reader import check_encoding, read_header
from di_desktop.imaging.source import Source, refusing_unreadable
from di_desktop.imaging.walk import files_under, is_zip, opened_zip, zip_members

_IMAGE_SUFFIXES = (".dcm", ".dicom", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".avif", ".bmp")


@dataclass(frozen=True)
class Entry:
    source: Source
    header: Header


@dataclass(frozen=True)
class Omission:
    source: Source
    reason: Message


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
    scan = _Scan(encoding, frozenset(paths), progress, is_cancelled)
    with suppress(_CancelledError):
        scan.run(paths)
    images, raw_twins = without_raw_twins(scan.images)
    refused, passed_over = scan.refused, scan.passed_over + raw_twins
    if not (images or refused or is_cancelled()):
        reasons = {str(omission.source): omission.reason for omission in passed_over}
        nothing = msg("No radiograph was found here. Choose a folder, disc or zip file that holds one.")
        refused = [Omission(Source(path), reasons.get(str(path), nothing)) for path in paths]
        passed_over = [omission for omission in passed_over if not scan.is_named(omission.source)]
    return Listing(tuple(sorted(images, key=_patient_and_study)), tuple(refused), tuple(passed_over), is_cancelled())


class _CancelledError(Exception):
    pass


class _Scan:
    def __init__(
        self,
        encoding: str,
        named: frozenset[Path],
        progress: Callable[[int, int], object],
        is_cancelled: Callable[[], bool],
    ) -> None:
        self.images: list[Entry] = []
        self.refused: list[Omission] = []
        self.passed_over: list[Omission] = []
        self._encoding, self._named, self._progress, self._is_cancelled = encoding, named, progress, is_cancelled
        self._done = self._total = 0
        self._copies = Copies(lambda source, count: source.read_bytes(count, self._open_zip_of(source)))
        self._discs: set[PurePath] = set()
        self._zip: tuple[Path, ZipFile] | None = None

    def is_named(self, source: Source) -> bool:
        return not source.member and source.path in self._named

    def run(self, paths: list[Path]) -> None:
        files: dict[Path, None] = {}
        for path in paths:
            try:
                for file in files_under(path):
                    files[file] = None
                    self._total = len(files)
                    self._step(0)
            except RefusedError as error:
                self.refused.append(Omission(Source(path), error.message))
        self._discs = {file.parent for file in files if is_disc_index(file)}
        for file in files:
            if is_zip(file.name):
                self._add_zip(file)
            else:
                self._add(Source(file))
            self._step()

    def _step(self, count: int = 1) -> None:
        self._done += count
        self._progress(self._done, self._total)
        if self._is_cancelled():
            raise _CancelledError

    def _add_zip(self, path: Path) -> None:
        try:
            with opened_zip(path) as archive:
                self._zip = (path, archive)
                members = zip_members(path, archive, self._encoding)
                self._total += len(members)
                places = (PurePath(str(source)) for source, _ in members)
                self._discs.update(place.parent for place in places if is_disc_index(place))
                for source, size in members:
                    self._add(source, size)
                    self._step()
        except RefusedError as error:
            self.refused.append(Omission(Source(path), error.message))
        finally:
            self._zip = None

    def _add(self, source: Source, size: int | None = None) -> None:
        try:
            if is_zip(source.member):
                raise RefusedError(msg("This zip file lies inside another. Unpack the outer one first."))
            header = read_header(source, self._encoding, self._open_zip_of(source))
            check_modality(header.study)
            if not (header.is_dicom or self.is_named(source)) and self._is_in_disc_subfolder(source):
                raise NothingToScoreError(
                    msg("This picture belongs to a disc's viewer. The disc's DICOM files are read.")
                )
            with refusing_unreadable():
                size = source.path.stat().st_size if size is None else size
            if self._copies.has_seen(source, size):
                self.passed_over.append(Omission(source, msg("This is an exact copy of another file.")))
            else:
                self.images.append(Entry(source, header))
        except RefusedError as error:
            is_meant_as_image = self.is_named(source) or source.name.lower().endswith(_IMAGE_SUFFIXES)
            is_clutter = isinstance(error, UnknownFormatError) and not is_meant_as_image
            is_harmless = is_clutter or isinstance(error, NothingToScoreError)
            (self.passed_over if is_harmless else self.refused).append(Omission(source, error.message))

    def _is_in_disc_subfolder(self, source: Source) -> bool:
        """Where viewers keep their icons, and their small copies of the images."""
        return not self._discs.isdisjoint(PurePath(str(source)).parents[1:])

    def _open_zip_of(self, source: Source) -> ZipFile | None:
        return self._zip[1] if self._zip and self._zip[0] == source.path else None


def without_raw_twins(images: list[Entry]) -> tuple[list[Entry], list[Omission]]:
    """A FOR PROCESSING image gives way to one that names it as its source, or else to the same view in its study."""
    raw_uids = {entry.header.study.instance_uid for entry in images if entry.header.is_for_processing}
    twins: defaultdict[tuple[str, str], set[object]] = defaultdict(set)
    for header in (entry.header for entry in images):
        if header.study.study_uid and not (header.is_for_processing or header.is_capture):
            named = raw_uids.intersection(header.source_uids)
            twins[header.patient.id, header.study.study_uid].update(named or [_view(header)])

    def has_twin(header: Header) -> bool:
        known = twins[header.patient.id, header.study.study_uid]
        return header.is_for_processing and (header.study.instance_uid in known or _view(header) in known)

    reason = msg("The study also holds this image FOR PRESENTATION, which is read instead.")
    kept = [entry for entry in images if not has_twin(entry.header)]
    return kept, [Omission(entry.source, reason) for entry in images if has_twin(entry.header)]


def _view(header: Header) -> tuple[str, ...]:
    return (header.study.modality, header.study.laterality, *header.view)


def _patient_and_study(entry: Entry) -> tuple[str, str, str, date, str]:
    patient, study = entry.header.patient, entry.header.study
    return patient.name.casefold(), patient.issuer, patient.id, study.exposure_date or date.min, study.study_uid
