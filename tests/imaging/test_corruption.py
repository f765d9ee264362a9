"""Whatever is done to a valid file, the outcome is a usable radiograph or a message."""

from contextlib import suppress
from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydicom import uid

from di_desktop.domain.errors import NeedsInputError, RefusedError
from di_desktop.imaging.listing import list_images
from di_desktop.imaging.reader import read_header
from di_desktop.imaging.source import Source
from tests.imaging.builders import ENCODERS, dataset, gradient, lut, picture_bytes, read, to_bytes, write, zip_bytes

TAGS = {
    "SOPInstanceUID": "1.2.3",
    "SeriesInstanceUID": "1.2.4",
    "StudyInstanceUID": "1.2.5",
    "SpecificCharacterSet": ["", "ISO 2022 IR 87"],
    "PatientName": "Yamada=山田",
    "PatientAge": "011Y",
    "NumberOfFrames": 1,
    "PixelSpacing": [0.2, 0.1],
    "PixelPaddingValue": b"\0\0",
    "RescaleSlope": 2,
    "RescaleIntercept": -5,
    "WindowCenter": [100, 2000],
    "WindowWidth": [200, 4000],
    "VOILUTSequence": [lut(np.arange(16, dtype="<u2"))],
    "ShutterShape": ["CIRCULAR", "POLYGONAL"],
    "CenterOfCircularShutter": [20, 20],
    "RadiusOfCircularShutter": 25,
    "VerticesOfThePolygonalShutter": [1, 1, 1, 40, 48, 40],
}
BYTES = gradient(top=255, dtype=np.uint8)
DATASETS = {
    syntax.keyword: dataset(BYTES if syntax == uid.JPEGBaseline8Bit else None, syntax, **TAGS)
    for syntax in (*uid.UncompressedTransferSyntaxes, uid.RLELossless, *ENCODERS)
}
FILES = {name: to_bytes(data) for name, data in DATASETS.items()} | {
    kind: picture_bytes(BYTES, kind) for kind in ("PNG", "JPEG", "TIFF", "AVIF", "BMP")
}


def check(content):
    with suppress(RefusedError):
        read_header(Source.of_bytes(content))
    try:
        radiograph = read(content)
    except (RefusedError, NeedsInputError) as error:
        assert str(error.message).endswith(".")
        return
    assert (radiograph.pixels.ndim, radiograph.pixels.dtype) == (2, np.float32)
    assert np.isfinite(radiograph.pixels).all()
    assert 0.2 <= radiograph.pixel_aspect <= 5
    assert radiograph.windows
    assert all(window.low < window.high for window in radiograph.windows)


def corrupted(content, random):
    changed = bytearray(content)
    start = max(content.rfind(b"\xe0\x7f\x10\x00"), 0)
    for _ in range(random.choice([1, 1, 2, 8])):
        is_in_codec_header = random.random() < 0.5
        place = start + random.randrange(160) if is_in_codec_header else random.randrange(len(content))
        changed[place % len(content)] = random.choice([0, 1, 0x7F, 0x80, 0xFF, random.randrange(256)])
    return bytes(changed)


@pytest.mark.parametrize("name", FILES)
@given(random=st.randoms(use_true_random=True))
def test_truncated_and_corrupted_files(name, random):
    check(FILES[name][: random.randrange(len(FILES[name]))])
    check(corrupted(FILES[name], random))


@settings(max_examples=200)
@given(st.sampled_from(list(DATASETS)), st.randoms(use_true_random=True))
def test_swapped_tag_values(name, random):
    data = deepcopy(DATASETS[name])
    fixed = ("PixelData", "SOPClassUID", "SOPInstanceUID", "SpecificCharacterSet")  # pydicom needs these to write.
    elements = [element for element in data if element.keyword not in fixed]
    for _ in range(random.randint(1, 3)):
        first, second = random.sample(elements, 2)
        first.tag, second.tag = second.tag, first.tag
    for element in elements:
        data[element.tag] = element
    check(to_bytes(data))


@given(random=st.randoms(use_true_random=True))
def test_corrupted_zips(tmp_path, random):
    content = zip_bytes([("a/1", FILES["RLELossless"]), ("b.png", FILES["PNG"])])
    for changed in (corrupted(content[::-1], random)[::-1], content[: random.randrange(len(content))]):
        listing = list_images([write(tmp_path / "disc.zip", changed)])
        assert listing.images or listing.refused
        for entry in listing.images:
            with suppress(RefusedError):
                check(entry.source.read_bytes())
