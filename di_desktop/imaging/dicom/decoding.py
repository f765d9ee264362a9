"""One frame of the pixel data as an array. How it is stored is judged by its bytes, whatever the syntax declares."""

from dataclasses import dataclass
from io import BytesIO
from itertools import islice, pairwise
from typing import Any

from numpy.typing import NDArray
from pydicom import uid
from pydicom.encaps import generate_fragments
from pydicom.pixels.decoders.base import get_decoder

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.imaging.dicom import plugin
from di_desktop.imaging.dicom.codestreams import RUN_LENGTH_START, STREAM_START, Codestream, open_codestream
from di_desktop.imaging.dicom.file import DicomFile, PixelData
from di_desktop.imaging.dicom.layout import (
    Layout,
    check_colour_planes,
    check_rows_and_columns,
    check_surplus,
    wrong_length,
)
from di_desktop.imaging.errors import ContradictionError, CutShortError, DamagedError
from di_desktop.imaging.frames import chosen_frame
from di_desktop.imaging.limits import check_frame_count

_UNREAD_SYNTAXES = ("MPEG", "HEVC", "JPEG XL", "JPIP")
_DELIMITER = b"\xfe\xff\xdd\xe0\0\0\0\0"
_MAXIMUM_FRAGMENTS = 200_000


@dataclass(frozen=True, eq=False)
class Decoded:
    values: NDArray[Any]
    """Rows x columns, with a last axis for colours; unsigned or floating point."""
    stream: Codestream | None = None
    """None where the header alone describes the values."""


def decode_frame(file: DicomFile, pixel_data: PixelData, layout: Layout, frame: int | None) -> Decoded:
    if any(name in file.syntax.name for name in _UNREAD_SYNTAXES):
        raise RefusedError(msg("Images in {syntax} are not read. Export it uncompressed.", syntax=file.syntax.name))
    check_frame_count(layout.frames)
    value, is_cut = _value(pixel_data)
    is_native_size = len(value) == layout.frames * layout.rows * layout.columns * layout.bits_allocated // 8
    if value[: len(plugin.ITEM)] == plugin.ITEM:
        fragments, is_cut = _fragments(pixel_data)
    else:
        fragments = [bytes(value)] if STREAM_START.match(value) and not is_native_size else []
    starts = [index for index, fragment in enumerate(fragments) if STREAM_START.match(fragment)]
    if not starts:
        if fragments:  # Uncompressed pixels in items, after the offset table.
            value = memoryview(b"".join(fragments[1:]))
            if not is_cut and len(value) < layout.rows * layout.columns * layout.bits_allocated // 8:
                raise DamagedError
        return Decoded(_native(value, is_cut, pixel_data, layout, file.tags.byte_order, frame))
    # Offset tables and NumberOfFrames are often wrong, so the fragments say where the frames lie.
    spans = list(pairwise([*starts, len(fragments)]))
    if is_cut:
        raise CutShortError
    first, end = spans[chosen_frame(frame, min(layout.frames, len(spans)))]
    return _compressed(b"".join(fragments[first:end]), layout)


def _value(pixel_data: PixelData) -> tuple[memoryview, bool]:
    """The element's bytes, and whether the file ends before they do."""
    content, start = pixel_data.content, pixel_data.start
    end = content.rfind(_DELIMITER, start) if pixel_data.length is None else start + pixel_data.length
    is_cut = not start <= end <= len(content)
    return memoryview(content)[start : None if is_cut else end], is_cut


def _fragments(pixel_data: PixelData) -> tuple[list[bytes], bool]:
    """The items' values, and whether the file ends within one. A file may lack only its closing delimiter."""
    stream, fragments = BytesIO(pixel_data.content), list[bytes]()
    end = stream.seek(pixel_data.start)
    try:
        for fragment in islice(generate_fragments(stream), _MAXIMUM_FRAGMENTS):
            is_whole = len(fragment) == int.from_bytes(pixel_data.content[end + 4 : end + 8], "little")
            fragments.append(fragment)
            end = stream.tell()
            if not is_whole:
                return fragments, not fragment.endswith(_DELIMITER)
    except ValueError as error:
        if len(pixel_data.content) - end < len(_DELIMITER):
            return fragments, True
        if not (fragments and b"\xff\xd9" in fragments[-1][-4:]) and end - pixel_data.start != pixel_data.length:
            raise RefusedError(
                msg("The lengths of the pixel data's fragments do not match their contents. Export the image again.")
            ) from error
    is_unclosed = pixel_data.length is None and end == len(pixel_data.content)
    has_last_frame = any(map(RUN_LENGTH_START.match, fragments[-1:])) or b"\xff\xd9" in b"".join(fragments[-1:])[-4:]
    return fragments, is_unclosed and not has_last_frame


def _compressed(frame: bytes, layout: Layout) -> Decoded:
    if RUN_LENGTH_START.match(frame):
        return Decoded(_run_length(frame, layout))
    stream = open_codestream(frame)
    if sorted((stream.rows, stream.columns)) != sorted((layout.rows, layout.columns)):
        found = msg("the compressed image has {columns} × {rows} pixels", columns=stream.columns, rows=stream.rows)
        raise ContradictionError(layout.size, found)
    return Decoded(stream.decode(), stream)


def _run_length(frame: bytes, layout: Layout) -> NDArray[Any]:
    layout.check_depth()
    contradiction = ContradictionError(layout.size, msg("it unpacks to another size"))
    if frame[0] != layout.samples * layout.bits_allocated // 8:  # There is a segment for each byte of a pixel.
        raise contradiction
    try:
        values = plugin.decode(
            frame, uid.RLELossless, layout.rows, layout.columns, layout.samples, layout.bits_allocated
        )
    except (RuntimeError, ValueError) as error:
        raise contradiction from error
    check_rows_and_columns(layout, values)
    return values


def _native(
    data: memoryview, is_cut: bool, pixel_data: PixelData, layout: Layout, byte_order: str, frame: int | None
) -> NDArray[Any]:
    layout.check_depth()
    pixel_bytes = layout.rows * layout.columns * layout.bits_allocated // 8
    is_subsampled = layout.samples == 3 and layout.photometric.endswith("_422")
    is_subsampled &= len(data) < 3 * pixel_bytes * layout.frames
    frame_bytes = pixel_bytes * (2 if is_subsampled else layout.samples)
    present, spare = divmod(len(data), frame_bytes)
    if len(data) > layout.frames * frame_bytes + 1:
        check_surplus(layout, data, frame_bytes // layout.rows)
    elif present < layout.frames and not is_cut and (present == 0 or spare > 1):
        raise wrong_length(layout, len(data), frame_bytes // layout.rows)
    index = chosen_frame(frame, layout.frames if is_cut else min(layout.frames, present))
    if index >= present:
        raise CutShortError
    options: dict[str, Any] = {
        "rows": layout.rows,
        "columns": layout.columns,
        "samples_per_pixel": layout.samples,
        "bits_allocated": layout.bits_allocated,
        "bits_stored": layout.bits_allocated,
        "pixel_representation": 0,
        "planar_configuration": int(layout.is_planar),
        "photometric_interpretation": "YBR_FULL_422" if is_subsampled else "RGB",
        "number_of_frames": present,
        "pixel_keyword": "FloatPixelData" if pixel_data.is_float else "PixelData",
        "pixel_vr": pixel_data.vr,
        "view_only": True,
    }
    decoder = get_decoder(uid.ExplicitVRLittleEndian if byte_order == "<" else uid.ExplicitVRBigEndian)
    values, _ = decoder.as_array(data, index=index, raw=True, validate=False, **options)
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    if layout.samples == 3 and not layout.photometric.startswith("YBR"):
        check_colour_planes(layout, values)
    check_rows_and_columns(layout, values)
    return values
