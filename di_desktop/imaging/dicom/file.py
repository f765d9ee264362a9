"""Parsing a DICOM file as far as its pixel data.

This calls pydicom's `read_dataset`, as `dcmread` does. `dcmread` itself inflates a file without bound, trusts a wrongly
declared byte order, and raises on a malformed character set.
"""

import re
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO

from pydicom.datadict import keyword_dict
from pydicom.dataelem import RawDataElement
from pydicom.filereader import read_dataset
from pydicom.tag import BaseTag
from pydicom.uid import UID, DeflatedExplicitVRLittleEndian

from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.messages import msg
from di_desktop.imaging.dicom.tags import Element, Tags
from di_desktop.imaging.errors import CorruptHeaderError, CutShortError, NoLayoutError
from di_desktop.imaging.limits import MAXIMUM_FILE_BYTES, MAXIMUM_HEADER_READS, check_file_size

# Its remarks on malformed headers quote their values, which may be a patient's.
warnings.filterwarnings("ignore", module=r"pydicom\.")

_PREAMBLE_END = 132
_UNDEFINED_LENGTH = 0xFFFFFFFF
_INFLATED_PIECE = 1 << 16
_FIRST_TAG = re.compile(rb"[\x02\x08]\x00[\x00-\x20]\x00|\x00\x08\x00[\x00-\x20]")
_PIXEL_DATA_TAG = re.compile(rb"\xe0\x7f\x10\x00|\x7f\xe0\x00\x10")
_CHARACTER_SET, _ROWS, _PIXEL_DATA = (keyword_dict[name] for name in ("SpecificCharacterSet", "Rows", "PixelData"))
_PIXEL_TAGS = {_PIXEL_DATA, keyword_dict["FloatPixelData"], keyword_dict["DoubleFloatPixelData"]}
_VITAL_TAGS = {
    keyword_dict[name]
    for name in (
        *(
            "PatientName",
            "PatientID",
            "PatientBirthDate",
            "PatientSex",
            "PhotometricInterpretation",
            "PlanarConfiguration",
        ),
        *("NumberOfFrames", "BitsStored", "PixelRepresentation", "RescaleSlope", "ModalityLUTSequence"),
    )
}
"""If one of these were lost unnoticed, the patient or the pixels might be misread."""


@dataclass(frozen=True)
class PixelData:
    content: bytes
    """The whole file, so that the pixels need not be copied."""
    start: int
    length: int | None
    """As the element declares it; None where it is undefined."""
    vr: str | None
    is_float: bool


@dataclass(frozen=True)
class DicomFile:
    meta: Tags
    tags: Tags
    pixel_data: PixelData | None

    @property
    def syntax(self) -> UID:
        return UID(self.meta.code("TransferSyntaxUID"))

    @property
    def sop_class(self) -> UID:
        return UID(self.tags.code("SOPClassUID") or self.meta.code("MediaStorageSOPClassUID"))


class _MeteredStream(BytesIO):
    """Stops the parser in a header of millions of tiny elements, however deep they are nested."""

    reads = 0

    def read(self, size: int | None = -1, /) -> bytes:
        self.reads += 1
        if self.reads > MAXIMUM_HEADER_READS:
            raise _header_too_long()
        return super().read(size)


def has_preamble(content: bytes) -> bool:
    return content[_PREAMBLE_END - 4 : _PREAMBLE_END] == b"DICM"


def starts_with_tag(content: bytes) -> bool:
    return bool(_FIRST_TAG.match(content[:8].removeprefix(b"DICM")))


def parse_dicom(content: bytes, encoding: str = "", is_whole: bool = True) -> DicomFile:
    """Nothing after the pixel data is looked at. `content` may be only the file's start."""
    stream = _MeteredStream(content)
    stream.seek(_PREAMBLE_END if has_preamble(content) else 4 if content.startswith(b"DICM") else 0)
    with _naming_the_fault(content, stream):
        meta = Tags(read_dataset(stream, False, True, stop_when=lambda tag, *_: tag >> 16 != 2).values())
    if meta.code("TransferSyntaxUID") == DeflatedExplicitVRLittleEndian:
        content = _inflated(memoryview(content)[stream.tell() :], MAXIMUM_FILE_BYTES + 1 if is_whole else len(content))
        stream = _MeteredStream(content)
    with _naming_the_fault(content, stream):
        return DicomFile(meta, *_read_data_set(content, stream, encoding))


def _read_data_set(content: bytes, stream: BytesIO, encoding: str) -> tuple[Tags, PixelData | None]:
    # The first element is a surer guide to the encoding than the declared syntax is.
    low, high, vr = struct.unpack_from("BB2x2s", content, stream.tell())
    is_implicit = not (vr.isalpha() and vr.isupper())
    is_little_endian = is_implicit or low >= high
    heads: list[tuple[int, str | None, int, int]] = []

    def stop(tag: BaseTag, vr: str | None, length: int) -> bool:
        heads.append((number := int(tag), vr, length, stream.tell()))
        return number in _PIXEL_TAGS or number == _CHARACTER_SET

    elements: list[Element] = [*read_dataset(stream, is_implicit, is_little_endian, stop_when=stop).values()]
    while heads[-1][0] == _CHARACTER_SET:  # It is taken as it stands, unseen by pydicom.
        tag, vr, length, start = heads[-1]
        stream.seek(start)
        value = stream.read(length)
        elements.append(RawDataElement(BaseTag(tag), vr, length, value, start, is_implicit, is_little_endian))
        heads.append((0, vr, length, start))  # In case nothing follows it.
        elements += read_dataset(stream, is_implicit, is_little_endian, stop_when=stop).values()
    tag, vr, length, start = heads[-1]
    tags, pixel_data = Tags(elements, is_little_endian, encoding), None
    if tag in _PIXEL_TAGS:
        pixel_data = PixelData(content, start, None if length == _UNDEFINED_LENGTH else length, vr, tag != _PIXEL_DATA)
        _check_structure([head[0] for head in heads], tags)
    elif (stream.tell() if length == _UNDEFINED_LENGTH else start + length) != len(content):
        raise _unfinished(content)
    return tags, pixel_data


def _check_structure(tags: list[int], found: Tags) -> None:
    """Refuses a header in which a wrong length led the parser into an icon, or past whole elements."""
    if (count := tags.count(_ROWS)) != 1:
        raise CorruptHeaderError if count else NoLayoutError
    for missing in _VITAL_TAGS.difference(tags):
        before = max((tag for tag in tags if tag < missing), default=0)
        value = None if before >> 16 & 1 else found.raw(before)  # A private block may hold a copy of any element.
        packed = struct.pack(f"{found.byte_order}HH", *divmod(missing, 1 << 16))
        if value and packed in value:
            raise CorruptHeaderError


@contextmanager
def _naming_the_fault(content: bytes, stream: _MeteredStream) -> Iterator[None]:
    """pydicom answers bad bytes with errors of almost any type, and wraps ours in its own."""
    try:
        yield
    except (ProductError, MemoryError):
        raise
    except Exception as error:
        if stream.reads > MAXIMUM_HEADER_READS:
            raise _header_too_long() from error
        is_at_end = stream.tell() + 8 > len(content)
        raise (_unfinished(content) if is_at_end else CorruptHeaderError()) from error


def _unfinished(content: bytes) -> RefusedError:
    """A wrong length runs past the file's end just as a stopped copy does, but leaves the pixel data in the file."""
    return CorruptHeaderError() if _PIXEL_DATA_TAG.search(content) else CutShortError()


def _header_too_long() -> RefusedError:
    return RefusedError(msg("The file's header is too long to be a radiograph's. Export the image again."))


def _inflated(packed: memoryview, at_most: int) -> bytes:
    inflater, inflated = zlib.decompressobj(-zlib.MAX_WBITS), BytesIO()
    for start in range(0, len(packed), _INFLATED_PIECE):
        inflated.write(inflater.decompress(packed[start : start + _INFLATED_PIECE], at_most - inflated.tell()))
        if inflater.eof or inflated.tell() >= at_most:
            break
    check_file_size(inflated.tell())
    return inflated.getvalue()
