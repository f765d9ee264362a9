"""The values of a DICOM header, read leniently: one that is absent, empty or malformed is simply unknown."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.charset import decode_bytes, default_encoding, python_encoding
from pydicom.datadict import dictionary_VR, keyword_dict
from pydicom.dataelem import DataElement, RawDataElement
from pydicom.valuerep import PN_DELIMS, TEXT_VR_DELIMS
from pydicom.values import convert_SQ

Element = DataElement | RawDataElement

_MAXIMUM_TEXT_BYTES = 1024
_MAXIMUM_SEQUENCE_BYTES = 4_000_000
_MAXIMUM_ITEMS = 16
_CONTROLS = re.compile(r"\x1b\$\)A|[\x00-\x1f\x7f-\x9f]")
"""pydicom leaves the escape of ISO 2022 IR 58 in the text."""


def _bare(term: str) -> str:
    return re.sub("[^A-Z0-9]", "", term.upper())


_CODECS = {_bare(term): codec for term, codec in python_encoding.items()} | {"UTF8": "utf-8", "GB2312": "gb18030"}


class Tags:
    def __init__(self, elements: Iterable[Element], is_little_endian: bool = True, site_encoding: str = "") -> None:
        self._elements = {int(element.tag): element for element in elements}
        self.byte_order = "<" if is_little_endian else ">"
        self._site_encoding = site_encoding

    def raw(self, keyword: str | int) -> bytes:
        """Overlays' elements have no keyword of their own, and go by their tag."""
        element = self._elements.get(keyword_dict[keyword] if isinstance(keyword, str) else keyword)
        return element.value if element is not None and isinstance(element.value, bytes) else b""

    def code(self, keyword: str) -> str:
        """An ASCII value, such as a code string or a UID, in capitals."""
        return _CONTROLS.sub("", self.raw(keyword)[:_MAXIMUM_TEXT_BYTES].decode("ascii", "ignore")).strip().upper()

    def text(self, keyword: str) -> str:
        value = self.raw(keyword)[:_MAXIMUM_TEXT_BYTES].rstrip(b"\0 ")
        delimiters = PN_DELIMS | {ord("=")} if dictionary_VR(keyword) == "PN" else TEXT_VR_DELIMS
        encodings = self.encodings or [default_encoding]
        if encodings[0] == default_encoding and b"\x1b" not in value:  # Some writers leave out ISO 2022's escapes.
            encodings = encodings[-1:]
        try:
            text = decode_bytes(value, encodings, delimiters)
        except (LookupError, ValueError):
            text = value.decode(default_encoding)
        return _CONTROLS.sub("", text).strip()

    @cached_property
    def encodings(self) -> list[str]:
        """The declared character sets or else the site's; empty where neither is known."""
        terms = self.code("SpecificCharacterSet").split("\\")
        declared = [_CODECS.get(_bare(term), default_encoding) for term in terms]
        if set(declared) != {default_encoding}:
            return declared
        return [self._site_encoding] if self._site_encoding else []

    def numbers(self, keyword: str) -> list[float]:
        """Of a decimal or integer string; none if any is malformed."""
        with suppress(ValueError):
            values = [float(part.replace(",", ".")) for part in self.code(keyword).split("\\")]
            if all(math.isfinite(value) and abs(value) < 1e12 for value in values):
                return values
        return []

    def number(self, keyword: str) -> float | None:
        return next(iter(self.numbers(keyword)), None)

    def words(self, keyword: str | int) -> NDArray[np.uint16]:
        value = self.raw(keyword)
        return np.frombuffer(value, f"{self.byte_order}u2", len(value) // 2).astype(np.uint16)

    def word(self, keyword: str | int) -> int | None:
        words = self.words(keyword)
        return int(words[0]) if words.size else None

    def as_dataset(self) -> Dataset:
        """A malformed character set would make pydicom raise on every value, so it gets ours instead."""
        dataset = Dataset({element.tag: element for element in self._elements.values()})
        dataset.set_original_encoding(False, self.byte_order == "<", self.encodings or default_encoding)
        return dataset

    def items(self, keyword: str) -> list["Tags"]:
        element, is_little_endian = self._elements.get(keyword_dict[keyword]), self.byte_order == "<"
        if element is None:
            return []
        with suppress(Exception):
            sequence: Any = element.value
            if isinstance(element, RawDataElement):
                value = self.raw(keyword)[:_MAXIMUM_SEQUENCE_BYTES]
                sequence = convert_SQ(value, element.is_implicit_VR or element.VR == "UN", is_little_endian)
            encoding = next(iter(self.encodings), "")
            return [Tags(item.values(), is_little_endian, encoding) for item in list(sequence or ())[:_MAXIMUM_ITEMS]]
        return []
