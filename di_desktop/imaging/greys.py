"""Colours to greys."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray


def luminance(colours: NDArray[Any]) -> NDArray[Any]:
    """Of rows x columns x RGB."""
    dtype = np.float32 if colours.itemsize > 2 else colours.dtype
    return np.asarray(cv2.cvtColor(np.ascontiguousarray(colours, dtype), cv2.COLOR_RGB2GRAY))
