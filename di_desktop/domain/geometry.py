"""Where a hand and its patches lie.

Positions are (x, y): column and row of the stored pixels, with whole numbers at pixel centres.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from di_desktop.domain.anatomy import DIGITS, INDEX, ROIS

Points = NDArray[np.float64]


class Point(NamedTuple):
    x: float
    y: float

    @classmethod
    def of(cls, pair: ArrayLike) -> Self:
        x, y = np.asarray(pair, float).tolist()
        return cls(x, y)


@dataclass(frozen=True)
class Frame:
    """A square laid on the image, in whose own axes the hand is an upright left hand.

    `right` and `down` are its sides in stored pixels, so it carries any turn, mirroring and oblong pixels.
    Its own coordinates run from -0.5 to 0.5.
    """

    centre: Point
    right: Point
    down: Point

    @classmethod
    def upright(cls, centre: ArrayLike, up: ArrayLike, side: float, mirrored: bool, pixel_aspect: float = 1.0) -> Self:
        """The frame whose top faces along `up`; `side` is in pixel widths."""
        to_square = np.array([1.0, pixel_aspect])
        angle = np.arctan2(*(np.asarray(up) * to_square)[::-1])
        down = -side * np.array([np.cos(angle), np.sin(angle)])
        right = np.array([down[1], -down[0]]) * (-1 if mirrored else 1)
        return cls(Point.of(centre), Point.of(right / to_square), Point.of(down / to_square))

    @property
    def axes(self) -> Points:
        return np.array([self.right, self.down])

    @property
    def side(self) -> float:
        """In pixel widths."""
        return float(np.hypot(self.right.x, self.down.x))

    @property
    def is_mirrored(self) -> bool:
        """Whether the stored pixels show a right hand."""
        return self.right.x * self.down.y < self.right.y * self.down.x

    @property
    def corners(self) -> Points:
        """Top left, top right, bottom right, bottom left."""
        return self.to_pixels([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])

    def to_pixels(self, points: ArrayLike) -> Points:
        return np.asarray(points, float) @ self.axes + np.array(self.centre)

    def from_pixels(self, points: ArrayLike) -> Points:
        return (np.asarray(points, float) - np.array(self.centre)) @ np.linalg.inv(self.axes)

    def moved_to(self, centre: ArrayLike) -> Self:
        return replace(self, centre=Point.of(centre))

    def adjusted(self, scale: float = 1.0, turn: float = 0.0, shift: ArrayLike = (0, 0), mirror: bool = False) -> Self:
        """Scaled, turned by radians, shifted by a share of its side and mirrored, all in its own axes."""
        cos, sin = scale * np.cos(turn), scale * np.sin(turn)
        right, down = np.array([[cos, sin], [-sin, cos]]) @ self.axes
        return type(self)(Point.of(self.to_pixels(shift)), Point.of(-right if mirror else right), Point.of(down))


@dataclass(frozen=True)
class Hand:
    """The 17 centres of one hand. They fix the size and direction of every patch."""

    centres: tuple[Point, ...]
    pixel_aspect: float = 1.0
    """A pixel's height over its width."""

    @classmethod
    def of(cls, centres: ArrayLike, pixel_aspect: float = 1.0) -> Self:
        return cls(tuple(Point(x, y) for x, y in np.asarray(centres, float).tolist()), pixel_aspect)

    @property
    def length(self) -> float:
        """In pixel widths: the mean of fingers II to IV, from the DIP along the joints to `wrist`."""
        square = np.array(self.centres) * (1.0, self.pixel_aspect)
        chains = square[[[*digit, INDEX["wrist"]] for digit in DIGITS[1:4]]]
        return float(np.linalg.norm(np.diff(chains, axis=1), axis=2).sum(axis=1).mean())

    @property
    def frame(self) -> Frame:
        """Centred on the hand, with a side of one hand length."""
        centres = np.array(self.centres)
        fingers = centres[[index for digit in DIGITS[1:] for index in digit]].mean(axis=0)
        base = centres[[INDEX["carpus"], INDEX["wrist"]]].mean(axis=0)
        up = fingers - base
        thumbward = centres[[*DIGITS[0], *DIGITS[1]]].mean(axis=0) - centres[[*DIGITS[3], *DIGITS[4]]].mean(axis=0)
        mirrored = bool(up[0] * thumbward[1] < up[1] * thumbward[0])
        return Frame.upright(base + 0.62 * up, up, self.length, mirrored, self.pixel_aspect)

    @property
    def patches(self) -> tuple[Frame, ...]:
        return _patches(self)


@lru_cache(maxsize=16)
def _patches(hand: Hand) -> tuple[Frame, ...]:
    """The results are kept, because each scoring, report and repaint asks for them."""
    centres, length, mirrored = np.array(hand.centres), hand.length, hand.frame.is_mirrored
    ups = (centres[INDEX[roi.axis[1]]] - centres[INDEX[roi.axis[0]]] for roi in ROIS)
    return tuple(
        Frame.upright(centre, up, roi.side * length, mirrored, hand.pixel_aspect)
        for roi, centre, up in zip(ROIS, centres, ups, strict=True)
    )
