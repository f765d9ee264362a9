"""Masks of what is no part of the exposure."""

import cv2
import numpy as np
from numpy.typing import NDArray

from di_desktop.domain.plane import Pixels

Mask = NDArray[np.bool_]


def darken(pixels: Pixels, hidden: Mask) -> None:
    darkest_shown, *_ = cv2.minMaxLoc(pixels, (~hidden).view(np.uint8))
    np.copyto(pixels, np.float32(darkest_shown), where=hidden)


def joined_to_edge(mask: Mask) -> Mask:
    framed = np.pad(mask.view(np.uint8), 1, constant_values=1)
    cv2.floodFill(framed, None, (0, 0), (2,))
    return framed[1:-1, 1:-1] == 2
