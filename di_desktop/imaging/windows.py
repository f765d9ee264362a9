"""The ways to display an image: stored windows that show the bones, an automatic one, then the other stored ones."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from di_desktop.domain.messages import msg
from di_desktop.domain.plane import Pixels
from di_desktop.domain.radiograph import Window
from di_desktop.imaging.masks import Mask, joined_to_edge

_SAMPLE_SIDE = 160
_BROAD = 9
"""In pixels of the sample."""
_LEAST_EXPOSED = 0.05
CURVE_STEPS = 1024
_LEAST_SPREAD = 0.05
"""Of the greys from black to white, that a stored window must spread the image over."""
_DARKEST_HAND = 0.35
"""The automatic window lifts the hand's median grey to this."""


def display_windows(pixels: Pixels, stored: Iterable[Window] = ()) -> tuple[Window, ...]:
    exposed = np.sort(_exposed_sample(pixels))
    low, dark, bright, high = _percentiles(exposed, (1, 5, 95, 99.9)).tolist()
    if not low < high:
        return (Window(msg("Automatic window"), low, low + max(1.0, abs(low))),)
    levels = np.clip((exposed - low) / (high - low) * 255, 0, 255).astype(np.uint8)
    background, _ = cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)
    hand = _percentiles(exposed[levels > background], (10, 50, 90))
    automatic = Window(msg("Automatic window"), low, high, _lifting_curve((hand[1] - low) / (high - low)))
    offered = [window for window in stored if _shows(window, np.array([dark, bright]))]
    for_bone = [window for window in offered if _shows(window, hand)]
    return (*for_bone, automatic, *(window for window in offered if window not in for_bone))


def _percentiles(ordered: NDArray[np.float64], percents: tuple[float, ...]) -> NDArray[np.float64]:
    """One sort serves them all, and is quicker than `np.percentile`."""
    return np.interp(np.array(percents) / 100 * (ordered.size - 1), np.arange(ordered.size), ordered)


def _exposed_sample(pixels: Pixels) -> NDArray[np.float64]:
    """Some thousands of the pixels, less white borders, burnt-in markers and black masks."""
    steps = [max(1, side // _SAMPLE_SIDE) for side in pixels.shape]
    sample = pixels[:: steps[0], :: steps[1]].astype(np.float64)
    darkest, span = sample.min(), np.ptp(sample)
    inside = ~_margin(sample > darkest + 0.9 * span) & (sample < sample.max())
    if inside.mean() < _LEAST_EXPOSED:
        return sample.ravel()
    # A wrist is broad. Letters and the edges of a field are thin, and may be far brighter.
    broad = cv2.erode(
        np.where(inside, sample, darkest), np.ones((_BROAD, _BROAD), np.uint8), borderValue=(darkest,)
    ).max()
    lit = inside & ~_margin(sample < darkest + 0.1 * (broad - darkest))
    # A mask surrounds a far brighter field. A black background surrounds the fingers themselves.
    if _is_field(lit) and np.percentile(sample[lit], 5) > darkest + 0.4 * (broad - darkest):
        inside, darkest = lit, np.percentile(sample[lit], 1)
    exposed = sample[inside & (sample <= broad + 0.6 * (broad - darkest))]
    return exposed if exposed.size and np.ptp(exposed) else sample.ravel()


def _is_field(lit: Mask) -> bool:
    if lit.mean() < _LEAST_EXPOSED:
        return False
    return bool(lit.sum() > 0.85 * cv2.contourArea(cv2.convexHull(np.argwhere(lit).astype(np.int32))))


def _margin(mask: Mask) -> Mask:
    """Its part that reaches the image's edge, with the blur along it."""
    return cv2.dilate(joined_to_edge(mask).view(np.uint8), np.ones((3, 3), np.uint8)) > 0


def _lifting_curve(median: float) -> NDArray[np.float32] | None:
    if median >= _DARKEST_HAND:
        return None
    gamma = max(np.log(_DARKEST_HAND) / np.log(max(median, 1e-3)), 0.5)
    return (np.linspace(0, 1, CURVE_STEPS) ** gamma).astype(np.float32)


def _shows(window: Window, values: NDArray[np.float64]) -> bool:
    curve = np.array([0.0, 1.0]) if window.curve is None else window.curve
    return bool(np.ptp(np.interp(values, np.linspace(window.low, window.high, len(curve)), curve)) >= _LEAST_SPREAD)
