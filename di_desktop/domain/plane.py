"""Cropping, shrinking and cutting pixels without losing the way back to the stored ones."""

from dataclasses import dataclass, field
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from di_desktop.domain.geometry import Frame, Points

Pixels = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Plane:
    """Pixels with their place in the stored image. They must not change once it has been shrunk."""

    pixels: NDArray[Any]
    corner: Points = field(default_factory=lambda: np.full(2, -0.5))
    """The stored position of the outer corner of its first pixel."""
    step: Points = field(default_factory=lambda: np.ones(2))
    """Stored pixels in one of its own, along x and y."""
    _half: list[Self] = field(default_factory=list, init=False, repr=False)
    """It is kept here because, before Python 3.12, `cached_property` would make all threads wait for one."""

    @property
    def size(self) -> Points:
        return np.array(self.pixels.shape[::-1], float)

    @property
    def extent(self) -> Points:
        """Width and height in stored pixels."""
        return self.size * self.step

    def from_stored(self, points: ArrayLike) -> Points:
        return (np.asarray(points, float) - self.corner) / self.step - 0.5

    def cropped(self, start: ArrayLike, stop: ArrayLike) -> Self:
        """From the (x, y) index `start` up to `stop`; at least one pixel is kept."""
        first = np.clip(np.floor(start), 0, self.size - 1).astype(int)
        end = np.clip(np.ceil(stop), first + 1, self.size).astype(int)
        if (end - first == self.size).all():
            return self
        return type(self)(self.pixels[first[1] : end[1], first[0] : end[0]], self.corner + first * self.step, self.step)

    def around(self, frame: Frame) -> Self:
        corners = self.from_stored(frame.corners)
        return self.cropped(corners.min(axis=0) - 2, corners.max(axis=0) + 3)

    def shrunk(self, step: ArrayLike) -> Self:
        """Averaged by area until a pixel spans `step` stored ones; never enlarged."""
        size = np.clip(np.round(self.extent / np.asarray(step)), 1, self.size).astype(int)
        if (size == self.size).all():
            return self
        if (self.size >= 4 * size).all():
            return self._halved().shrunk(step)
        return self._resized(size)

    def _halved(self) -> Self:
        """Halving is several times as fast as any other factor, and every smaller size starts from it."""
        if not self._half:
            even = self.cropped((0, 0), self.size // 2 * 2)
            self._half.append(even._resized((even.size // 2).astype(int)))
        return self._half[0]

    def _resized(self, size: NDArray[np.int_]) -> Self:
        pixels = cv2.resize(self.pixels, size.tolist(), interpolation=cv2.INTER_AREA)
        return type(self)(pixels, self.corner, self.extent / size)

    def shrunk_for(self, frame: Frame, side: float) -> Self:
        """As fine as is needed for `side` pixels across the frame."""
        return self.shrunk(np.linalg.norm(frame.axes, axis=0) / side)

    def cut(self, frame: Frame, side: int, outside: float = 0.0) -> Pixels:
        """The frame's content as side x side pixels. It interpolates only: shrink first where the plane is finer."""
        first_pixel = self.from_stored(frame.to_pixels(np.full(2, 0.5 / side - 0.5)))
        matrix = np.column_stack([*(frame.axes / self.step / side), first_pixel])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(self.pixels, matrix, (side, side), flags=flags, borderValue=(outside,))
        return np.asarray(cut, np.float32)

    def view(self, frame: Frame, side: int, outside: float = 0.0) -> Pixels:
        """`cut`, free of aliasing."""
        return self.around(frame).shrunk_for(frame, side).cut(frame, side, outside)
