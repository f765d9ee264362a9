"""Bringing hands into one pose by their landmarks, before any optical flow."""

from collections.abc import Sequence

import numpy as np
from skimage import feature, transform

from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.geometry import Frame, Point, Points
from di_desktop.domain.plane import Pixels
from di_desktop.training.atlas.registration import grid, resized, sampled
from di_desktop.training.data.hands import LabelledHand
from di_desktop.training.data.shapes import anchors

SPLINE_SHRINK = 12
"""The spline is smooth, so it is worked out at one in this many pixels."""


def square(side: int) -> Frame:
    """Returns the frame that a whole picture fills."""
    return Frame(Point(side / 2 - 0.5, side / 2 - 0.5), Point(side, 0), Point(0, side))


def cut(item: LabelledHand, frame: Frame, side: int) -> Pixels:
    """Cuts with a cubic kernel, because small images are much enlarged."""
    plane = item.plane.around(frame.adjusted(1.1))
    origin, right, down = plane.from_stored(frame.to_pixels(square(side).from_pixels([(0, 0), (1, 0), (0, 1)])))
    positions = grid(side) @ np.array([right - origin, down - origin], np.float32) + origin.astype(np.float32)
    return sampled(plane.pixels.astype(np.float32), positions)


def forearm(item: LabelledHand) -> Frame:
    """Returns the wrist's patch, turned along the forearm's bones. No landmark tells how the wrist is bent."""
    patch, side = item.hand.patches[INDEX["wrist"]], 48
    shafts = patch.adjusted(0.6, shift=(0.05, 0.4))
    rows, columns = item.plane.from_stored(shafts.to_pixels(square(side).from_pixels(grid(side)))).T[::-1]
    height, width = item.plane.pixels.shape
    is_inside = ((rows > 3) & (rows < height - 4) & (columns > 3) & (columns < width - 4)).T
    tensor = feature.structure_tensor(cut(item, shafts, side), sigma=0.5, mode="nearest", order="rc")
    yy, xy, xx = (np.asarray(part) for part in tensor)
    # Edges across the arm are growth plates and the collimator's shadow.
    weight = is_inside * (xx > yy) / np.sqrt(xx + yy + 1e-6)
    return patch.adjusted(turn=np.arctan2(2 * (weight * xy).sum(), (weight * (xx - yy)).sum()) / 2)


def _anchors(item: LabelledHand) -> Points:
    """Returns the 17 centres first. The usual last two, which take the forearm to be straight, are replaced."""
    along = [(x, y) for x in (-0.25, 0.25) for y in (0.25, 0.7)]
    return np.concatenate([anchors(item.hand)[:-2], forearm(item).to_pixels(along)])


def in_mean_pose(hands: Sequence[LabelledHand], frames: Sequence[Frame], side: int) -> tuple[list[Pixels], Points]:
    """Cuts each hand's frame, bent by a thin-plate spline to the hands' mean pose. Also returns its 17 centres."""
    own = [_anchors(item) for item in hands]
    target = square(side).to_pixels(np.mean([f.from_pixels(p) for f, p in zip(frames, own, strict=True)], axis=0))
    coarse = square(side).to_pixels(square(side // SPLINE_SHRINK).from_pixels(grid(side // SPLINE_SHRINK)))
    images = []
    for item, points in zip(hands, own, strict=True):
        spline = transform.ThinPlateSplineTransform.from_estimate(target, item.plane.from_stored(points))
        positions = spline(coarse.reshape(-1, 2)).reshape(coarse.shape).astype(np.float32)
        images.append(sampled(item.plane.pixels.astype(np.float32), resized(positions, side)))
    return images, target[: len(INDEX)]
