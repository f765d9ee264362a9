import struct
import tracemalloc
import zlib

import numpy as np
import pytest
from pydicom import uid

from di_desktop.domain.errors import RefusedError
from di_desktop.imaging import limits
from di_desktop.imaging.reader import read_radiograph
from di_desktop.imaging.source import Source
from tests.imaging.builders import dicom_bytes, gradient, picture_bytes, read, write


def test_a_header_that_claims_too_many_pixels():
    with pytest.raises(RefusedError, match="100 megapixels"):
        read(dicom_bytes(Rows=10_001, Columns=10_000))


@pytest.mark.parametrize(
    ("syntax", "size"),
    [(uid.JPEGLosslessSV1, ">HH"), (uid.JPEGLSLossless, ">HH"), (uid.JPEG2000Lossless, ">II"), (uid.HTJ2K, ">II")],
)
def test_a_codestream_that_claims_too_many_pixels(syntax, size):
    content = dicom_bytes(gradient(48, 48), syntax).replace(struct.pack(size, 48, 48), struct.pack(size, 20000, 20000))
    with pytest.raises(RefusedError, match="100 megapixels"):
        read(content)


@pytest.mark.parametrize("side", [10_001, 60_000])
def test_a_picture_that_claims_too_many_pixels(side):
    content = picture_bytes(gradient(), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    with pytest.raises(RefusedError, match="100 megapixels"):
        read(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])


def test_too_many_frames():
    with pytest.raises(RefusedError, match="1000 frames"):
        read(dicom_bytes(np.zeros((1, 4, 4), np.uint16), NumberOfFrames=2**31 - 1))


def test_a_file_that_is_or_inflates_too_large(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAXIMUM_FILE_BYTES", 2_000_000)
    for syntax in (uid.ExplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian):
        path = write(tmp_path / "large.dcm", dicom_bytes(np.zeros((1100, 1000), np.uint16), syntax))
        with pytest.raises(RefusedError, match="limit of 2 MB"):
            read_radiograph(Source(path))


def test_a_header_of_endless_empty_elements():
    with pytest.raises(RefusedError, match="header is too long"):
        read(bytes(128) + b"DICM" + bytes(20_000_000))


def test_reading_takes_little_more_memory_than_the_result():
    content = dicom_bytes(gradient(2000, 2000), PhotometricInterpretation="MONOCHROME1", RescaleSlope=2)
    tracemalloc.start()
    pixels = read(content).pixels
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.2 * pixels.nbytes
