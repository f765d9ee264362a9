"""Decoding JPEG, JPEG-LS, JPEG 2000 and HTJ2K. A stream's own header picks the codec and is checked before it runs."""

import os
import struct
from dataclasses import dataclass
from typing import Any

import imagecodecs
from numpy.typing import NDArray

from di_desktop.imaging.errors import CutShortError, DamagedError
from di_desktop.imaging.limits import check_dimensions

_JPEG_START = b"\xff\xd8"
_JPEG_2000_START = b"\xff\x4f\xff\x51"
_END = b"\xff\xd9"
_LOSSY_JPEG, _LOSSLESS_JPEG, _JPEG_LS, _JPEG_2000 = {0xC0, 0xC1, 0xC2, 0xC9, 0xCA}, 0xC3, 0xF7, 0x51
_MAXIMUM_SEGMENTS = 1000
_MAXIMUM_THREADS = 8
_MAXIMUM_TILES = 16_384


@dataclass(frozen=True)
class Codestream:
    content: bytes
    marker: int
    """Of its frame header."""
    rows: int
    columns: int
    components: int
    bits: int

    @property
    def is_dct(self) -> bool:
        return self.marker in _LOSSY_JPEG

    def decode(self) -> NDArray[Any]:
        if self.marker == _JPEG_2000:
            return imagecodecs.jpeg2k_decode(self.content, numthreads=min(os.cpu_count() or 1, _MAXIMUM_THREADS))
        if self.marker == _JPEG_LS:
            return imagecodecs.jpegls_decode(self.content)
        if self.is_dct:
            # The first channel of a grey picture is its grey, whether the stream holds RGB or YCbCr.
            return imagecodecs.jpeg8_decode(self.content, outcolorspace="GRAYSCALE")
        untouched = "RGB" if self.components == 3 else None
        return imagecodecs.jpeg8_decode(self.content, colorspace=untouched, outcolorspace=untouched)


def open_codestream(content: bytes) -> Codestream:
    stream = _jpeg(content) if content.startswith(_JPEG_START) else _jpeg_2000(content)
    check_dimensions(stream.rows, stream.columns)
    if stream.components not in (1, 3) or not 2 <= stream.bits <= 32:
        raise DamagedError
    return stream


def _jpeg(content: bytes) -> Codestream:
    position = len(_JPEG_START)
    for _ in range(_MAXIMUM_SEGMENTS):
        flag, marker, length = struct.unpack_from(">BBH", content, position)
        if flag != 0xFF:
            break
        if marker in (*_LOSSY_JPEG, _LOSSLESS_JPEG, _JPEG_LS):
            bits, rows, columns, components = struct.unpack_from(">BHHB", content, position + 4)
            _check_complete(content, position)
            return Codestream(content, marker, rows, columns, components, bits)
        position += 1 if marker == 0xFF else 2 + length
    raise DamagedError


def _jpeg_2000(content: bytes) -> Codestream:
    start = content.index(_JPEG_2000_START)  # Some writers wrap it in JP2 boxes.
    right, bottom, left, top, tile_width, tile_height, _, _, components, depth = struct.unpack_from(
        ">8IHB", content, start + 8
    )
    check_dimensions(bottom - top, right - left)
    if (right // tile_width) * (bottom // tile_height) > _MAXIMUM_TILES:
        raise DamagedError
    _check_complete(content, start)
    return Codestream(content[start:], _JPEG_2000, bottom - top, right - left, components, (depth & 0x7F) + 1)


def _check_complete(content: bytes, start: int) -> None:
    """Decoders fill what is missing with grey, and do not say so."""
    if content.rfind(_END, start) < 0:
        raise CutShortError
