"""Splitting a DICOM file into its tags and its pixel data, whatever its transfer syntax claims."""

import re
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO

from pydicom.datadict import keyword_dict
from pydicom.dataelem import RawDataElement
from pydicom.filereader import data_element_generator
from pydicom.uid import UID, DeflatedExplicitVRLittleEndian

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.imaging.errors import CutShortError, DamagedError, NoLayoutError, refusing_damage
from di_desktop.imaging.limits import MAXIMUM_FILE_BYTES, MAXIMUM_HEADER_READS, check_file_size
from di_desktop.imaging.mending import UNDEFINED_LENGTH, mended, with_swallowed
from di_desktop.imaging.tags import Element, Tags

# Its remarks on bent headers quote their values, which may be a patient's.
warnings.filterwarnings("ignore", module=r"pydicom\.")

_PREAMBLE_END = 132
_FIRST_TAG = re.compile(rb"[\x02\x08]\x00[\x00-\x20]\x00|\x00\x08\x00[\x00-\x20]")
_PIXEL_TAGS = {keyword_dict[name] for name in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")}
_INFLATED_PIECE = 1 << 16


@dataclass(frozen=True)
class PixelData:
    rest: memoryview
    """From the start of the value to the end of the file."""
    length: int | None
    """None where it is encapsulated."""
    is_float: bool
    is_in_words: bool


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
            raise RefusedError(msg("The file's header is too long to be a radiograph's. Export the image again."))
        return super().read(size)


def has_preamble(content: bytes) -> bool:
    return content[_PREAMBLE_END - 4 : _PREAMBLE_END] == b"DICM"


def starts_with_tag(content: bytes) -> bool:
    return bool(_FIRST_TAG.match(content[:8].removeprefix(b"DICM")))


def parse_dicom(content: bytes, encoding: str = "", is_whole: bool = True) -> DicomFile:
    """Nothing after the pixel data is looked at. `content` may be only the file's start."""
    stream = _MeteredStream(content)
    stream.seek(_PREAMBLE_END if has_preamble(content) else 4 if content.startswith(b"DICM") else 0)
    is_implicit, _ = _layout(content, stream.tell())
    with _naming_the_fault(content, stream):
        meta = Tags(data_element_generator(stream, is_implicit, True, stop_when=lambda tag, *_: tag >> 16 != 2))
    start = stream.tell()
    if meta.code("TransferSyntaxUID") == DeflatedExplicitVRLittleEndian:
        content, start = _inflated(memoryview(content)[start:], MAXIMUM_FILE_BYTES + 1 if is_whole else len(content)), 0
    try:
        return DicomFile(meta, *_read_data_set(content, start, encoding))
    except RefusedError:
        if not (is_whole and (sound := mended(content, start, *_layout(content, start)))):
            raise
    return DicomFile(meta, *_read_data_set(sound, 0, encoding))


@contextmanager
def _naming_the_fault(content: bytes, stream: BytesIO) -> Iterator[None]:
    with refusing_damage():
        try:
            yield
        except (EOFError, OSError, struct.error) as error:
            raise (CutShortError if stream.tell() >= len(content) else DamagedError)() from error


def _layout(content: bytes, start: int) -> tuple[bool, bool]:
    """Whether the data set is implicit and little endian. Its first element is a surer guide than the declaration."""
    vr = content[start + 4 : start + 6]
    is_implicit = not (vr.isalpha() and vr.isupper())
    return is_implicit, is_implicit or content[start] >= content[start + 1]


def _inflated(packed: memoryview, at_most: int) -> bytes:
    inflater, inflated = zlib.decompressobj(-zlib.MAX_WBITS), BytesIO()
    for start in range(0, len(packed), _INFLATED_PIECE):
        inflated.write(inflater.decompress(packed[start : start + _INFLATED_PIECE], at_most - inflated.tell()))
        if inflater.eof or inflated.tell() >= at_most:
            break
    check_file_size(inflated.tell())
    return inflated.getvalue()


def _read_data_set(content: bytes, start: int, encoding: str) -> tuple[Tags, PixelData | None]:
    is_implicit, is_little_endian = _layout(content, start)
    stream = _MeteredStream(content)
    stream.seek(start)
    elements: list[Element] = []
    pixel_data = None

    def stop_at_pixels(tag: int, vr: str | None, length: int) -> bool:
        nonlocal pixel_data
        if tag in _PIXEL_TAGS:
            rest, is_float = memoryview(content)[stream.tell() :], tag != keyword_dict["PixelData"]
            pixel_data = PixelData(rest, None if length == UNDEFINED_LENGTH else length, is_float, vr == "OW")
        return tag in _PIXEL_TAGS

    def stop_at_character_set(tag: int, vr: str | None, length: int) -> bool:
        return tag == keyword_dict["SpecificCharacterSet"] or stop_at_pixels(tag, vr, length)

    with _naming_the_fault(content, stream):
        elements += data_element_generator(stream, is_implicit, is_little_endian, stop_at_character_set)
        if pixel_data is None:
            # pydicom raises on some malformed character sets, once it has stepped over the element.
            with suppress(StopIteration, LookupError, ValueError):
                elements.append(next(data_element_generator(stream, is_implicit, is_little_endian)))
            elements += data_element_generator(stream, is_implicit, is_little_endian, stop_at_pixels)
    if pixel_data is None and not (elements and _ends_at(elements[-1], len(content))):
        raise CutShortError
    elements = list(with_swallowed(elements, is_implicit, is_little_endian))
    # A wrong length can also lead to pixel data by chance: past the image's description, or into an icon.
    if pixel_data and sum(element.tag == keyword_dict["Rows"] for element in elements) != 1:
        raise NoLayoutError
    return Tags(elements, is_little_endian, encoding), pixel_data


def _ends_at(element: Element, end: int) -> bool:
    """The parser itself notices a missing end only where the length is undefined."""
    if not isinstance(element, RawDataElement) or element.length == UNDEFINED_LENGTH:
        return True
    return element.value_tell + element.length == end
