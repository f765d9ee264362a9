"""One frame of a DICOM file as the numbers that were stored: one value a pixel, without the spare bits."""

from dataclasses import dataclass
from io import BytesIO
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from pydicom import uid
from pydicom.encaps import get_frame

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.imaging.codestreams import open_codestream
from di_desktop.imaging.dicom_file import DicomFile, PixelData
from di_desktop.imaging.errors import CutShortError, DamagedError, NoLayoutError
from di_desktop.imaging.frames import chosen_frame
from di_desktop.imaging.greys import luminance
from di_desktop.imaging.limits import check_dimensions
from di_desktop.imaging.tags import Tags

_UNREAD_SYNTAXES = ("MPEG", "HEVC", "JPEG XL", "JPIP")
_LOSSY_SYNTAXES = (uid.JPEGLSNearLossless, uid.JPEG2000, uid.HTJ2K)
_ITEM = b"\xfe\xff\x00\xe0"
_MAXIMUM_FRAGMENTS = 200_000
_SAMPLED_ROWS = 128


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


@dataclass(frozen=True)
class _Layout:
    rows: int
    columns: int
    samples: int
    bits_allocated: int
    photometric: str


def read_stored(file: DicomFile, pixel_data: PixelData, frame: int | None) -> Stored:
    tags, layout = file.tags, _layout(file.tags)
    count = max(int(tags.number("NumberOfFrames") or 1), 1)
    index = chosen_frame(frame, count)
    bits = min(tags.word("BitsStored") or layout.bits_allocated, layout.bits_allocated)
    is_lossy, shift = tags.number("LossyImageCompression") == 1, 0
    if any(name in file.syntax.name for name in _UNREAD_SYNTAXES):
        raise RefusedError(msg("Images in {syntax} are not read. Export it uncompressed.", syntax=file.syntax.name))
    if pixel_data.length is not None and pixel_data.rest[: len(_ITEM)] != _ITEM:
        values = _native(tags, layout, pixel_data, index)
        shift = (tags.word("HighBit") or 0) + 1 - bits
    elif file.syntax == uid.RLELossless:
        values = _run_length(layout, _encapsulated_frame(pixel_data, index, count))
    else:
        stream = open_codestream(_encapsulated_frame(pixel_data, index, count))
        if sorted((stream.rows, stream.columns)) != sorted((layout.rows, layout.columns)):
            raise DamagedError
        values = stream.decode()
        is_lossy_stream = stream.is_dct or (
            file.syntax in _LOSSY_SYNTAXES and tags.number("LossyImageCompression") != 0
        )
        is_lossy |= is_lossy_stream
        # Lossy values overshoot BitsStored, and masking would turn the brightest black.
        bits = stream.bits if is_lossy_stream or bits <= 8 else min(bits, stream.bits)
    is_signed = tags.word("PixelRepresentation") == 1
    if values.ndim == 3:
        is_ycbcr = layout.photometric.startswith(("YBR_FULL", "YBR_PARTIAL"))
        return Stored(np.ascontiguousarray(values[..., 0]) if is_ycbcr else luminance(values), bits, False, is_lossy)
    if pixel_data.is_float:
        return Stored(values, bits, is_signed, is_lossy)
    whole = values.view(f"{'i' if is_signed else 'u'}{values.itemsize}")
    values = _without_spare_bits(whole, bits, shift)
    # Where BitsStored is understated, the spare bits belong to the image: without them, bright bone wraps to black.
    if values is not whole and _roughness(whole) < _roughness(values):
        return Stored(whole, 8 * whole.itemsize, is_signed, is_lossy)
    return Stored(values, bits, is_signed, is_lossy)


def _layout(tags: Tags) -> _Layout:
    rows, columns, bits = (tags.word(keyword) for keyword in ("Rows", "Columns", "BitsAllocated"))
    if not (rows and columns and bits):
        raise NoLayoutError
    check_dimensions(rows, columns)
    samples = tags.word("SamplesPerPixel") or 1
    if bits not in (8, 16, 32) or samples not in (1, 3):
        raise RefusedError(
            msg(
                "Pixels of {samples} × {bits} bits are not read. Export the image with 8 or 16 bits.",
                samples=samples,
                bits=bits,
            )
        )
    return _Layout(rows, columns, samples, bits, tags.code("PhotometricInterpretation"))


def _native(tags: Tags, layout: _Layout, pixel_data: PixelData, index: int) -> NDArray[Any]:
    rows, columns, samples = layout.rows, layout.columns, layout.samples
    data = pixel_data.rest[: pixel_data.length]
    dtype = np.dtype(f"{tags.byte_order}{'f' if pixel_data.is_float else 'u'}{layout.bits_allocated // 8}")
    if tags.byte_order == ">" and dtype.itemsize == 1 and pixel_data.is_in_words:
        data = np.frombuffer(data, np.uint16, len(data) // 2).byteswap().data.cast("B")
    is_subsampled = samples == 3 and layout.photometric.endswith("_422") and len(data) < rows * columns * 3
    count = rows * columns * (2 if is_subsampled else samples)
    if len(data) < (index + 1) * count * dtype.itemsize:
        raise CutShortError
    values = np.frombuffer(data, dtype, count, index * count * dtype.itemsize)
    values = values.astype(dtype.newbyteorder("="), copy=False)
    if is_subsampled:
        return values.reshape(-1, 4)[:, :2].reshape(rows, columns)
    if samples == 1:
        return values.reshape(rows, columns)
    if tags.word("PlanarConfiguration") == 1:
        return np.moveaxis(values.reshape(samples, rows, columns), 0, -1)
    return values.reshape(rows, columns, samples)


def _encapsulated_frame(pixel_data: PixelData, index: int, count: int) -> bytes:
    """Offset tables are often wrong, so the fragments alone say where a frame lies."""
    data, position = pixel_data.rest, 0
    starts: list[int] = []
    while data[position : position + 4] == _ITEM and len(starts) < _MAXIMUM_FRAGMENTS:
        starts.append(position)
        position += 8 + int.from_bytes(data[position + 4 : position + 8], "little")
    if position > len(data) or len(starts) < 2:
        raise CutShortError
    without_table = BytesIO(b"".join((_ITEM, bytes(4), data[starts[1] : position])))
    return get_frame(without_table, index, number_of_frames=count)


def _run_length(layout: _Layout, frame: bytes) -> NDArray[Any]:
    """Each segment holds one byte of one sample, the most significant first."""
    width, size = layout.bits_allocated // 8, layout.rows * layout.columns
    count, *starts = np.frombuffer(frame, "<u4", 16).tolist()
    if count != layout.samples * width:
        raise DamagedError
    planes = np.empty((layout.samples, size, width), np.uint8)
    for number, (start, end) in enumerate(zip(starts[:count], [*starts[1:count], len(frame)], strict=True)):
        planes[number // width, :, width - 1 - number % width] = _unpacked(frame[start:end], size, layout.rows)
    values = planes.view(f"<u{width}").reshape(layout.samples, layout.rows, layout.columns)
    return values[0] if layout.samples == 1 else np.moveaxis(values, 0, -1)


def _unpacked(segment: bytes, size: int, slack: int) -> NDArray[np.uint8]:
    try:
        unpacked = imagecodecs.packbits_decode(segment, out=size + slack)
    except imagecodecs.PackbitsError:  # The byte that pads a segment to an even length is no run.
        unpacked = imagecodecs.packbits_decode(segment[:-1], out=size + slack)
    return np.frombuffer(unpacked, np.uint8, size)


def _without_spare_bits(values: NDArray[Any], bits: int, shift: int) -> NDArray[Any]:
    """`shift` is the number of spare bits below the value."""
    spare = 8 * values.itemsize - bits
    if spare <= 0 or (values.dtype.kind == "u" and values.max() >> bits == 0):
        return values
    aligned = values << (spare - shift if 0 < shift <= spare else spare)
    aligned >>= spare
    return aligned


def _roughness(values: NDArray[Any]) -> int:
    """The sum of the steps between neighbours, along some rows."""
    return int(np.abs(np.diff(values[:: len(values) // _SAMPLED_ROWS + 1].astype(np.int64))).sum())
