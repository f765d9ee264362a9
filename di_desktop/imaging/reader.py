"""A file to its radiograph, or to its header alone."""

from contextlib import suppress
from zipfile import ZipFile

from pydicom import Dataset

from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.messages import msg
from di_desktop.domain.radiograph import Radiograph
from di_desktop.imaging.dicom_file import DicomFile, has_preamble, parse_dicom, starts_with_tag
from di_desktop.imaging.errors import UnknownFormatError, refusing_damage
from di_desktop.imaging.header import Header, check_modality, dicom_header
from di_desktop.imaging.masks import darken_hidden
from di_desktop.imaging.modality import modality_greys
from di_desktop.imaging.pictures import picture_format, read_picture
from di_desktop.imaging.source import Source
from di_desktop.imaging.spacing import pixel_shape
from di_desktop.imaging.stored import read_stored
from di_desktop.imaging.windows import display_windows, stored_windows

_DICOM = "DICOM"
_HEADER_SIZES = (1 << 15, 1 << 21)
"""Nearly every header ends within the first, and one with overlays or private blocks within the second."""


def read_radiograph(source: Source, encoding: str = "") -> Radiograph:
    """`encoding` is that of files that declare none. Raises RefusedError or SeveralFramesError."""
    content = source.read_bytes()
    kind = _format(content)
    with refusing_damage():
        if kind == _DICOM:
            return _dicom_radiograph(parse_dicom(content, encoding), source.frame)
        return read_picture(content, kind, source.frame)


def read_header(source: Source, encoding: str = "", opened_zip: ZipFile | None = None) -> Header:
    """Patient and study, from as little of the file as holds them. Raises RefusedError."""
    for size in _HEADER_SIZES:
        start = source.read_bytes(size, opened_zip)
        if _format(start) != _DICOM:
            return Header()
        file = None
        with suppress(RefusedError), refusing_damage():
            file = parse_dicom(start, encoding, is_whole=False)
        if file and file.pixel_data:
            return dicom_header(file)
    with refusing_damage():
        return dicom_header(parse_dicom(source.read_bytes(None, opened_zip), encoding))


def read_dataset(source: Source, encoding: str = "") -> Dataset | None:
    """The whole header, for exports that copy from it; None for a picture."""
    content = source.read_bytes()
    with refusing_damage():
        return parse_dicom(content, encoding).tags.as_dataset() if _format(content) == _DICOM else None


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding or "ascii")
    except (LookupError, ValueError) as error:
        raise ProductError(
            msg("The encoding “{name}” is not known. Give one such as GBK or UTF-8 in the settings.", name=encoding)
        ) from error


def _format(content: bytes) -> str:
    if has_preamble(content):  # A preamble may itself be a TIFF header.
        return _DICOM
    if kind := picture_format(content):
        return kind
    if starts_with_tag(content):
        return _DICOM
    if not content:
        raise UnknownFormatError(msg("The file is empty. Copy or export it again."))
    raise UnknownFormatError(msg("This is not a DICOM, PNG, JPEG or TIFF image. Open the radiograph itself."))


def _dicom_radiograph(file: DicomFile, frame: int | None) -> Radiograph:
    header, tags = dicom_header(file), file.tags
    check_modality(header.study)
    assert file.pixel_data  # Or it would have no header.
    stored = read_stored(file, file.pixel_data, frame)
    greys = modality_greys(tags, stored)
    pixel_aspect, pixel_width_mm = pixel_shape(tags)
    darken_hidden(greys.pixels, tags, stored, pixel_aspect)
    return Radiograph(
        greys.pixels,
        pixel_aspect,
        pixel_width_mm,
        header.patient,
        header.study,
        display_windows(greys.pixels, stored_windows(tags, greys)),
        stored.is_lossy,
        header.warnings,
    )
