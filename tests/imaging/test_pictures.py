from io import BytesIO

import imagecodecs
import numpy as np
import pytest
from PIL import ExifTags, Image

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.patient import Patient
from di_desktop.imaging.errors import SeveralFramesError
from tests.imaging.builders import gradient, picture_bytes, read

BYTES, WORDS = gradient(top=255, dtype=np.uint8), gradient()


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize("pixels", [BYTES, WORDS])
def test_greys_come_back_exactly(kind, pixels):
    radiograph = read(picture_bytes(pixels, kind))
    np.testing.assert_array_equal(radiograph.pixels, pixels)
    assert (radiograph.patient, radiograph.is_lossy) == (Patient(), False)


@pytest.mark.parametrize(
    ("kind", "mode"), [("PNG", "RGBA"), ("PNG", "P"), ("PNG", "LA"), ("TIFF", "F"), ("BMP", "RGB")]
)
def test_other_modes(kind, mode):
    buffer = BytesIO()
    Image.fromarray(BYTES).convert(mode).save(buffer, kind)
    np.testing.assert_array_equal(read(buffer.getvalue()).pixels, BYTES)


@pytest.mark.parametrize("encode", [imagecodecs.png_encode, imagecodecs.tiff_encode])
def test_16_bit_colour_keeps_its_depth(encode):
    np.testing.assert_allclose(read(bytes(encode(np.dstack([WORDS] * 3)))).pixels, WORDS, atol=1)


@pytest.mark.parametrize("pixels", [BYTES, WORDS])
def test_a_tiff_whose_zero_is_white(pixels):
    content = bytes(imagecodecs.tiff_encode(pixels.max() - pixels, photometric="miniswhite"))
    np.testing.assert_array_equal(read(content).pixels, pixels)


@pytest.mark.parametrize("kind", ["JPEG", "AVIF", "PNG", "TIFF"])
@pytest.mark.parametrize(("orientation", "stored"), [(1, BYTES), (2, BYTES[:, ::-1]), (6, np.rot90(BYTES))])
def test_a_picture_is_turned_as_its_exif_says(kind, orientation, stored):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    np.testing.assert_allclose(read(picture_bytes(stored, kind, exif=exif, quality=95)).pixels, BYTES, atol=4)


def test_what_is_transparent_is_dark():
    alpha = np.pad(np.full_like(BYTES, 255), 4)
    content = picture_bytes(np.dstack([np.pad(BYTES, 4, constant_values=255), alpha]), "PNG")
    np.testing.assert_array_equal(read(content).pixels, np.pad(BYTES, 4))


def test_of_several_pages_it_asks_which():
    content = picture_bytes(BYTES, "TIFF", save_all=True, append_images=[Image.fromarray(BYTES[::-1])])
    with pytest.raises(SeveralFramesError):
        read(content)
    np.testing.assert_array_equal(read(content, 1).pixels, BYTES[::-1])


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "AVIF", "BMP"])
def test_a_copy_that_stopped_is_refused(kind):
    content = picture_bytes(BYTES, kind)
    with pytest.raises(RefusedError, match="Copy or export it again"):
        read(content[: len(content) * 3 // 4])


@pytest.mark.parametrize(
    ("kind", "options", "is_lossy"),
    [
        ("WEBP", {"lossless": True}, False),
        ("WEBP", {"quality": 95}, True),
        ("GIF", {}, False),
        ("PPM", {}, False),
        ("JPEG2000", {}, False),
        ("JPEG2000", {"irreversible": True}, True),
        ("TIFF", {"compression": "jpeg", "quality": 95}, True),
    ],
)
def test_other_formats_and_their_loss(kind, options, is_lossy):
    radiograph = read(picture_bytes(BYTES, kind, **options))
    np.testing.assert_allclose(radiograph.pixels, BYTES, atol=4 * is_lossy)
    assert radiograph.is_lossy is is_lossy
