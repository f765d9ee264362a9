"""The greys that the finder and the locator see, prepared in one way for training and inference."""

from dataclasses import replace

import cv2
import numpy as np

from di_desktop.domain.plane import Pixels, Plane


def unit_range(plane: Plane, inverted: bool = False) -> Plane:
    """From 0 to 1 with bone bright, so that whatever lies outside the image is as dark as its darkest part."""
    pixels = np.asarray(plane.pixels, np.float32)
    low, high = pixels.min(), pixels.max()
    return replace(plane, pixels=(high - pixels if inverted else pixels - low) / max(high - low, np.float32(1e-12)))


def local_contrast(pixels: Pixels) -> Pixels:
    """Each pixel's departure from its surroundings, in units of their own variation."""
    detail = pixels - cv2.GaussianBlur(pixels, (0, 0), 4)
    variation = np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), 4))
    # The floor keeps the noise of an empty background small.
    return np.asarray(detail / (variation + 0.3 * variation.mean() + 1e-5), np.float32)
