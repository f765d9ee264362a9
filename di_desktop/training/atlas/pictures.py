"""From chosen hands to one picture, of a joint or of the whole hand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from skimage import exposure, filters, measure, morphology

from di_desktop.analysis.tiles import standardised
from di_desktop.domain.anatomy import INDEX, Roi
from di_desktop.domain.geometry import Hand
from di_desktop.domain.plane import Pixels
from di_desktop.imaging.atlas import joint_window
from di_desktop.training.atlas.registration import Rounds, best_average, blurred, registered, resized
from di_desktop.training.atlas.shapes import cut, in_mean_pose
from di_desktop.training.data.hands import LabelledHand

FEWEST_AVERAGED = 10
FEWEST_HANDS = FEWEST_AVERAGED + 2
"""Two more than are averaged, so that the worst can always be dropped."""

RIM = 0.08
"""The share of a joint's side that is registered on each side of it and then cut off."""
WHOLE_SIDE, WHOLE_LENGTHS, WHOLE_SHIFT = 1024, 1.45, (0.08, -0.01)
DIGIT_SIDE, WRIST_SIDE = 192, 320
DIGIT_ROUNDS = Rounds(64, (4, 3, 2.5), (3, 2.2))
WRIST_ROUNDS = DIGIT_ROUNDS._replace(side=112)
WHOLE_ROUNDS = Rounds(320, (3, 2), (3, 2.2, 2), is_cautious=True)


class Average(NamedTuple):
    pixels: Pixels
    """From 0 to 1."""
    hands: int
    mean_months: float


def extent(roi: Roi) -> float:
    """Returns the picture's side in patch sides. A knuckle needs room for the metacarpal's growth plate."""
    return {"A": 0.85, "B": 0.85, "C": 1.1, "D": 1.0}[roi.group]


def _average(
    hands: Sequence[LabelledHand], images: Sequence[Pixels], side: int, sigma: float, lengths: float
) -> Average:
    """Averages registered images that span `lengths` hand lengths, and sharpens the more, the coarser they were."""
    kept = max(FEWEST_AVERAGED, len(hands) * 3 // 5)
    mean, shares = best_average(images, kept, side, sigma)
    length_pixels = float(shares @ [item.hand.length / item.plane.step[0] for item in hands])
    length = len(mean) / lengths
    sharp = filters.unsharp_mask(
        mean, radius=0.0023 * length, amount=900 / max(length_pixels, 200), preserve_range=True
    )
    # Evening out thick and thin parts leaves more greys for the bones.
    sharp -= 0.45 * blurred(mean, 0.03 * length)
    return Average(sharp.astype(np.float32), kept, float(shares @ [item.label.months for item in hands]))


def joint_picture(hands: Sequence[LabelledHand], roi: Roi) -> Average:
    side, rounds = (WRIST_SIDE, WRIST_ROUNDS) if roi.group == "D" else (DIGIT_SIDE, DIGIT_ROUNDS)
    rim = round(RIM * side)
    wider = extent(roi) * (side + 2 * rim) / side
    frames = [item.hand.patches[INDEX[roi.name]].adjusted(wider) for item in hands]
    if roi.group == "D":
        cuts, _ = in_mean_pose(hands, frames, side + 2 * rim)
    else:
        cuts = [cut(item, frame, side + 2 * rim) for item, frame in zip(hands, frames, strict=True)]
    images = registered(list(standardised(np.array(cuts))), rounds)
    average = _average(hands, images, rounds.side, 8, wider * roi.side)
    pixels = average.pixels[rim:-rim, rim:-rim]
    return average._replace(pixels=exposure.rescale_intensity(pixels, joint_window(pixels), (0.0, 1.0)))


def _scaled(pixels: Pixels) -> Pixels:
    """Puts the background of a whole hand's image at 0, and its brightest bone at 1."""
    rim = WHOLE_SIDE // 6
    low, high = np.quantile(pixels[rim:-rim:4, rim:-rim:4], [0.1, 0.99])
    return np.asarray(np.clip((pixels - low) / (high - low), -0.1, 1.5), np.float32)


def _silhouette(images: Sequence[Pixels], hand: Hand) -> Pixels:
    """Returns 1 on the hand, fading to 0 just beyond its skin."""
    side = WHOLE_SIDE // 2
    median = np.median([resized(image, side) for image in images], axis=0)
    parts = measure.label(morphology.isotropic_opening(blurred(median, 1) > 0.1, 5))
    x, y = (round(value / 2) for value in hand.centres[INDEX["carpus"]])
    near = morphology.isotropic_dilation(parts == parts[y, x], 4)
    return resized(blurred(near.astype(np.float32), 2), WHOLE_SIDE)


def whole_picture(hands: Sequence[LabelledHand]) -> tuple[Average, Hand]:
    """Also returns the picture's own 17 centres."""
    frames = [item.hand.frame.adjusted(WHOLE_LENGTHS, shift=WHOLE_SHIFT) for item in hands]
    posed, centres = in_mean_pose(hands, frames, WHOLE_SIDE)
    hand = Hand.of(centres.round(1))
    images = registered([_scaled(image) for image in posed], WHOLE_ROUNDS)
    average = _average(hands, images, WHOLE_ROUNDS.side, 5, WHOLE_LENGTHS)
    mask = _silhouette(images, hand)
    white = 1.05 * np.quantile(average.pixels[mask > 0.5], 0.999)
    shown = exposure.rescale_intensity(average.pixels, (0, white), (0.0, 1.0))
    return average._replace(pixels=shown * mask), hand
