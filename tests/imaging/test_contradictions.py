"""Where header and pixel data disagree, the image is read as it was made or the disagreement is named."""

import struct
from io import BytesIO

import cv2
import imagecodecs
import numpy as np
import pytest
from PIL import Image
from pydicom import uid

from di_desktop.domain.errors import RefusedError
from di_desktop.imaging.errors import ContradictionError, CutShortError, SeveralFramesError
from di_desktop.settings.folders import SAMPLE
from tests.imaging.builders import ENCODERS, dataset, dicom_bytes, read, set_fragments, to_bytes

ROWS, COLUMNS = 240, 180
SHAPE = cv2.resize(read(SAMPLE.read_bytes()).pixels, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
NOISE = np.random.default_rng(0).normal(0, 10, SHAPE.shape)
HAND = (100 + 3800 * (SHAPE - SHAPE.min()) / np.ptp(SHAPE) + NOISE).astype(np.uint16)
BYTES = (HAND >> 4).astype(np.uint8)
COLOUR = np.dstack([BYTES] * 3)
STREAMS = [uid.JPEGExtended12Bit, uid.JPEGLosslessSV1, uid.JPEGLSLossless, uid.JPEG2000Lossless, uid.HTJ2KLossless]
each_stream = pytest.mark.parametrize("syntax", STREAMS, ids=lambda syntax: syntax.keyword)
PIXEL_TAG, DELIMITER = b"\xe0\x7f\x10\x00", b"\xfe\xff\xdd\xe0\0\0\0\0"


def retagged(pixels, syntax=uid.ExplicitVRLittleEndian, **tags):
    data = dataset(pixels, syntax)
    data.update(tags)
    return to_bytes(data)


def with_value(syntax, value, is_defined=True):
    content = dicom_bytes(HAND, syntax)
    length = struct.pack("<I", len(value) if is_defined else 0xFFFFFFFF)
    return content[: content.index(PIXEL_TAG)] + PIXEL_TAG + b"OB\0\0" + length + value


def items(*values):
    return b"".join(b"\xfe\xff\x00\xe0" + struct.pack("<I", len(value)) + value for value in values)


def stream(syntax):
    return bytes(ENCODERS[syntax](HAND, 12))


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.RLELossless, uid.JPEGLSLossless])
@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        *((rows, COLUMNS) for rows in (ROWS + 1, 2 * ROWS, ROWS // 2, ROWS * 3 // 4)),
        *((ROWS, columns) for columns in (COLUMNS + 1, COLUMNS - 1, COLUMNS - 2, COLUMNS // 2)),
        (ROWS - 1, COLUMNS - 1),
        (ROWS // 2, COLUMNS // 2),
        (128, 128),
    ],
)
def test_a_wrong_size_is_named(syntax, rows, columns):
    with pytest.raises(ContradictionError, match=f"{columns} × {rows} pixels"):
        read(retagged(HAND, syntax, Rows=rows, Columns=columns))


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.RLELossless])
@pytest.mark.parametrize(
    ("pixels", "tags"),
    [
        (HAND, {"Rows": COLUMNS, "Columns": ROWS}),
        (HAND, {"BitsAllocated": 8}),
        (HAND, {"BitsAllocated": 32}),
        (BYTES, {"BitsAllocated": 16}),
        (BYTES, {"SamplesPerPixel": 3}),
        (COLOUR, {"SamplesPerPixel": 1}),
        (np.pad(BYTES, ((0, 0), (0, 2))), {"Columns": COLUMNS}),
    ],
)
def test_wrong_depths_and_exchanged_sides_are_named(syntax, pixels, tags):
    with pytest.raises(ContradictionError):
        read(retagged(pixels, syntax, **tags))


@pytest.mark.parametrize(
    ("pixels", "tags", "cause"),
    [
        (COLOUR, {"PlanarConfiguration": 1}, "PlanarConfiguration"),
        (COLOUR, {"PixelData": BYTES.tobytes() * 3}, "PlanarConfiguration"),
        (HAND, {"PixelData": HAND.byteswap().tobytes()}, "opposite order"),
        (HAND, {"PixelData": HAND.byteswap().tobytes(), "BitsStored": 16}, "opposite order"),
        (HAND.astype(np.uint32), {"BitsAllocated": 16}, "bytes and not"),
        (HAND, {"PixelData": b""}, "holds 0 bytes"),
        (HAND, {"PixelData": HAND.tobytes() + bytes(999), "NumberOfFrames": 2}, "2 frames"),
    ],
)
def test_other_contradictions_are_named(pixels, tags, cause):
    with pytest.raises(ContradictionError, match=cause):
        read(retagged(pixels, **tags))


@pytest.mark.parametrize(
    "surplus", [bytes(2), bytes(5000), np.random.default_rng(0).bytes(5000), HAND.tobytes()], ids=len
)
def test_padding_and_further_frames_do_no_harm(surplus):
    np.testing.assert_array_equal(read(retagged(HAND, PixelData=HAND.tobytes() + surplus)).pixels, HAND)


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.RLELossless, uid.JPEGLosslessSV1])
def test_only_frames_that_exist_are_offered(syntax):
    np.testing.assert_array_equal(read(retagged(HAND, syntax, NumberOfFrames=3)).pixels, HAND)
    two = dataset(np.stack([HAND, HAND[:, ::-1]]), syntax, NumberOfFrames=2)
    two.NumberOfFrames = 5
    with pytest.raises(SeveralFramesError, match="2 frames"):
        read(to_bytes(two))
    del two.NumberOfFrames
    np.testing.assert_array_equal(read(to_bytes(two)).pixels, HAND)


@pytest.mark.parametrize("syntax", STREAMS[1:])
@pytest.mark.parametrize(
    "tags",
    [{"BitsAllocated": 8}, {"BitsAllocated": 12}, {"SamplesPerPixel": 3}, {"Rows": COLUMNS, "Columns": ROWS}],
    ids=str,
)
def test_a_compressed_image_describes_itself(syntax, tags):
    np.testing.assert_array_equal(read(retagged(HAND, syntax, **tags)).pixels, HAND)


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.JPEG2000Lossless])
@pytest.mark.parametrize("bits", [12, 16])
def test_a_wrong_sign_does_not_wrap_the_greys(syntax, bits):
    unsigned = HAND << bits - 12
    signed = (unsigned.astype(int) - (1 << bits - 1)).astype(np.int16)
    for pixels, wrong in ((unsigned, 1), (signed, 0)):
        content = dicom_bytes(pixels, syntax, BitsStored=bits, PixelRepresentation=wrong)
        np.testing.assert_array_equal(read(content).pixels, pixels)


@pytest.mark.parametrize(
    "tags",
    [
        *({"BitsStored": bits} for bits in (1, 4, 6, 8)),
        {"RescaleSlope": "1e-9", "RescaleIntercept": 1000},
        {"PixelPaddingValue": b"\0\0", "PixelPaddingRangeLimit": b"\xff\x0f"},
    ],
    ids=str,
)
def test_no_tag_makes_a_hand_blank_or_noise(tags):
    np.testing.assert_array_equal(read(dicom_bytes(HAND, **tags)).pixels, HAND)


def test_rows_that_a_header_leaves_out_may_start_in_a_margin():
    with pytest.raises(ContradictionError):
        read(retagged(np.pad(HAND, ((50, 0), (0, 0))), Rows=43))


def test_other_sides_of_the_same_area_are_named():
    with pytest.raises(ContradictionError, match=f"rows are {COLUMNS} pixels long"):
        read(retagged(HAND, Rows=2 * ROWS, Columns=COLUMNS // 2))


def test_grid_lines_and_repeated_hands_are_no_contradiction():
    lined = HAND + np.resize([0, 90], ROWS).astype(np.uint16)[:, None]
    for pixels in (lined, np.hstack([HAND, HAND]), np.vstack([HAND, HAND]), HAND[::3], HAND[:, ::3]):
        np.testing.assert_array_equal(read(dicom_bytes(pixels, BitsStored=16)).pixels, pixels)


@each_stream
def test_a_whole_stream_is_read_however_it_is_framed(syntax):
    whole, expected = stream(syntax), read(dicom_bytes(HAND, syntax)).pixels
    for content in (
        with_value(syntax, whole),
        with_value(syntax, whole + DELIMITER, is_defined=False),
        with_value(uid.ExplicitVRLittleEndian, whole),
        with_value(syntax, items(b"", whole)),
        with_value(syntax, items(whole) + DELIMITER, is_defined=False),
        with_value(syntax, items(b"", whole), is_defined=False),
        with_value(syntax, items(b"\x63\0\0\0", whole[:500], whole[500:], b"") + DELIMITER, is_defined=False),
        with_value(syntax, items(b"", whole[:-2]) + DELIMITER, is_defined=False),
        with_value(syntax, items(b"", whole[:-2] + b"\0") + DELIMITER, is_defined=False),
    ):
        np.testing.assert_array_equal(read(content).pixels, expected)


def test_uncompressed_pixels_are_read_however_they_are_framed():
    for content in (
        with_value(uid.JPEG2000, HAND.tobytes()),
        with_value(uid.ExplicitVRLittleEndian, HAND.tobytes() + DELIMITER, is_defined=False),
        with_value(uid.ExplicitVRLittleEndian, items(b"", HAND.tobytes()) + DELIMITER, is_defined=False),
        with_value(uid.ExplicitVRLittleEndian, HAND.tobytes() + bytes(64))[:-64],
    ):
        np.testing.assert_array_equal(read(content).pixels, HAND)


@each_stream
@pytest.mark.parametrize("share", [0.002, 0.3, 0.6, 0.99])
def test_part_of_a_stream_is_never_read_and_only_a_cut_file_is_called_so(syntax, share):
    part = stream(syntax)[: int(share * len(stream(syntax)))]
    with pytest.raises(RefusedError, match="stops before its end"):
        read(to_bytes(set_fragments(dataset(HAND), syntax, [part])))
    with pytest.raises(RefusedError, match=r"stops before its end|damaged"):
        read(to_bytes(set_fragments(dataset(HAND), syntax, [part + b"\xff\xd9"])))
    with pytest.raises(CutShortError):
        read(with_value(syntax, items(b"", part), is_defined=False))


def jpeg_picture(pixels, **options):
    Image.fromarray(pixels).save(file := BytesIO(), "JPEG", **options)
    return file.getvalue()


def without_a_sector(content, share):
    start = int(share * len(content))
    return content[:start] + bytes(512) + content[start + 512 :]


@pytest.mark.parametrize("share", [0.2, 0.5, 0.8])
def test_a_jpeg_image_that_has_lost_a_sector_is_refused(share):
    in_dicom = (
        to_bytes(set_fragments(dataset(HAND), syntax, [without_a_sector(stream(syntax), share)]))
        for syntax in (uid.JPEGExtended12Bit, uid.JPEGLosslessSV1, uid.JPEGLSLossless)
    )
    for content in (*in_dicom, without_a_sector(jpeg_picture(BYTES, quality=90), share)):
        with pytest.raises(RefusedError, match=r"stops before its end|damaged"):
            read(content)


@pytest.mark.parametrize("margins", [(100, 0), (0, 100), (100, 100)])
@pytest.mark.parametrize("grey", [0, 2048, 4095])
def test_the_zeros_of_blank_margins_and_of_padding_are_no_lost_sector(margins, grey):
    pixels = np.pad(HAND, (margins, (0, 0)), constant_values=grey)
    whole = bytes(ENCODERS[uid.JPEGLosslessSV1](pixels, 12))
    for content in (whole, whole + bytes(600), whole[:-2] + bytes(600) + whole[-2:]):
        file = to_bytes(set_fragments(dataset(pixels), uid.JPEGLosslessSV1, [content]))
        np.testing.assert_array_equal(read(file).pixels, pixels)
    greys = (pixels >> 4).astype(np.uint8)
    for options in ({}, {"optimize": True}, {"progressive": True}, {"restart_marker_rows": 1}):
        plain, with_zeros = (jpeg_picture(greys, comment=comment, **options) for comment in (b"-", bytes(600)))
        np.testing.assert_array_equal(read(with_zeros).pixels, read(plain).pixels)


def test_a_whole_picture_with_zeros_is_read_whatever_bytes_it_ends_with():
    random = np.random.default_rng(0)
    for _ in range(500):
        greys = random.integers(0, 256, (64, 64), np.uint8)
        assert read(jpeg_picture(greys, quality=100, comment=bytes(600))).pixels.shape == greys.shape


def test_a_fragment_of_the_wrong_length_is_named():
    whole = stream(uid.JPEGLosslessSV1)
    with pytest.raises(RefusedError, match="fragments"):
        read(with_value(uid.JPEGLosslessSV1, items(b"", whole[:-99]) + whole[-99:] + DELIMITER, is_defined=False))


@pytest.mark.parametrize("padding", [(b"\0", b"\0"), (b"", b"\0"), (b"\0", b"")])
def test_run_length_segments_may_be_padded(padding):
    planes = (HAND >> 8, HAND & 255)
    segments = [
        bytes(imagecodecs.packbits_encode(plane.astype("u1").tobytes() + pad))
        for plane, pad in zip(planes, padding, strict=True)
    ]
    first, second = (segment + bytes(len(segment) % 2) for segment in segments)
    frame = struct.pack("<3I52x", 2, 64, 64 + len(first)) + first + second
    np.testing.assert_array_equal(read(to_bytes(set_fragments(dataset(HAND), uid.RLELossless, [frame]))).pixels, HAND)
