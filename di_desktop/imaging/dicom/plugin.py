"""A decoding plugin that gives pydicom imagecodecs' decoders. Its others are slow, partial or under the GPL."""

import os
import struct
from itertools import pairwise
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from pydicom import uid
from pydicom.pixels.decoders.base import DecodeRunner, get_decoder

ITEM = b"\xfe\xff\x00\xe0"

_NAME = "imagecodecs"
_SYNTAXES = (uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLSLossless, uid.JPEG2000, uid.RLELossless)
"""One for each codec. Each also reads the other syntaxes of its family, HTJ2K among JPEG 2000's."""
_MAXIMUM_THREADS = 8


def decode(frame: bytes, syntax: uid.UID, rows: int, columns: int, samples: int, bits_allocated: int) -> NDArray[Any]:
    """One compressed frame as unsigned numbers, with its spare bits and in the colour space in which it is stored."""
    options: dict[str, Any] = {
        "rows": rows,
        "columns": columns,
        "samples_per_pixel": samples,
        "bits_allocated": bits_allocated,
        "bits_stored": bits_allocated,
        "pixel_representation": 0,
        "planar_configuration": 0,
        "photometric_interpretation": "RGB" if samples == 3 else "MONOCHROME2",
        "number_of_frames": 1,
        "apply_j2k_sign_correction": False,
    }
    # An empty offset table and one item. pydicom's `encapsulate` would copy the frame three times.
    source = struct.pack("<4sI4sI", ITEM, 0, ITEM, len(frame)) + frame
    buffer, _ = get_decoder(syntax).as_buffer(source, index=0, decoding_plugin=_NAME, **options)
    return np.frombuffer(buffer, f"u{bits_allocated // 8}").reshape((rows, columns, 3)[: 3 if samples == 3 else 2])


def is_available(syntax: str) -> bool:
    """pydicom asks this of every plugin."""
    return syntax in _SYNTAXES


def decode_frame(frame: bytes, runner: DecodeRunner) -> memoryview:
    return np.ascontiguousarray(_decoded(frame, runner)).data.cast("B")


def _decoded(frame: bytes, runner: DecodeRunner) -> NDArray[Any]:
    match runner.transfer_syntax:
        case uid.JPEG2000:
            return imagecodecs.jpeg2k_decode(frame, numthreads=min(os.cpu_count() or 1, _MAXIMUM_THREADS))
        case uid.JPEGLSLossless:
            return imagecodecs.jpegls_decode(frame)
        case uid.JPEGExtended12Bit:
            return imagecodecs.jpeg8_decode(frame, outcolorspace="GRAYSCALE")
        case uid.JPEGLossless:
            untouched = "RGB" if runner.samples_per_pixel == 3 else None
            return imagecodecs.jpeg8_decode(frame, colorspace=untouched, outcolorspace=untouched)
    return _run_length(frame, runner)


def _run_length(frame: bytes, runner: DecodeRunner) -> NDArray[np.uint8]:
    """Each segment holds one byte of one sample. `dicomrle_decode` fails where only some of them are padded."""
    size, width = runner.rows * runner.columns, runner.bits_allocated // 8
    room = size + min(runner.rows, runner.columns) - 1  # With more, it is the header that is wrong.
    count, *starts = np.frombuffer(frame, "<u4", 16).tolist()
    segments: Any = memoryview(frame)  # imagecodecs takes any buffer, though its types say less.
    pixels = np.empty((size, runner.samples_per_pixel, width), np.uint8)
    for number, (start, end) in enumerate(pairwise([*starts[:count], len(frame)])):
        try:
            plane = imagecodecs.packbits_decode(segments[start:end], out=room)
        except imagecodecs.PackbitsError:  # The byte that pads a segment to an even length is no run.
            plane = imagecodecs.packbits_decode(segments[start : end - 1], out=room)
        pixels[:, number // width, width - 1 - number % width] = np.frombuffer(plane, np.uint8, size)
    return pixels


for _syntax in _SYNTAXES:
    get_decoder(_syntax).add_plugin(_NAME, (__name__, decode_frame.__name__))
