"""The scorer's input, prepared in one way for training and inference."""

from collections.abc import Sequence

import numpy as np

from di_desktop.domain.anatomy import DIGIT_ROI_COUNT
from di_desktop.domain.geometry import Frame, Hand
from di_desktop.domain.plane import Pixels, Plane
from di_desktop.networks.description import ScorerConfig

WHOLE_HAND_LENGTHS = 1.6


def at_scoring_size(plane: Plane, hand: Hand, config: ScorerConfig) -> Plane:
    return plane.shrunk_for(hand.frame, config.hand_length_pixels)


def standardised(tiles: Pixels) -> Pixels:
    """Each tile by the mean and SD of its middle, so that a marker or a collimator's edge at its rim sets no scale."""
    rim = tiles.shape[-1] // 8
    middle = tiles[:, rim:-rim, rim:-rim]
    mean, deviation = middle.mean(axis=(1, 2), keepdims=True), middle.std(axis=(1, 2), keepdims=True)
    result: Pixels = np.clip((tiles - mean) / np.maximum(deviation, 1e-6), -4, 4)
    return result


def cut_tiles(plane: Plane, hand_frame: Frame, patches: Sequence[Frame], config: ScorerConfig) -> list[Pixels]:
    """A stack of tiles for each of the scorer's ImSSNs."""
    if config.whole_image:
        return [plane.cut(hand_frame.adjusted(WHOLE_HAND_LENGTHS), config.whole_image_side)[None]]
    parts = (patches[:DIGIT_ROI_COUNT], config.digit_side), (patches[DIGIT_ROI_COUNT:], config.wrist_side)
    return [np.stack([plane.cut(patch, side) for patch in part]) for part, side in parts]


def roi_positions(hand_frame: Frame, patches: Sequence[Frame]) -> Pixels:
    """Each centre in the upright left hand's frame, as a share of the whole-image input, from -0.5 to 0.5."""
    return hand_frame.adjusted(WHOLE_HAND_LENGTHS).from_pixels([patch.centre for patch in patches]).astype(np.float32)
