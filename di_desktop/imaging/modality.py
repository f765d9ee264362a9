"""Stored values to the greys that the networks see: the modality transform, with bone made bright."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.domain.plane import Pixels
from di_desktop.imaging.greys import luminance
from di_desktop.imaging.stored import Stored
from di_desktop.imaging.tags import Tags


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

    def apply(self, stored: Stored) -> Pixels:
        lowest, highest = stored.range
        if stored.values.itemsize > 2:
            raise RefusedError(msg("The file's lookup table cannot be applied. Export the image in plain greys."))
        table = self.entries.take(np.arange(lowest, highest + 1) - self.first, mode="clip")
        return np.roll(table, lowest)[stored.values]  # Negative values index from the end.


@dataclass(frozen=True, eq=False)
class Greys:
    pixels: Pixels
    pivot: float | None
    """Where bone was stored dark, `pixels` is this less the modality value."""
    can_be_negative: bool
    """Whether the modality value can."""


def modality_greys(tags: Tags, stored: Stored) -> Greys:
    is_inverted = _is_bone_dark(tags)
    if lut := _palette(tags, stored) or _modality_lut(tags, stored):
        pivot = float(lut.entries.min() + lut.entries.max()) if is_inverted else None
        return Greys((lut if pivot is None else Lut(lut.first, pivot - lut.entries)).apply(stored), pivot, False)
    slope, intercept = tags.number("RescaleSlope") or 1.0, tags.number("RescaleIntercept") or 0.0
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


def clear_non_finite(pixels: Pixels) -> None:
    is_number = np.abs(pixels) < 1e30
    if not is_number.all():
        pixels[~is_number] = pixels.min(where=is_number, initial=1e30)


def _is_bone_dark(tags: Tags) -> bool:
    """MONOCHROME1 and INVERSE say the same thing, so both together invert once."""
    return tags.code("PhotometricInterpretation") == "MONOCHROME1" or tags.code("PresentationLUTShape") == "INVERSE"


def _modality_lut(tags: Tags, stored: Stored) -> Lut | None:
    luts = (Lut.of(item, "LUTDescriptor", "LUTData", stored.is_signed) for item in tags.items("ModalityLUTSequence"))
    return next(filter(None, luts), None)


def _palette(tags: Tags, stored: Stored) -> Lut | None:
    if tags.code("PhotometricInterpretation") != "PALETTE COLOR":
        return None
    names = (f"{colour}PaletteColorLookupTable" for colour in ("Red", "Green", "Blue"))
    luts = [lut for name in names if (lut := Lut.of(tags, f"{name}Descriptor", f"{name}Data", stored.is_signed))]
    if len(luts) < 3:
        raise RefusedError(msg("The file's lookup table cannot be applied. Export the image in plain greys."))
    return Lut(luts[0].first, luminance(np.dstack([lut.entries for lut in luts]))[0])
