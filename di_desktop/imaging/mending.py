"""Reading a header in which one element's length is wrong.

Nothing is guessed: the rest is taken up only where elements in rising order lead exactly to the image's pixel data.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from itertools import pairwise
from typing import NamedTuple, cast

from pydicom.datadict import dictionary_has_tag, keyword_dict
from pydicom.dataelem import RawDataElement
from pydicom.filereader import data_element_generator
from pydicom.valuerep import EXPLICIT_VR_LENGTH_32, STANDARD_VR

from di_desktop.imaging.tags import Element

UNDEFINED_LENGTH = 0xFFFFFFFF
_PIXEL_DATA = keyword_dict["PixelData"]
_ITEM, _ITEM_END, _SEQUENCE_END = 0xFFFEE000, 0xFFFEE00D, 0xFFFEE0DD
_HEAD_SIZES = {vr.encode(): 12 if vr in EXPLICIT_VR_LENGTH_32 else 8 for vr in STANDARD_VR}
_MAXIMUM_STEPS = 300_000
_SMALLEST_ELEMENT, _LONGEST_SEARCHED = 8, 1024
_VITAL = (
    *("SamplesPerPixel", "PhotometricInterpretation", "PlanarConfiguration", "NumberOfFrames", "Rows", "Columns"),
    *("BitsAllocated", "BitsStored", "PixelRepresentation", "RescaleSlope", "PresentationLUTShape"),
    "ModalityLUTSequence",
)
"""Without one of these, the pixels might be misread."""


class _Head(NamedTuple):
    tag: int
    start: int
    value_start: int
    length: int


class _GaveUpError(Exception):
    pass


def mended(content: bytes, start: int, is_implicit: bool, is_little_endian: bool) -> bytes | None:
    """The data set that begins at `start`, less its faulty element; None where that is in any doubt."""
    walker = _Walker(content, is_implicit, "<" if is_little_endian else ">")
    with suppress(_GaveUpError, RecursionError):
        if (run := walker.run(start)) and not walker.is_complete(run):
            return _without_fault(walker, run)
    return None


def with_swallowed(elements: list[Element], is_implicit: bool, is_little_endian: bool) -> Iterator[Element]:
    """`elements`, and those that a wrong length took in whole, which no parser notices."""
    walker = _Walker(b"", is_implicit, "<" if is_little_endian else ">")  # One, so that its limit holds for all.
    tags = [*(int(element.tag) for element in elements), _PIXEL_DATA]
    for element, (tag, next_tag) in zip(elements, pairwise(tags), strict=True):
        walker.content = value = (isinstance(element, RawDataElement) and element.value) or b""
        if (end := _start_of_swallowed(walker, tag, next_tag)) is None:
            yield element
        else:
            yield cast(RawDataElement, element)._replace(length=end, value=value[:end])
            yield from data_element_generator(BytesIO(value[end:]), is_implicit, is_little_endian)


@dataclass
class _Walker:
    content: bytes
    is_implicit: bool
    order: str
    steps: int = 0

    def head(self, position: int) -> _Head | None:
        self.steps += 1
        if self.steps > _MAXIMUM_STEPS:
            raise _GaveUpError
        with suppress(struct.error, KeyError):
            group, number, vr, length = struct.unpack_from(f"{self.order}HH2sH", self.content, position)
            tag = group << 16 | number
            size = 8
            if self.is_implicit or tag in (_ITEM, _ITEM_END, _SEQUENCE_END) or (size := _HEAD_SIZES[vr]) == 12:
                (length,) = struct.unpack_from(f"{self.order}L", self.content, position + size - 4)
            return _Head(tag, position, position + size, length)
        return None

    def end(self, head: _Head) -> int | None:
        if head.length != UNDEFINED_LENGTH:
            return head.value_start + head.length
        position: int | None = head.value_start
        while position and (inner := self.head(position)):
            if inner.tag == (_ITEM_END if head.tag == _ITEM else _SEQUENCE_END):
                return inner.value_start
            position = self.end(inner)
        return None

    def run(self, position: int | None, above: int = 0) -> list[_Head]:
        """The elements from here on, for as long as their tags rise."""
        run = []
        while position is not None and (head := self.head(position)) and above < head.tag <= _PIXEL_DATA:
            run.append(head)
            position, above = None if head.tag == _PIXEL_DATA else self.end(head), head.tag
        return run

    def is_complete(self, run: list[_Head]) -> bool:
        """An icon has pixel data too, but the file does not end with it."""
        if not run or run[-1].tag != _PIXEL_DATA or (end := self.end(run[-1])) is None:
            return False
        trailer = self.head(end)
        return end == len(self.content) or bool(trailer and _PIXEL_DATA < trailer.tag < _ITEM)


def _without_fault(walker: _Walker, run: list[_Head]) -> bytes | None:
    # After a wrong length, the bytes that come next may look like more elements, mostly of unheard-of groups.
    while len(run) > 1 and not dictionary_has_tag(run[-1].tag) and run[-1].tag >> 16 != run[-2].tag >> 16:
        run = run[:-1]
    content, suspects = walker.content, run[-2:]
    for position in range(suspects[0].value_start, len(content)):
        rest = walker.run(position, suspects[0].tag)
        if walker.is_complete(rest):
            last = suspects[-1]
            faulty = last if last.value_start <= position and last.tag < rest[0].tag else suspects[0]
            lost = content[faulty.start : position]
            vital = (tag for tag in map(keyword_dict.__getitem__, _VITAL) if faulty.tag <= tag < rest[0].tag)
            if any(struct.pack(f"{walker.order}HH", *divmod(tag, 1 << 16)) in lost for tag in vital):
                return None
            return content[run[0].start : faulty.start] + content[position:]
    return None


def _start_of_swallowed(walker: _Walker, tag: int, next_tag: int) -> int | None:
    """Where a value goes on as standard elements that fill it exactly, and belong between the two tags."""
    value, start = walker.content, 0
    is_amid_private = tag >> 16 & 1 and tag >> 16 == next_tag >> 16
    # Text has no zero but as padding, and an element's head has.
    if len(value) < _SMALLEST_ELEMENT or is_amid_private or value.find(0, 0, -1) < 0:
        return None
    with suppress(_GaveUpError, RecursionError):
        while (head := walker.head(start)) and head.tag == _ITEM:
            start = walker.end(head) or len(value)
        if len(value) - start > _LONGEST_SEARCHED:
            return None
        for position in range(start, len(value) - _SMALLEST_ELEMENT + 1):
            run = walker.run(position, tag)
            if run and run[-1].tag < next_tag and walker.end(run[-1]) == len(value) and dictionary_has_tag(run[0].tag):
                return position
    return None
