"""The values of a DICOM header, read leniently: one that is absent, empty or malformed is simply unknown."""

import math
import re
import struct
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.charset import default_encoding
from pydicom.datadict import dictionary_VR, keyword_dict
from pydicom.dataelem import DataElement, RawDataElement
from pydicom.values import convert_SQ

from di_desktop.imaging.dicom.character_sets import declared_encodings, decoded, fits, is_plain

Element = DataElement | RawDataElement

_MAXIMUM_TEXT_BYTES = 1024
_MAXIMUM_SEQUENCE_BYTES = 4_000_000
_MAXIMUM_ITEMS = 16
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Tags:
    def __init__(
        self,
        elements: Iterable[Element],
        is_little_endian: bool = True,
        site_encoding: str = "",
        inherited: Iterable[str] = (),
    ) -> None:
        """`inherited` are the declared encodings of the data set that holds this item."""
        self._elements = {int(element.tag): element for element in elements}
        self.byte_order = "<" if is_little_endian else ">"
        self._site_encoding, self._inherited = site_encoding, list(inherited)

    def raw(self, keyword: str | int) -> bytes:
        """Overlays' elements have no keyword of their own, and go by their tag."""
        element = self._elements.get(keyword_dict[keyword] if isinstance(keyword, str) else keyword)
        return element.value if element is not None and isinstance(element.value, bytes) else b""

    def code(self, keyword: str) -> str:
        """An ASCII value, such as a code string or a UID, in capitals."""
        return _CONTROLS.sub("", self.raw(keyword)[:_MAXIMUM_TEXT_BYTES].decode("ascii", "ignore")).strip().upper()

    def text(self, keyword: str) -> str:
        value = self._text_bytes(keyword)
        text = value.decode() if is_plain(value) else decoded(value, self._encodings_of(keyword), _is_name(keyword))
        return _CONTROLS.sub("", text).strip()

    def is_legible(self, keyword: str) -> bool:
        """False where `text` may be garbled: no character set is known, or the bytes do not fit it."""
        if is_plain(self.raw(keyword)):
            return True
        encodings = self._encodings_of(keyword)
        return bool(encodings) and fits(self._text_bytes(keyword), encodings, _is_name(keyword))

    @cached_property
    def declared_encodings(self) -> list[str]:
        return declared_encodings(self.code("SpecificCharacterSet")) or self._inherited

    def _encodings_of(self, keyword: str) -> list[str]:
        """The site's encoding stands in for the declared one only where the value fits it, and does not fit that."""
        declared, site = self.declared_encodings, [self._site_encoding] if self._site_encoding else []
        if not (declared and site):
            return declared or site
        value, is_name = self._text_bytes(keyword), _is_name(keyword)
        return site if not fits(value, declared, is_name) and fits(value, site, is_name) else declared

    def _text_bytes(self, keyword: str) -> bytes:
        return self.raw(keyword)[:_MAXIMUM_TEXT_BYTES].rstrip(b"\0 ")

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
        value = self.raw(keyword)
        return struct.unpack_from(f"{self.byte_order}H", value)[0] if len(value) > 1 else None

    def as_dataset(self) -> Dataset:
        """Its character set is the one in which the name is read, or the default one where the name may be garbled."""
        is_known = self.is_legible("PatientName")
        dataset = Dataset({element.tag: element for element in self._elements.values()})
        _set_encoding(dataset, self.byte_order == "<", (is_known and self._encodings_of("PatientName")) or [])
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
            items = list(sequence or ())[:_MAXIMUM_ITEMS]
            return [
                Tags(item.values(), is_little_endian, self._site_encoding, self.declared_encodings) for item in items
            ]
        return []


def _is_name(keyword: str) -> bool:
    return dictionary_VR(keyword) == "PN"


def _set_encoding(dataset: Dataset, is_little_endian: bool, encodings: list[str]) -> None:
    """Items of undefined length are parsed at once, so they do not get it from their data set later."""
    dataset.set_original_encoding(False, is_little_endian, encodings or default_encoding)
    for element in dataset.values():
        if isinstance(element, DataElement) and element.VR == "SQ":
            for item in element.value:
                if "SpecificCharacterSet" not in item:
                    _set_encoding(item, is_little_endian, encodings)
