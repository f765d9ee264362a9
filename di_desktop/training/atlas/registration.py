"""Registering square images of like anatomy to one another, and averaging those that agree."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from skimage.registration import optical_flow_ilk

from di_desktop.domain.plane import Pixels

FLOW_RADIUS, LONGEST_STEP = 6, 5


class Rounds(NamedTuple):
    """How a set of images is registered."""

    side: int
    """The flow is found at half this size, and then at this size."""
    coarse: tuple[float, ...]
    fine: tuple[float, ...]
    """The smoothing of each round's flow at those two sizes, in their pixels."""
    is_cautious: bool = False
    """A step is taken only where it helps. In a whole hand a joint is so small that the flow can slip past it."""


def blurred(image: Pixels, sigma: float) -> Pixels:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma), np.float32)


def resized(image: Pixels, side: int) -> Pixels:
    method = cv2.INTER_AREA if side < len(image) else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, (side, side), interpolation=method), np.float32)


def sampled(image: Pixels, positions: Pixels, method: int = cv2.INTER_CUBIC) -> Pixels:
    """Beyond the image its edge is repeated, so that a forearm runs on and no false edge arises."""
    return np.asarray(cv2.remap(image, positions, None, method, borderMode=cv2.BORDER_REPLICATE), np.float32)


def grid(side: int) -> Pixels:
    """Returns each pixel's own (x, y)."""
    return np.dstack(np.meshgrid(*[np.arange(side, dtype=np.float32)] * 2))


def _edges(image: Pixels, side: int) -> Pixels:
    """Shrinks the image, and keeps its edges at a like strength whatever the exposure."""
    small = resized(image, side)
    detail = blurred(small, 0.6) - blurred(small, 3)
    variation = np.sqrt(blurred(detail * detail, 5))
    return np.asarray(detail / (variation + 0.5 * variation.mean() + 1e-6), np.float32)


def _enlarged(flow: Pixels, side: int) -> Pixels:
    return resized(flow, side) * np.float32(side / len(flow))


def _round(images: Sequence[Pixels], flows: Sequence[Pixels], sigma: float, is_cautious: bool) -> list[Pixels]:
    """Improves each image's flow towards the mean of all."""
    own = grid(len(images[0]))
    moved = np.array([sampled(image, own + flow) for image, flow in zip(images, flows, strict=True)])
    mean = moved.mean(axis=0)
    mean *= moved.std() / mean.std()
    # A flow means something only at an edge, so the edges carry their surroundings along.
    weight = blurred(mean * mean, 1.5) + 0.02
    total = blurred(weight, sigma)[..., None]
    improved = []
    for flow, image in zip(flows, moved, strict=True):
        step = np.dstack(optical_flow_ilk(mean, image, radius=FLOW_RADIUS, num_warp=1)[::-1])
        if is_cautious:
            after = sampled(image, own + step, cv2.INTER_LINEAR)
            step *= (blurred((after - mean) ** 2, 3) < blurred((image - mean) ** 2, 3))[..., None]
        step = step.clip(-LONGEST_STEP, LONGEST_STEP)
        both = step + sampled(flow, own + step, cv2.INTER_LINEAR)
        improved.append(blurred(weight[..., None] * both, sigma) / total)
    # What all flows share would bend the bones away from their typical shape.
    shared = blurred(np.median(improved, axis=0), sigma)
    return [flow - shared for flow in improved]


def registered(images: Sequence[Pixels], rounds: Rounds) -> list[Pixels]:
    """Warps the images onto their common shape, by optical flow."""
    flows: list[Pixels] = [np.zeros((2, 2, 2), np.float32)] * len(images)
    for side, sigmas in ((rounds.side // 2, rounds.coarse), (rounds.side, rounds.fine)):
        edges = [_edges(image, side) for image in images]
        flows = [_enlarged(flow, side) for flow in flows]
        for sigma in sigmas:
            flows = _round(edges, flows, sigma, rounds.is_cautious)
    own = grid(len(images[0]))
    return [sampled(image, own + _enlarged(flow, len(own))) for image, flow in zip(images, flows, strict=True)]


def best_average(images: Sequence[Pixels], kept: int, side: int, sigma: float) -> tuple[Pixels, Pixels]:
    """Averages at each place the `kept` images that agree best with the median within about `sigma` of `side` pixels.

    That drops a failed registration, a marker or a film's edge. Also returns each image's share of the result.
    """
    edges = np.array([_edges(image, side) for image in images])
    typical = np.median(edges, axis=0)
    misfits = np.array([blurred((image - typical) ** 2, sigma) for image in edges])
    is_kept = misfits.argsort(axis=0).argsort(axis=0) < kept
    weights = [blurred(mask.astype(np.float32), sigma / 2) / np.float32(kept) for mask in is_kept]
    mean, ranked = np.zeros_like(images[0]), np.sort(images, axis=0)
    for image, weight in zip(images, weights, strict=True):
        # A speck is too small to count as a misfit.
        mean += image.clip(ranked[2], ranked[-3]) * resized(weight, len(image))
    return mean, np.mean(weights, axis=(1, 2))
