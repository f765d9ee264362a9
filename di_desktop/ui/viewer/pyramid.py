"""Keeps the image at halving sizes, so that a frame costs the screen's pixels and not the image's."""

import cv2
import numpy as np
from numpy.typing import NDArray

from di_desktop.domain.geometry import Points
from di_desktop.domain.plane import Pixels, Plane
from di_desktop.ui.viewer.camera import Camera


class Pyramid:
    def __init__(self, pixels: NDArray[np.float32]) -> None:
        self._levels = [Plane(pixels)]

    @property
    def outline(self) -> Points:
        return np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * self._levels[0].size - 0.5

    def seen_by(self, camera: Camera, width: int, height: int) -> Pixels:
        """Returns the pixels in view. Beyond the image's edge, the edge's values continue."""
        plane = self._level(max(0, int(-np.log2(camera.zoom * max(1, camera.pixel_aspect)))))
        first_pixel = plane.from_stored(camera.to_image((0.5 - width / 2, 0.5 - height / 2)))
        matrix = np.column_stack([*(np.linalg.inv(camera.axes) / plane.step), first_pixel])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        seen = cv2.warpAffine(plane.pixels, matrix, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(seen, np.float32)

    def _level(self, halvings: int) -> Plane:
        while len(self._levels) <= halvings and self._levels[-1].size.min() >= 2:
            finer = self._levels[-1]
            even = finer.cropped((0, 0), finer.size // 2 * 2)  # Exact halving is several times as fast.
            self._levels.append(even.shrunk(finer.step * 2))
        return self._levels[min(halvings, len(self._levels) - 1)]
