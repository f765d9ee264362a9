"""Colours to greys."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray


def luminance(colours: NDArray[Any]) -> NDArray[Any]:
    """Of RGB or RGBA. Where the channels are equal, exactly their value."""
    return np.asarray(cv2.cvtColor(np.ascontiguousarray(colours), cv2.COLOR_RGB2GRAY))
