"""A file to its radiograph, or to its header alone."""

from contextlib import suppress
from zipfile import ZipFile

from pydicom import Dataset

from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.messages import msg
from di_desktop.domain.radiograph import Radiograph
from di_desktop.imaging.dicom.file import parse_dicom
from di_desktop.imaging.dicom.header import dicom_header
from di_desktop.imaging.dicom.radiograph import dicom_radiograph
from di_desktop.imaging.errors import refusing_damage
from di_desktop.imaging.formats import DICOM, format_of
from di_desktop.imaging.header import Header
from di_desktop.imaging.pictures import read_picture
from di_desktop.imaging.source import Source

_HEADER_SIZES = (36_000, 1 << 21)
"""Nearly every header ends within the first, and one with overlays or private blocks within the second."""


def read_radiograph(source: Source, encoding: str = "") -> Radiograph:
    """`encoding` is the site's, for text that no declared set fits. Raises RefusedError or SeveralFramesError."""
    content = source.read_bytes()
    kind = format_of(content, source.name)
    with refusing_damage():
        if kind == DICOM:
            return dicom_radiograph(parse_dicom(content, encoding), source.frame)
        return read_picture(content, kind, source.frame)


def read_header(source: Source, encoding: str = "", opened_zip: ZipFile | None = None) -> Header:
    """Patient and study, from as little of the file as holds them. Raises RefusedError."""
    for size in _HEADER_SIZES:
        start = source.read_bytes(size, opened_zip)
        if format_of(start, source.name) != DICOM:
            return Header()
        file = None
        with suppress(RefusedError), refusing_damage():
            file = parse_dicom(start, encoding, is_whole=False)
        if file and file.pixel_data:
            break
    else:
        file = None
    with refusing_damage():
        return dicom_header(file or parse_dicom(source.read_bytes(None, opened_zip), encoding))


def read_dataset(source: Source, encoding: str = "") -> Dataset | None:
    """The whole header, for exports that copy from it; None for a picture."""
    content = source.read_bytes()
    with refusing_damage():
        return parse_dicom(content, encoding).tags.as_dataset() if format_of(content, source.name) == DICOM else None


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding or "ascii")
    except (LookupError, ValueError) as error:
        raise ProductError(
            msg("The encoding “{name}” is not known. Give one such as GBK or UTF-8 in the settings.", name=encoding)
        ) from error
