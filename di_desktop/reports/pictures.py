"""The group colours, display greys and enlarged patches that the window and the reports share."""

import numpy as np
from numpy.typing import NDArray

from di_desktop.domain.anatomy import Group
from di_desktop.domain.geometry import Frame
from di_desktop.domain.plane import Pixels, Plane
from di_desktop.domain.radiograph import Radiograph, Window
from di_desktop.settings.folders import RESOURCES

Picture = NDArray[np.uint8]

FONT_PATH = RESOURCES / "fonts" / "wqy-microhei.ttc"
GROUP_COLOURS: dict[Group, str] = {"A": "#56B4E9", "B": "#F0E442", "C": "#D55E00", "D": "#009E73"}
"""From Okabe and Ito's palette for colour-blind readers."""


def display_greys(pixels: Pixels, window: Window) -> Picture:
    return _bytes(pixels, window.low, window.high, window.curve)


def stretched_greys(pixels: Pixels, is_inverted: bool = False, region: NDArray[np.bool_] | bool = True) -> Picture:
    """Over the range of the pixels in `region`. NaN, for what lies outside the image, is black."""
    pixels = -pixels if is_inverted else pixels
    inside = pixels[np.isfinite(pixels) & region]
    low, high = np.percentile(inside[:: inside.size // 50_000 + 1], (1, 99.8)) if inside.size else (0, 1)
    return _bytes(pixels, low, high)


def patch_picture(radiograph: Radiograph, patch: Frame, side: int, is_inverted: bool = False) -> Picture:
    """An ROI's patch as side x side greys: upright, never mirrored, and with its own contrast."""
    frame = patch.adjusted(mirror=patch.is_mirrored)
    return stretched_greys(Plane(radiograph.pixels).view(frame, side, outside=np.nan), is_inverted)


def _bytes(pixels: Pixels, low: float, high: float, curve: Pixels | None = None) -> Picture:
    share = (pixels - low) / ((high - low) or 1)
    np.fmin(np.fmax(share, 0, out=share), 1, out=share)  # Unlike `clip`, this makes NaN black.
    if curve is not None:
        share = curve[np.rint(share * (len(curve) - 1)).astype(np.intp)]
    share *= 255
    return np.rint(share, out=share).astype(np.uint8)
