"""Colours and floating-point values to usable greys."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from di_desktop.domain.plane import Pixels


def luminance(colours: NDArray[Any]) -> NDArray[Any]:
    """Of rows x columns x RGB."""
    dtype = np.float32 if colours.itemsize > 2 else colours.dtype
    return np.asarray(cv2.cvtColor(np.ascontiguousarray(colours, dtype), cv2.COLOR_RGB2GRAY))


def clear_non_finite(pixels: Pixels) -> None:
    is_number = np.abs(pixels) < 1e30
    if not is_number.all():
        pixels[~is_number] = pixels.min(where=is_number, initial=1e30)
