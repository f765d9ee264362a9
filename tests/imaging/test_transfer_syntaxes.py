import imagecodecs
import numpy as np
import pytest
from pydicom import uid

from di_desktop.domain.errors import RefusedError
from di_desktop.imaging.errors import CutShortError, SeveralFramesError
from tests.imaging.builders import ENCODERS, dataset, dicom_bytes, gradient, item, read, set_fragments, to_bytes

NATIVE = [uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian, uid.ExplicitVRBigEndian]
LOSSY = [uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLSNearLossless, uid.JPEG2000, uid.HTJ2K]
LOSSLESS = [*NATIVE, uid.DeflatedExplicitVRLittleEndian, uid.RLELossless, *(s for s in ENCODERS if s not in LOSSY)]
each_lossless = pytest.mark.parametrize("syntax", LOSSLESS, ids=lambda syntax: syntax.keyword)
BYTES = gradient(top=255, dtype=np.uint8)


def without_meta(content):
    return content[144 + int.from_bytes(content[140:144], "little") :]


@each_lossless
@pytest.mark.parametrize("pixels", [gradient(), BYTES, gradient(47, 39)], ids=["12 bits", "8 bits", "odd size"])
def test_lossless_pixels_come_back_exactly(syntax, pixels):
    radiograph = read(dicom_bytes(pixels, syntax))
    np.testing.assert_array_equal(radiograph.pixels, pixels.astype(np.float32), strict=True)
    assert not radiograph.is_lossy


@pytest.mark.parametrize("syntax", LOSSY, ids=lambda syntax: syntax.keyword)
def test_lossy_pixels_come_back_nearly_and_say_so(syntax):
    pixels = BYTES if syntax == uid.JPEGBaseline8Bit else gradient()
    radiograph = read(dicom_bytes(pixels, syntax))
    np.testing.assert_allclose(radiograph.pixels, pixels, atol=0.02 * pixels.max())
    assert radiograph.is_lossy


@each_lossless
def test_colour_gives_its_luminance(syntax):
    colour = np.dstack([BYTES, BYTES[::-1], BYTES[:, ::-1]])
    np.testing.assert_allclose(read(dicom_bytes(colour, syntax)).pixels, colour @ [0.299, 0.587, 0.114], atol=1)


@pytest.mark.parametrize("photometric", ["YBR_FULL_422", "RGB"])
def test_colour_jpeg_is_grey_whatever_the_header_calls_it(photometric):
    content = dicom_bytes(np.dstack([BYTES] * 3), uid.JPEGBaseline8Bit, PhotometricInterpretation=photometric)
    np.testing.assert_allclose(read(content).pixels, BYTES, atol=2)


def test_native_colour_layouts():
    grey, neutral = np.dstack([BYTES] * 3), np.full_like(BYTES, 128)
    pairs = np.dstack([BYTES[:, ::2], BYTES[:, 1::2], neutral[:, ::2], neutral[:, ::2]])
    for content in (
        dicom_bytes(grey, PlanarConfiguration=1, PixelData=BYTES.tobytes() * 3),
        dicom_bytes(np.dstack([BYTES, neutral, neutral]), PhotometricInterpretation="YBR_FULL"),
        dicom_bytes(grey, PhotometricInterpretation="YBR_FULL_422", PixelData=pairs.tobytes()),
    ):
        np.testing.assert_array_equal(read(content).pixels, BYTES)


@pytest.mark.parametrize("dtype", [np.uint16, np.uint32])
def test_deep_colour(dtype):
    np.testing.assert_allclose(read(dicom_bytes(np.dstack([gradient(dtype=dtype)] * 3))).pixels, gradient(), atol=0.01)


def test_big_endian_bytes_in_words_are_swapped():
    data = dataset(BYTES, uid.ExplicitVRBigEndian, PixelData=BYTES.view(np.uint16).byteswap().tobytes())
    data["PixelData"].VR = "OW"
    np.testing.assert_array_equal(read(to_bytes(data)).pixels, BYTES)


@pytest.mark.parametrize("syntax", NATIVE)
@pytest.mark.parametrize("cut", [without_meta, lambda content: content[132:], lambda content: content[128:]])
def test_no_preamble_or_meta_group_is_needed(syntax, cut):
    np.testing.assert_array_equal(read(cut(dicom_bytes(syntax=syntax))).pixels, gradient())


@pytest.mark.parametrize("declared", [*NATIVE, uid.JPEG2000])
@pytest.mark.parametrize("actual", [*NATIVE, uid.JPEGLSLossless])
def test_a_wrongly_declared_syntax_is_read_as_written(declared, actual):
    head = dicom_bytes(syntax=declared)
    content = head.removesuffix(without_meta(head)) + without_meta(dicom_bytes(syntax=actual))
    np.testing.assert_array_equal(read(content).pixels, gradient())


@each_lossless
def test_of_several_frames_it_asks_which(syntax):
    frames = np.stack([gradient(), gradient()[::-1], gradient()[:, ::-1]])
    content = dicom_bytes(frames, syntax, NumberOfFrames=3)
    with pytest.raises(SeveralFramesError) as asked:
        read(content)
    assert asked.value.count == 3
    for index, frame in enumerate(frames):
        np.testing.assert_array_equal(read(content, index).pixels, frame)
    with pytest.raises(RefusedError, match="no frame 4"):
        read(content, 3)


@pytest.mark.parametrize("count", [1, 2])
def test_a_frame_may_span_fragments(count):
    frames = [gradient(), gradient()[::-1].copy()][:count]
    streams = [bytes(imagecodecs.jpegls_encode(frame)) for frame in frames]
    data = set_fragments(dataset(), uid.JPEGLSLossless, streams, fragments_per_frame=3, has_bot=False)
    data.NumberOfFrames = count
    np.testing.assert_array_equal(read(to_bytes(data), count - 1).pixels, frames[-1])


def test_jpeg_2000_may_be_wrapped_in_boxes():
    stream = bytes(imagecodecs.jpeg2k_encode(gradient(), codecformat="jp2"))
    content = to_bytes(set_fragments(dataset(), uid.JPEG2000Lossless, [stream]))
    np.testing.assert_array_equal(read(content).pixels, gradient())


def test_an_icon_is_not_taken_for_the_image_nor_trailing_bytes_for_damage():
    icon = item(Rows=2, Columns=2)
    icon.add_new("PixelData", "OB", bytes(4))
    np.testing.assert_array_equal(read(dicom_bytes(IconImageSequence=[icon]) + b"\xff" * 21).pixels, gradient())


@pytest.mark.parametrize("syntax", [s for s in LOSSLESS + LOSSY if s != uid.JPEGBaseline8Bit], ids=lambda s: s.keyword)
@pytest.mark.parametrize("share", [0.2, 0.5, 0.95])
def test_a_copy_that_stopped_is_refused(syntax, share):
    content = dicom_bytes(np.random.default_rng(0).integers(4096, size=(64, 64), dtype=np.uint16), syntax)
    with pytest.raises(CutShortError):
        read(content[: int(share * len(content))])


@pytest.mark.parametrize(
    ("syntax", "actual", "tags", "is_lossy"),
    [
        (uid.JPEG2000Lossless, uid.JPEG2000, {}, True),
        (uid.JPEG2000, uid.JPEG2000, {"LossyImageCompression": "00"}, True),
        (uid.JPEGLSLossless, uid.JPEGLSNearLossless, {}, True),
        (uid.JPEGLosslessSV1, uid.JPEGExtended12Bit, {}, True),
        (uid.JPEGLSLossless, uid.JPEGLSLossless, {"LossyImageCompression": "01"}, True),
        (uid.JPEGLSLossless, uid.JPEGLSLossless, {"LossyImageCompressionMethod": "ISO_10918_1"}, True),
        (uid.JPEGLSNearLossless, uid.JPEGLSLossless, {}, False),
        (uid.JPEG2000, uid.JPEG2000Lossless, {"LossyImageCompression": "00"}, False),
    ],
)
def test_loss_is_known_from_the_stream_or_from_the_images_history(syntax, actual, tags, is_lossy):
    data = dataset(syntax=actual, **tags)
    data.file_meta.TransferSyntaxUID = syntax
    assert read(to_bytes(data)).is_lossy is is_lossy


def test_video_is_refused_by_name():
    with pytest.raises(RefusedError, match="MPEG2"):
        read(to_bytes(set_fragments(dataset(), uid.MPEG2MPML, [bytes(64)])))
