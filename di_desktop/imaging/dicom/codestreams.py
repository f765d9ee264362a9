"""What a compressed frame says of itself. That picks the codec, and is checked before the codec runs."""

import re
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import uid

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.imaging.dicom import plugin
from di_desktop.imaging.errors import DamagedError
from di_desktop.imaging.limits import check_dimensions

RUN_LENGTH_START = re.compile(rb"[\x01-\x0f]\0\0\0\x40\0\0\0")
STREAM_START = re.compile(rb"\xff\xd8\xff|\xff\x4f\xff\x51|\0\0\0\x0cjP  |" + RUN_LENGTH_START.pattern)

_JPEG_START, _JPEG_2000_START, _END = b"\xff\xd8", b"\xff\x4f\xff\x51", b"\xff\xd9"
_TILE_START = b"\xff\x90\x00\x0a"
_FRAME_MARKERS = dict.fromkeys((0xC0, 0xC1, 0xC2, 0xC9, 0xCA), uid.JPEGExtended12Bit) | {
    0xC3: uid.JPEGLossless,
    0xF7: uid.JPEGLSLossless,
}
_SCAN, _SIZE, _CODING_STYLE = 0xDA, 0x51, 0x52
_MARKER = re.compile(rb"\xff[^\0\xd0-\xd7\xff]")
"""Any marker that ends a scan, which restart markers do not."""
_OTHER_BITS = b"\x5a\xc3" * 32
_LOST_SECTOR = bytes(512)
_MAXIMUM_SEGMENTS = 1000
_MAXIMUM_TILES = 16_384


@dataclass(frozen=True)
class Codestream:
    content: bytes
    syntax: uid.UID
    """Stands for the codec's whole family."""
    rows: int
    columns: int
    samples: int
    bits: int
    is_lossy: bool
    has_end: bool

    def decode(self) -> NDArray[Any]:
        """Refuses a stream that holds only part of its image, or has lost a part in its middle."""
        content = self.content if self.has_end else self.content + _END
        try:
            values = self._decoded(content)
        except RuntimeError as error:
            raise (DamagedError() if self.has_end else _incomplete()) from error
        # The JPEG decoder fills what is missing with mid-grey, and does not say so. A whole stream reads no more bits.
        is_jpeg = self.syntax in (uid.JPEGExtended12Bit, uid.JPEGLossless)
        may_be_filled = is_jpeg and (not self.has_end or values.flat[-1] == 1 << self.bits - 1)
        if may_be_filled and not self._is_complete(content[: content.rfind(_END)], values):
            raise _incomplete()
        if is_jpeg and _LOST_SECTOR in content and self._ends_early(content, values):
            raise DamagedError
        return values

    def _ends_early(self, content: bytes, values: NDArray[Any]) -> bool:
        """Tells whether the image is complete before its data is.

        The JPEG decoder takes the zeros of a lost disk sector for flat pixels, and so shifts all that follows them.
        """
        data, scan = content[: content.rfind(_END)].rstrip(b"\0\xff"), _segments(content, _SCAN).get(_SCAN)
        # Only in a single scan of greys does every byte count towards the image.
        if not scan or data[scan] != 1 or len(data) < scan + len(_LOST_SECTOR) or _MARKER.search(data, scan):
            return False
        return self._is_complete(data[: -len(_OTHER_BITS)], values)

    def _is_complete(self, data: bytes, values: NDArray[Any]) -> bool:
        """Tells whether this much of a JPEG stream gives the same image when other bits follow it."""
        data = data.rstrip(b"\xff")  # With the next byte, it would make a marker.
        return np.array_equal(values, self._decoded(data + _OTHER_BITS + _END))

    def _decoded(self, content: bytes) -> NDArray[Any]:
        bits_allocated = 8 if self.bits <= 8 else 16 if self.bits <= 16 else 32
        return plugin.decode(content, self.syntax, self.rows, self.columns, self.samples, bits_allocated)


def open_codestream(content: bytes) -> Codestream:
    """Of JPEG, JPEG-LS, JPEG 2000 or HTJ2K."""
    stream = _jpeg(content) if content.startswith(_JPEG_START) else _jpeg_2000(content)
    check_dimensions(stream.rows, stream.columns)
    if stream.samples not in (1, 3) or not 2 <= stream.bits <= 32:
        raise DamagedError
    return stream


def check_no_sector_is_lost(jpeg: bytes) -> None:
    """For a grey JPEG picture that another decoder has read."""
    if _LOST_SECTOR in jpeg:
        open_codestream(jpeg).decode()


def _incomplete() -> RefusedError:
    return RefusedError(
        msg("The compressed image stops before its end, though the file is whole. Export it again from its source.")
    )


def _segments(content: bytes, last: int) -> dict[int, int]:
    """Where the values of each marker segment start, up to the first with the marker `last`."""
    position, starts = 2, dict[int, int]()
    for _ in range(_MAXIMUM_SEGMENTS):
        if position + 4 > len(content):
            raise _incomplete()
        flag, marker, length = struct.unpack_from(">BBH", content, position)
        if flag != 0xFF:
            break
        starts.setdefault(marker, position + 4)
        if marker == last:
            break
        position += 1 if marker == 0xFF else 2 + length
    return starts


def _jpeg(content: bytes) -> Codestream:
    starts = _segments(content, _SCAN)
    if (marker := next((marker for marker in starts if marker in _FRAME_MARKERS), None)) is None:
        raise DamagedError
    bits, rows, columns, samples = struct.unpack_from(">BHHB", content, starts[marker])
    syntax, is_lossy = _FRAME_MARKERS[marker], False
    if syntax == uid.JPEGExtended12Bit:  # Colour is decoded straight to grey, whether it is RGB or YCbCr.
        samples, is_lossy = 1 if samples == 3 else samples, True
    elif scan := starts.get(_SCAN):
        allowed_error, _, dropped_bits = struct.unpack_from("3B", content, scan + 1 + 2 * content[scan])
        is_lossy = dropped_bits > 0 or (syntax == uid.JPEGLSLossless and allowed_error > 0)
    return Codestream(content, syntax, rows, columns, samples, bits, is_lossy, content.rfind(_END, starts[marker]) > 0)


def _jpeg_2000(content: bytes) -> Codestream:
    content = content[content.index(_JPEG_2000_START) :]  # Some writers wrap it in JP2 boxes.
    starts = _segments(content, _CODING_STYLE)
    right, bottom, left, top, tile_width, tile_height, _, _, samples, depth = struct.unpack_from(
        ">2x8IHB", content, starts[_SIZE]
    )
    rows, columns = bottom - top, right - left
    check_dimensions(rows, columns)
    tiles = -(-right // tile_width) * -(-bottom // tile_height)
    if tiles > _MAXIMUM_TILES:
        raise DamagedError
    has_end = content.rfind(_END) > 0
    if not has_end:  # The last tile says where it ends. Missing tiles would be left black.
        start = content.rfind(_TILE_START)
        tile, length = struct.unpack(">HI", content[start + 4 : start + 10].ljust(6, b"\xff"))
        if start < 0 or tile != tiles - 1 or start + length > len(content):
            raise _incomplete()
        content = content[: start + length] if length else content
    is_irreversible = content[starts[_CODING_STYLE] + 9] == 0
    return Codestream(content, uid.JPEG2000, rows, columns, samples, (depth & 0x7F) + 1, is_irreversible, has_end)
