"""One frame of a DICOM file as the numbers that were stored: one value a pixel, without the spare bits."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import uid

from di_desktop.domain.messages import msg
from di_desktop.imaging.dicom.decoding import decode_frame
from di_desktop.imaging.dicom.file import DicomFile, PixelData
from di_desktop.imaging.dicom.layout import Layout
from di_desktop.imaging.dicom.tags import Tags
from di_desktop.imaging.errors import ContradictionError
from di_desktop.imaging.greys import luminance

_POSSIBLY_LOSSY = (uid.JPEG2000, uid.HTJ2K)
"""A reversible stream that was cut down to a size looks like a lossless one."""
_SAMPLED_ROWS = 128
_CHECKED_ROWS = 8
_LEAST_NOISE = 0.15


@dataclass(frozen=True, eq=False)
class Stored:
    values: NDArray[Any]
    bits: int
    is_signed: bool
    is_lossy: bool

    @property
    def range(self) -> tuple[int, int]:
        """What its bits can hold."""
        lowest = -(1 << self.bits - 1) if self.is_signed else 0
        return lowest, lowest + (1 << self.bits) - 1

    def value_of(self, word: int) -> int:
        """A tag that is written as US or SS, as the pixel value that it stands for."""
        lowest, _ = self.range
        return (word - lowest) % (1 << self.bits) + lowest


def read_stored(file: DicomFile, pixel_data: PixelData, frame: int | None) -> Stored:
    tags, layout = file.tags, Layout.of(file.tags)
    decoded = decode_frame(file, pixel_data, layout, frame)
    values, is_lossy = decoded.values, _was_compressed_lossily(tags)
    bits = min(tags.word("BitsStored") or layout.bits_allocated, layout.bits_allocated)
    shift = (tags.word("HighBit") or 0) + 1 - bits
    if stream := decoded.stream:
        is_lossy_stream = stream.is_lossy or (
            file.syntax in _POSSIBLY_LOSSY and tags.number("LossyImageCompression") != 0
        )
        is_lossy, shift = is_lossy or is_lossy_stream, 0
        # Lossy values overshoot BitsStored, and masking would turn the brightest black.
        bits = stream.bits if is_lossy_stream or bits <= 8 else min(bits, stream.bits)
    is_signed = tags.word("PixelRepresentation") == 1
    if values.ndim == 3:
        is_ycbcr = layout.photometric.startswith(("YBR_FULL", "YBR_PARTIAL"))
        return Stored(np.ascontiguousarray(values[..., 0]) if is_ycbcr else luminance(values), bits, False, is_lossy)
    if values.dtype.kind == "f":
        return Stored(values, bits, is_signed, is_lossy)
    stored = _with_true_sign(_with_true_depth(Stored(values, bits, is_signed, is_lossy), shift))
    if not stream and values.itemsize > 1 and _is_byte_swapped(values, stored.values):
        raise ContradictionError(layout.size, msg("its bytes are in the opposite order"))
    return stored


def _was_compressed_lossily(tags: Tags) -> bool:
    flag = tags.number("LossyImageCompression")
    return flag == 1 or (flag is None and bool(tags.code("LossyImageCompressionMethod")))


def _with_true_depth(stored: Stored, shift: int) -> Stored:
    """Where BitsStored is understated, the spare bits belong to the image: without them, bright bone wraps to black."""
    whole = _viewed(stored.values, stored.is_signed)
    values = _without_spare_bits(whole, stored.bits, shift)
    if values is not whole and (
        _roughness(whole) < _roughness(values)
        # So few bits cannot wrap by much, so they look smooth even where they are only noise.
        or (stored.bits <= 8 and _noise(_some_rows(whole, _CHECKED_ROWS)) < _LEAST_NOISE)
    ):
        return replace(stored, values=whole, bits=8 * whole.itemsize)
    return replace(stored, values=values)


def _with_true_sign(stored: Stored) -> Stored:
    """Under a wrong PixelRepresentation the greys wrap round, from white to black, along a contour of the image."""

    def with_other_sign(values: NDArray[Any]) -> NDArray[Any]:
        return _without_spare_bits(_viewed(values, not stored.is_signed), stored.bits, 0)

    sample = _some_rows(stored.values, _CHECKED_ROWS)
    leap = 0.9 * (1 << stored.bits)
    if (wraps := np.count_nonzero(_steps(sample) > leap)) < len(sample) / 2:
        return stored
    other = with_other_sign(sample)
    # Padding and burnt-in letters leap too, but each has a single value.
    greys_on_each_side = (np.unique(sample[side]).size for side in (sample == other, sample != other))
    if np.count_nonzero(_steps(other) > leap) < wraps / 4 and min(greys_on_each_side) > 8:
        return replace(stored, values=with_other_sign(stored.values), is_signed=not stored.is_signed)
    return stored


def _is_byte_swapped(words: NDArray[Any], values: NDArray[Any]) -> bool:
    """Whether `values` are noise where the `words` that they came from, with their bytes reversed, are an image."""
    noise = _noise(_some_rows(values, _CHECKED_ROWS))
    return noise > _LEAST_NOISE and 0 < _noise(_some_rows(words, _CHECKED_ROWS).byteswap()) < noise / 4


def _noise(rows: NDArray[Any]) -> float:
    """The mean step between neighbours over the spread of all: about 1 for noise, and far less for an image."""
    return float(_steps(rows).sum() / (rows.size * rows.std() or 1))


def _viewed(values: NDArray[Any], is_signed: bool) -> NDArray[Any]:
    return values.view(f"{'i' if is_signed else 'u'}{values.itemsize}")


def _without_spare_bits(values: NDArray[Any], bits: int, shift: int) -> NDArray[Any]:
    """`shift` is the number of spare bits below the value."""
    spare = 8 * values.itemsize - bits
    if spare <= 0 or (values.dtype.kind == "u" and values.max() >> bits == 0):
        return values
    aligned = values << (spare - shift if 0 < shift <= spare else spare)
    aligned >>= spare
    return aligned


def _some_rows(values: NDArray[Any], count: int) -> NDArray[Any]:
    return values[:: -(-len(values) // count)]


def _steps(rows: NDArray[Any]) -> NDArray[np.int64]:
    """The differences between neighbours along each row."""
    return np.abs(np.diff(rows.astype(np.int64)))


def _roughness(values: NDArray[Any]) -> int:
    return int(_steps(_some_rows(values, _SAMPLED_ROWS)).sum())
