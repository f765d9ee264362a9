"""The camera decides which part of the image is on screen. It never mirrors the open radiograph."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from di_desktop.domain.geometry import Frame, Point, Points

ZOOM_RANGE = (0.01, 40.0)
_UPRIGHT_ENOUGH_DEGREES = 25


@dataclass(frozen=True)
class Camera:
    """Maps the image to the screen, whose positions are counted from the middle of the view."""

    centre: Point
    pixel_aspect: float = 1.0
    zoom: float = 1.0
    """One pixel is so many screen units wide."""
    degrees: float = 0.0
    """The image is turned clockwise by this angle."""
    is_mirrored: bool = False
    """Its rows are reversed before it is turned. This is only for a picture that stands beside the patient's."""

    @property
    def axes(self) -> Points:
        """Returns, on screen, one step along the image's x and one along its y."""
        cos, sin = math.cos(math.radians(self.degrees)), math.sin(math.radians(self.degrees))
        height = -self.pixel_aspect if self.is_mirrored else self.pixel_aspect
        return self.zoom * np.array([[cos, sin], [-sin * height, cos * height]])

    def to_screen(self, points: ArrayLike) -> Points:
        return (np.asarray(points, float) - np.array(self.centre)) @ self.axes

    def to_image(self, points: ArrayLike) -> Points:
        return np.asarray(points, float) @ np.linalg.inv(self.axes) + np.array(self.centre)

    def panned(self, shift: ArrayLike) -> Self:
        return replace(self, centre=Point.of(self.to_image(-np.asarray(shift, float))))

    def zoomed(self, factor: float, about: ArrayLike = (0, 0)) -> Self:
        """Zooms so that what lies at `about` stays there."""
        zoom = float(np.clip(self.zoom * factor, *ZOOM_RANGE))
        return replace(self, centre=Point.of(self.to_image(about)), zoom=zoom).panned(about)

    def turned(self, degrees: float) -> Self:
        return replace(self, degrees=(self.degrees + degrees) % 360)

    def fingers_up(self, hand: Frame) -> Self:
        """Turns the fingers up, by quarter turns where those will do, so that the plate's edges stay level."""
        exact = math.degrees(math.atan2(hand.down.x, hand.down.y * self.pixel_aspect))
        quarters = 90 * round(exact / 90)
        return replace(self, degrees=(quarters if abs(exact - quarters) < _UPRIGHT_ENOUGH_DEGREES else exact) % 360)

    def fitted(self, outline: ArrayLike, view_size: ArrayLike) -> Self:
        on_screen = self.to_screen(outline)
        low, high = on_screen.min(axis=0), on_screen.max(axis=0)
        return self.panned(-(low + high) / 2).zoomed(float((np.asarray(view_size) / (high - low)).min()))
