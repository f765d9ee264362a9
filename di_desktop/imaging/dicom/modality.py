"""Stored values to the greys that the networks see: the modality transform, with bone made bright."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.domain.plane import Pixels
from di_desktop.imaging.dicom.stored import Stored
from di_desktop.imaging.dicom.tags import Tags
from di_desktop.imaging.greys import clear_non_finite, luminance


@dataclass(frozen=True, eq=False)
class Lut:
    first: int
    """The input that the first entry stands for."""
    entries: NDArray[np.float32]

    @classmethod
    def of(cls, tags: Tags, descriptor: str, data: str, is_signed: bool) -> Self | None:
        """The declared depth of the entries is often wrong, so the data's length decides how they are packed."""
        description, entries = tags.words(descriptor), tags.words(data)
        if description.size != 3:
            return None
        count = int(description[0]) or 1 << 16
        if entries.size == (count + 1) // 2:
            entries = entries.astype("<u2").view(np.uint8)
        if entries.size < count or np.ptp(entries[:count]) == 0:
            return None
        return cls(int(description.view(np.int16)[1] if is_signed else description[1]), entries[:count].astype("f4"))


@dataclass(frozen=True, eq=False)
class Greys:
    pixels: Pixels
    pivot: float | None
    """Where bone was stored dark, `pixels` is this less the modality value."""
    can_be_negative: bool
    """Whether the modality value can."""


def modality_greys(tags: Tags, stored: Stored) -> Greys:
    is_inverted = _is_bone_dark(tags)
    if (table := _table(tags, stored)) is not None:
        pivot = float(table.min() + table.max()) if is_inverted else None
        table = np.roll(table if pivot is None else pivot - table, stored.range[0])
        return Greys(table[stored.values], pivot, False)  # Negative values index from the end.
    # pydicom would rescale in 64 bits, which takes several times the memory.
    slope, intercept = tags.number("RescaleSlope") or 1.0, tags.number("RescaleIntercept") or 0.0
    if abs(intercept) > 1e7 * abs(slope):  # It would leave one grey.
        slope, intercept = 1.0, 0.0
    ends = [end * slope + intercept for end in stored.range]
    pivot = sum(ends) if is_inverted else None
    if pivot is not None:
        slope, intercept = -slope, pivot - intercept
    pixels = stored.values.astype(np.float32) if slope == 1 else np.multiply(stored.values, slope, dtype=np.float32)
    if intercept:
        pixels += np.float32(intercept)
    if stored.values.dtype.kind == "f":
        clear_non_finite(pixels)
    return Greys(pixels, pivot, min(ends) < 0)


def _is_bone_dark(tags: Tags) -> bool:
    """MONOCHROME1 and INVERSE say the same thing, so both together invert once."""
    return tags.code("PhotometricInterpretation") == "MONOCHROME1" or tags.code("PresentationLUTShape") == "INVERSE"


def _table(tags: Tags, stored: Stored) -> Pixels | None:
    """The grey of every value that the stored bits can hold, where a palette or a Modality LUT gives it."""
    luts = (Lut.of(item, "LUTDescriptor", "LUTData", stored.is_signed) for item in tags.items("ModalityLUTSequence"))
    lut, has_palette = next(filter(None, luts), None), tags.code("PhotometricInterpretation") == "PALETTE COLOR"
    if not (lut or has_palette):
        return None
    refusal = RefusedError(msg("The file's lookup table cannot be applied. Export the image in plain greys."))
    if stored.values.itemsize > 2:
        raise refusal
    inputs = np.arange(stored.range[0], stored.range[1] + 1)
    if lut and not has_palette:
        return apply_modality_lut(inputs, _modality_module(lut)).astype(np.float32)
    try:
        return luminance(apply_color_lut(inputs, _palette_module(tags, stored))[None].astype(np.float32))[0]
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise refusal from error


def _modality_module(lut: Lut) -> Dataset:
    """pydicom trusts the declared depth of the entries, so it gets them as they were found."""
    item, module = Dataset(), Dataset()
    item.add_new("LUTDescriptor", "SS", [0, lut.first, 16])
    entries = np.pad(lut.entries, (0, (1 << 16) - lut.entries.size), "edge")
    item.add_new("LUTData", "OW", entries.astype("<u2").tobytes())
    module.ModalityLUTSequence = [item]
    module.set_original_encoding(False, True)
    return module


def _palette_module(tags: Tags, stored: Stored) -> Dataset:
    module = Dataset()
    count, first, bits = tags.words("RedPaletteColorLookupTableDescriptor").tolist()
    descriptor = [count, stored.value_of(first) if stored.is_signed else first, 8 if bits == 8 else 16]
    module.add_new("RedPaletteColorLookupTableDescriptor", "SS" if stored.is_signed else "US", descriptor)
    for colour, form in product(("Red", "Green", "Blue"), ("", "Segmented")):
        if (words := tags.words(keyword := f"{form}{colour}PaletteColorLookupTableData")).size:
            module.add_new(keyword, "OW", words.astype("<u2").tobytes())
    module.set_original_encoding(False, True)
    return module
