"""Looking for hands: the finder proposes poses, and the locator examines each upright."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from di_desktop.analysis.contrast import local_contrast, unit_range
from di_desktop.analysis.engine import Engine
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.geometry import Frame, Hand
from di_desktop.domain.plane import Plane
from di_desktop.networks.views import (
    FINDER_SIDE,
    FINDER_STRIDE,
    LOCATOR_HAND_LENGTHS,
    LOCATOR_SIDE,
    TYPICAL_LENGTH,
    Kind,
)

MOST_GUESSES = 4
LEAST_PRESENCE = 0.3
SMALL_FOR_THE_FINDER = 42
"""Where hands are shorter than this many of its pixels, it looks again at a finer scale."""
SAME_HAND_LENGTHS = 0.45
SETTLED = 0.015
"""A pass that moves the frame by less than this share of its side is the last."""
LEAST_MARGINS = np.array([0.045 if roi.name == "wrist" else 0.025 for roi in ROIS])
"""From a centre to the field's edge, in hand lengths. The radius's growth plate can lie below its ROI's centre."""


class Guess(NamedTuple):
    frame: Frame
    """With a side of one hand length."""
    is_inverted: bool


@dataclass(frozen=True, eq=False)
class Sighting:
    hand: Hand
    is_inverted: bool
    kinds: NDArray[np.float32]
    """The probability of each `Kind`."""
    visible: NDArray[np.float32]
    """For each ROI, the probability that it lies inside the exposed field."""
    focus: NDArray[np.float32]
    """For each ROI, the share of its heat map that lies at its centre."""

    @property
    def hand_probability(self) -> float:
        return 1 - float(self.kinds[Kind.OTHER])


def _overlap(a: Frame, b: Frame) -> bool:
    return min(math.hypot(*a.from_pixels(b.centre)), math.hypot(*b.from_pixels(a.centre))) < SAME_HAND_LENGTHS


@dataclass(frozen=True)
class Search:
    engine: Engine
    plane: Plane
    pixel_aspect: float

    def sightings(self) -> list[Sighting]:
        """Everything that might be a hand, the likeliest first."""
        longest = float((self.plane.extent * (1, self.pixel_aspect)).max())
        whole = Frame.upright(self.plane.corner + self.plane.extent / 2, (0, -1), longest, False, self.pixel_aspect)
        overview = self.plane.shrunk_for(whole, 4 * FINDER_SIDE)
        found: list[Sighting] = []
        for side in (FINDER_SIDE, 2 * FINDER_SIDE, 4 * FINDER_SIDE):
            for guess in self._guesses(overview, whole, side):
                if not any(_overlap(guess.frame, seen.hand.frame) for seen in found if seen.hand_probability > 0.5):
                    found.append(self._follow(guess))
            if any(s.hand_probability > 0.5 and s.hand.length * side / longest > SMALL_FOR_THE_FINDER for s in found):
                break
        distinct: list[Sighting] = []
        for sighting in sorted(found, key=lambda seen: -seen.hand_probability):
            if not any(_overlap(sighting.hand.frame, seen.hand.frame) for seen in distinct):
                distinct.append(sighting)
        return [self._within_field(sighting) for sighting in distinct]

    def _within_field(self, sighting: Sighting) -> Sighting:
        """Takes the ROIs at the image's very edge for outside it, where the locator alone would waver."""
        inside = np.array(sighting.hand.centres) - self.plane.corner
        margins = (np.minimum(inside, self.plane.extent - inside) * (1, self.pixel_aspect)).min(axis=1)
        return replace(sighting, visible=sighting.visible * (margins >= LEAST_MARGINS * sighting.hand.length))

    def _guesses(self, overview: Plane, whole: Frame, side: int) -> list[Guess]:
        image = local_contrast(unit_range(overview.shrunk_for(whole, side)).cut(whole, side))
        poses = self.engine.poses(image[None])
        presence = poses[0].flatten()
        cells = side // FINDER_STRIDE
        guesses: list[Guess] = []
        for rank, cell in enumerate(np.argsort(-presence)):
            if len(guesses) == MOST_GUESSES or (rank and presence[cell] < LEAST_PRESENCE):
                break
            row, column = divmod(int(cell), cells)
            _, offset, up, log_length, mirrored, inverted = (part[0, row, column] for part in poses)
            centre = whole.to_pixels((np.array([column, row]) + 0.5 + offset) / cells - 0.5)
            length = whole.side * TYPICAL_LENGTH * float(np.exp(log_length[0])) / side
            frame = Frame.upright(centre, up @ whole.axes, length, bool(mirrored[0] > 0), self.pixel_aspect)
            if not any(_overlap(frame, guess.frame) for guess in guesses):
                guesses.append(Guess(frame, bool(inverted[0] > 0)))
        return guesses

    def _follow(self, guess: Guess) -> Sighting:
        """Passes of the locator, each in the frame that the last one found."""
        near = self.plane.around(guess.frame.adjusted(2.4)).shrunk_for(guess.frame, 1.6 * LOCATOR_SIDE)
        [sighting] = self._examine(near, [guess])
        if sighting.hand_probability < 0.9:
            frames = [guess.frame.adjusted(turn=turn, mirror=mirror) for turn in (0, np.pi) for mirror in (False, True)]
            others = [Guess(frame, guess.is_inverted) for frame in frames[1:]]
            others.append(Guess(guess.frame, not guess.is_inverted))
            sighting = max(sighting, *self._examine(near, others), key=lambda seen: seen.hand_probability)
        for _ in range(3):
            frame = sighting.hand.frame
            if sighting.hand_probability < 0.05 or not 0.4 < sighting.hand.length / guess.frame.side < 2.5:
                break
            # Two scales, so that the heat maps' grid falls differently on the hand.
            views = [Guess(frame.adjusted(scale), sighting.is_inverted) for scale in (0.96, 1.04)]
            sighting = _mean(self._examine(near, views))
            moves = frame.from_pixels(sighting.hand.frame.corners) - frame.from_pixels(frame.corners)
            if np.abs(moves).max() < SETTLED:
                break
        return sighting

    def _examine(self, near: Plane, guesses: Sequence[Guess]) -> list[Sighting]:
        frames = [guess.frame.adjusted(LOCATOR_HAND_LENGTHS) for guess in guesses]
        images = [
            local_contrast(unit_range(near.shrunk_for(frame, 1.15 * LOCATOR_SIDE), inverted).cut(frame, LOCATOR_SIDE))
            for frame, (_, inverted) in zip(frames, guesses, strict=True)
        ]
        centres, kinds, visible, focus = self.engine.landmarks(np.stack(images))
        return [
            Sighting(Hand.of(frame.to_pixels(centres[i]), self.pixel_aspect), inverted, kinds[i], visible[i], focus[i])
            for i, (frame, (_, inverted)) in enumerate(zip(frames, guesses, strict=True))
        ]


def _mean(sightings: Sequence[Sighting]) -> Sighting:
    first = sightings[0]
    return Sighting(
        Hand.of(np.mean([seen.hand.centres for seen in sightings], axis=0), first.hand.pixel_aspect),
        first.is_inverted,
        np.mean([seen.kinds for seen in sightings], axis=0),
        np.mean([seen.visible for seen in sightings], axis=0),
        np.mean([seen.focus for seen in sightings], axis=0),
    )
