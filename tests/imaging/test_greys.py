import numpy as np
import pytest
from pydicom import uid

from tests.imaging.builders import dataset, dicom_bytes, gradient, lut, read, to_bytes

PLAIN = gradient()
SIGNED = PLAIN.astype(np.int16) - 2048


@pytest.mark.parametrize(
    ("pixels", "tags"),
    [
        (4095 - PLAIN, {"PhotometricInterpretation": "MONOCHROME1"}),
        (4095 - PLAIN, {"PhotometricInterpretation": "MONOCHROME1", "PresentationLUTShape": "INVERSE"}),
        (4095 - PLAIN, {"PresentationLUTShape": "INVERSE"}),
        (4095 - PLAIN, {"RescaleSlope": -1, "RescaleIntercept": 4095}),
        (SIGNED, {"RescaleSlope": 1, "RescaleIntercept": 2048}),
        (SIGNED & 0x0FFF, {"RescaleIntercept": 2048}),
        (PLAIN * 4, {"BitsStored": 14, "RescaleSlope": b"0,25"}),
        (PLAIN | 0xC000, {}),
        (PLAIN | np.random.default_rng(0).integers(16, size=PLAIN.shape, dtype=np.uint16) << 12, {}),
        (PLAIN | (PLAIN > 2000).astype(np.uint16) << 12, {}),
        (PLAIN, {"BitsStored": 10}),
        (PLAIN, {"PixelRepresentation": 1}),
        (PLAIN << 4, {"HighBit": 15}),
        (PLAIN, {"HighBit": 15}),
        (PLAIN, {"RescaleSlope": b"", "RescaleIntercept": b"", "ModalityLUTSequence": []}),
        (PLAIN, {"RescaleSlope": 0, "RescaleIntercept": b"NaN"}),
        (PLAIN, {"NumberOfFrames": 0, "SamplesPerPixel": None, "BitsStored": None, "PhotometricInterpretation": None}),
        (PLAIN.astype(np.uint32), {}),
        (4095 - PLAIN, {"ModalityLUTSequence": [lut(np.arange(4096, dtype="<u2")[::-1])]}),
        (SIGNED, {"ModalityLUTSequence": [lut(np.arange(4096, dtype="<u2"), first=-2048)]}),
        (
            4095 - PLAIN,
            {"ModalityLUTSequence": [lut(np.arange(4096, dtype="<u2"))], "PhotometricInterpretation": "MONOCHROME1"},
        ),
    ],
)
def test_every_way_to_store_the_same_greys(pixels, tags):
    np.testing.assert_array_equal(read(dicom_bytes(pixels, **tags)).pixels, PLAIN)


@pytest.mark.parametrize("syntax", [uid.JPEG2000Lossless, uid.HTJ2KLossless, uid.RLELossless])
def test_signed_codestreams(syntax):
    np.testing.assert_array_equal(read(dicom_bytes(SIGNED, syntax)).pixels, SIGNED)


@pytest.mark.parametrize("syntax", [uid.JPEG2000Lossless, uid.JPEGLSLossless, uid.JPEGLosslessSV1])
def test_signed_values_in_an_unsigned_codestream(syntax):
    content = dicom_bytes(SIGNED.view(np.uint16) & 0x0FFF, syntax, PixelRepresentation=1)
    np.testing.assert_array_equal(read(content).pixels, SIGNED)


def test_lossy_overshoot_does_not_wrap_to_black():
    pixels = np.where(gradient() > 2000, 1023, 0).astype(np.uint16)
    greys = read(dicom_bytes(pixels, uid.JPEGExtended12Bit, BitsStored=10)).pixels
    assert greys[pixels > 0].min() > 1000


def test_a_palette_gives_its_luminance():
    pixels, tags = gradient(top=255, dtype=np.uint8), {}
    for colour in ("Red", "Green", "Blue"):
        tags[f"{colour}PaletteColorLookupTableDescriptor"] = np.array([256, 0, 16], "<u2").tobytes()
        tags[f"{colour}PaletteColorLookupTableData"] = (np.arange(256)[::-1] * 257).astype("<u2").tobytes()
    content = dicom_bytes(255 - pixels, PhotometricInterpretation="PALETTE COLOR", **tags)
    np.testing.assert_allclose(read(content).pixels, pixels * 257.0, atol=0.1)


def word(value):
    return np.array(value).astype("<u2").tobytes()


@pytest.mark.parametrize(
    ("pixels", "border", "tags"),
    [
        (PLAIN, 65535, {"BitsStored": 16, "PixelPaddingValue": word(65535)}),
        (SIGNED, -32768, {"BitsStored": 16, "PixelPaddingValue": word(-32768)}),
        (PLAIN, 5003, {"BitsStored": 16, "PixelPaddingValue": word(5010), "PixelPaddingRangeLimit": word(5000)}),
    ],
)
def test_padding_becomes_as_dark_as_the_darkest_pixel(pixels, border, tags):
    greys = read(dicom_bytes(np.pad(pixels, 5, constant_values=border), **tags)).pixels
    np.testing.assert_array_equal(greys, np.pad(pixels, 5, constant_values=pixels.min()))


def test_bone_with_the_value_of_the_padding_stays():
    pixels = np.pad(PLAIN // 2, 5, constant_values=4095)
    pixels[20, 20] = 4095
    greys = read(dicom_bytes(pixels, PixelPaddingValue=word(4095))).pixels
    assert (greys[0, 0], greys[20, 20]) == (0, 4095)


def rectangle(left, right, top, bottom):
    edges = {"LeftVertical": left, "RightVertical": right, "UpperHorizontal": top, "LowerHorizontal": bottom}
    return {"ShutterShape": "RECTANGULAR"} | {f"Shutter{name}Edge": value for name, value in edges.items()}


CIRCLE = {"ShutterShape": "CIRCULAR", "CenterOfCircularShutter": [31, 21], "RadiusOfCircularShutter": 10}
POLYGON = {"ShutterShape": "POLYGONAL", "VerticesOfThePolygonalShutter": [1, 1, 1, 40, 48, 40]}


@pytest.mark.parametrize(
    ("tags", "shown", "hidden"),
    [
        (rectangle(5, 30, 11, 40), [(10, 29), (39, 4)], [(9, 29), (39, 3), (40, 10), (20, 30)]),
        (CIRCLE, [(30, 29), (39, 20)], [(30, 32), (42, 20)]),
        (CIRCLE | {"PixelSpacing": [0.2, 0.1]}, [(30, 29), (34, 20)], [(39, 20)]),
        (POLYGON, [(5, 30)], [(40, 5)]),
        (
            rectangle(1, 40, 1, 35) | CIRCLE | {"ShutterShape": ["RECTANGULAR", "CIRCULAR"]},
            [(33, 20)],
            [(38, 20), (33, 2)],
        ),
    ],
)
def test_shutters_hide_what_lies_behind_them(tags, shown, hidden):
    greys = read(dicom_bytes(**tags)).pixels
    assert [greys[place] for place in shown] == [PLAIN[place] for place in shown]
    assert [greys[place] for place in hidden] == [greys.min()] * len(hidden)


@pytest.mark.parametrize(("rows", "hides"), [(48, True), (47, False)])
def test_a_bitmap_shutter_hides_its_set_bits(rows, hides):
    data, covered = dataset(ShutterShape="BITMAP", ShutterOverlayGroup=0x6002), np.zeros(PLAIN.shape, bool)
    covered[30:, 3:14] = True
    data.add_new(0x60020010, "US", rows)
    data.add_new(0x60020011, "US", 40)
    data.add_new(0x60023000, "OW", np.packbits(covered, bitorder="little").tobytes())
    np.testing.assert_array_equal(read(to_bytes(data)).pixels, np.where(covered & hides, 0, PLAIN))


@pytest.mark.parametrize(
    "tags",
    [
        rectangle(0, 0, 0, 0),
        rectangle(30, 5, 1, 40),
        rectangle(1, 2, 1, 2),
        rectangle(500, 600, 500, 600),
        rectangle(b"left", 30, 11, None),
        CIRCLE | {"RadiusOfCircularShutter": b"99999999999"},
        CIRCLE | {"CenterOfCircularShutter": 3},
        POLYGON | {"VerticesOfThePolygonalShutter": [1, 1, 40]},
        {"ShutterShape": "STAR"},
    ],
)
def test_a_malformed_shutter_is_ignored(tags):
    np.testing.assert_array_equal(read(dicom_bytes(**tags)).pixels, PLAIN)


@pytest.mark.parametrize(
    ("tags", "aspect", "width"),
    [
        ({}, 1, None),
        ({"PixelSpacing": [0.4, 0.2]}, 2, 0.2),
        ({"PixelSpacing": b"0,35\\0,35"}, 1, 0.35),
        ({"PixelSpacing": [0, 0], "ImagerPixelSpacing": [0.1, 0.2]}, 0.5, 0.2),
        ({"PixelAspectRatio": [4, 3]}, 4 / 3, None),
        ({"PixelSpacing": [100, 100]}, 1, None),
        ({"PixelSpacing": b"0.1"}, 1, None),
        ({"PixelSpacing": b"wide\\-1", "PixelAspectRatio": [1, 0]}, 1, None),
        ({"PixelSpacing": [0.1, 100]}, 1, None),
    ],
)
def test_spacing(tags, aspect, width):
    radiograph = read(dicom_bytes(**tags))
    assert (radiograph.pixel_aspect, radiograph.pixel_width_mm) == (aspect, width)
