"""Sorting files into images, refusals and clutter, by their headers alone."""

from collections.abc import Callable
from pathlib import Path, PurePath
from zipfile import ZipFile

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.imaging.discovery.copies import Copies
from di_desktop.imaging.discovery.disc_index import is_disc_index
from di_desktop.imaging.discovery.entries import Entry, Omission
from di_desktop.imaging.discovery.walk import files_under, is_zip, opened_zip, zip_members
from di_desktop.imaging.errors import NothingToScoreError, UnknownFormatError, UnreadPictureError
from di_desktop.imaging.formats import IMAGE_SUFFIXES
from di_desktop.imaging.header import check_modality
from di_desktop.imaging.reader import read_header
from di_desktop.imaging.source import Source, refusing_unreadable


class CancelledError(Exception):
    pass


class Scan:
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
            raise CancelledError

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
            if not header.is_dicom and self._belongs_to_viewer(source):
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
            is_meant_as_image = self.is_named(source) or source.name.lower().endswith(IMAGE_SUFFIXES)
            is_clutter = isinstance(error, UnknownFormatError) and not is_meant_as_image
            is_clutter |= isinstance(error, UnreadPictureError) and (
                self._belongs_to_viewer(source) or self._is_disc_icon(source)
            )
            is_harmless = is_clutter or isinstance(error, NothingToScoreError)
            (self.passed_over if is_harmless else self.refused).append(Omission(source, error.message))

    def _belongs_to_viewer(self, source: Source) -> bool:
        """A disc's viewer keeps its icons, and its small copies of the images, in the disc's subfolders."""
        return not (self.is_named(source) or self._discs.isdisjoint(PurePath(str(source)).parents[1:]))

    def _is_disc_icon(self, source: Source) -> bool:
        place = PurePath(str(source))
        return place.suffix.lower() == ".ico" and place.parent in self._discs and not self.is_named(source)

    def _open_zip_of(self, source: Source) -> ZipFile | None:
        return self._zip[1] if self._zip and self._zip[0] == source.path else None
