"""PNG, JPEG, TIFF and the like. They name no patient, and are turned as any picture viewer turns them."""

import warnings
from io import BytesIO
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from di_desktop.domain.radiograph import Radiograph
from di_desktop.imaging.dicom.codestreams import check_no_sector_is_lost, open_codestream
from di_desktop.imaging.errors import CutShortError
from di_desktop.imaging.frames import chosen_frame
from di_desktop.imaging.greys import clear_non_finite
from di_desktop.imaging.limits import MAXIMUM_FRAMES, check_dimensions, too_many_pixels
from di_desktop.imaging.masks import darken
from di_desktop.imaging.windows import display_windows

# Our own limit on pixels applies, and a malformed EXIF block is no concern of the reader's.
warnings.filterwarnings("ignore", module=r"PIL\.")

_PNG_DEPTH_OFFSET = 24
_WHITE_IS_ZERO = 0


def read_picture(content: bytes, kind: str, frame: int | None) -> Radiograph:
    try:
        with Image.open(BytesIO(content), formats=[kind]) as image:
            check_dimensions(image.height, image.width)
            if kind in ("TIFF", "WEBP", "GIF"):
                pages = _pages(image)
                image.seek(pages[chosen_frame(frame, len(pages))])
            check_dimensions(image.height, image.width)
            is_lossy = _is_lossy(image, content)
            pixels = _deep_colour(content, image.tell()) if _is_deep_colour(image, content) else _greys(image)
            if image.format == "JPEG" and image.mode == "L":
                check_no_sector_is_lost(content)
    except Image.DecompressionBombError as error:
        raise too_many_pixels() from error
    except OSError as error:
        if "truncated" in str(error).lower():
            raise CutShortError from error
        raise
    return Radiograph(pixels, windows=display_windows(pixels), is_lossy=is_lossy)


def _is_lossy(image: Image.Image, content: bytes) -> bool:
    if image.format == "WEBP":
        return b"VP8L" not in content or b"VP8 " in content
    if image.format == "JPEG2000":
        return open_codestream(content).is_lossy
    return image.format in ("JPEG", "MPO", "AVIF") or "jpeg" in str(image.info.get("compression"))


def _pages(image: Image.Image) -> list[int]:
    """Those that are no thumbnail of another."""
    if image.format != "TIFF":
        return list(range(getattr(image, "n_frames", 1)))
    pages = []
    for page in range(MAXIMUM_FRAMES + 1):
        try:
            image.seek(page)
        except EOFError:
            break
        if not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1:
            pages.append(page)
    return pages or [0]


def _is_deep_colour(image: Image.Image, content: bytes) -> bool:
    """Pillow would keep only the upper 8 bits of these."""
    if image.mode not in ("RGB", "RGBA"):
        return False
    if image.format == "TIFF":
        return bool(np.max(image.getexif().get(ExifTags.Base.BitsPerSample, 8)) == 16)
    return image.format == "PNG" and content[_PNG_DEPTH_OFFSET] == 16


def _deep_colour(content: bytes, page: int) -> NDArray[np.float32]:
    _, pages = cv2.imdecodemulti(np.frombuffer(content, np.uint8), cv2.IMREAD_ANYDEPTH, None, (page, page + 1))
    return pages[0].astype(np.float32)


def _greys(image: Image.Image) -> NDArray[np.float32]:
    is_deep = image.mode.startswith(("I", "F"))
    is_white_zero = image.format == "TIFF" and (
        image.getexif().get(ExifTags.Base.PhotometricInterpretation) == _WHITE_IS_ZERO
    )
    ImageOps.exif_transpose(image, in_place=True)
    values: NDArray[Any] = np.asarray(image if is_deep or image.mode == "L" else image.convert("L"))
    pixels = values.astype(np.float32)
    if values.dtype.kind == "f":
        clear_non_finite(pixels)
    if is_deep and is_white_zero:  # Pillow inverts only 8 bits by itself.
        np.subtract(pixels.max(), pixels, out=pixels)
    if "A" in image.getbands():
        darken(pixels, np.asarray(image.getchannel("A")) == 0)
    return pixels
