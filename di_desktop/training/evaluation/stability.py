"""Whether the same hand gives the same age."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator, default_rng
from scipy import ndimage
from tqdm import tqdm

from di_desktop.analysis.analyser import Analyser
from di_desktop.analysis.contrast import unit_range
from di_desktop.domain.plane import Pixels, Plane
from di_desktop.training.data.hands import read_image
from di_desktop.training.evaluation.accuracy import mad
from di_desktop.training.evaluation.table import table
from di_desktop.training.readings import Result, assess


def _in_field(pixels: Pixels, grey: float, random: Generator) -> Pixels:
    """A field 2.5 times as wide and as high."""
    before = [int(random.uniform(0, 1.5) * side) for side in pixels.shape]
    margins = [(first, int(1.5 * side) - first) for first, side in zip(before, pixels.shape, strict=True)]
    return np.pad(pixels, margins, constant_values=grey)


CHANGES: dict[str, Callable[[Pixels, Generator], np.ndarray]] = {
    "mirrored": lambda pixels, _: pixels[:, ::-1],
    "turned by any angle": lambda pixels, random: ndimage.rotate(pixels, random.uniform(0, 360), order=1),
    "greys inverted": lambda pixels, _: 1 - pixels,
    "gamma 0.6 or 1.6": lambda pixels, random: pixels ** float(random.choice([0.6, 1.6])),
    "edges enhanced (unsharp mask, 4 px, 200%)": lambda pixels, _: np.clip(
        3 * pixels - 2 * cv2.GaussianBlur(pixels, (0, 0), 4), 0, 1
    ),
    "half the size": lambda pixels, _: Plane(pixels).shrunk(2).pixels,
    "small in a black field": lambda pixels, random: _in_field(pixels, 0, random),
    "small in a white field": lambda pixels, random: _in_field(pixels, 1, random),
}


def invariance(analyser: Analyser, results: Sequence[Result]) -> str:
    random = default_rng(0)
    moves: dict[str, list[float]] = {name: [] for name in CHANGES}
    for result in tqdm(results, "Changing", disable=None):
        radiograph = read_image(result.path)
        pixels = unit_range(Plane(radiograph.pixels)).pixels
        for name, change in CHANGES.items():
            changed = replace(radiograph, pixels=np.ascontiguousarray(change(pixels, random), np.float32))
            if not isinstance(outcome := assess(analyser, changed, result.label.sex), str):
                moves[name].append(abs(outcome.bone_age_months - result.assessment.bone_age_months))
    rows = [
        [name, f"{len(values)} of {len(results)}", float(np.mean(values)), max(values, default=np.nan)]
        for name, values in moves.items()
    ]
    return table("The age's move when a sharp image changes, in months", ["change", "read", "mean", "largest"], rows)


def sharpness(small: Sequence[Result], sharp: Sequence[Result]) -> str:
    by_id = {result.label.id: result for result in small}
    sharp = [result for result in sharp if result.label.id in by_id]
    small = [by_id[result.label.id] for result in sharp]
    gaps = np.array([a.error - b.error for a, b in zip(sharp, small, strict=True)])
    row = [len(gaps), float(np.abs(gaps).mean()), float(gaps.mean()), mad(sharp), mad(small)]
    header = ["hands", "mean difference", "bias", "MAD, sharp", "MAD, small"]
    return table("Sharp images against small ones, in months", header, [row])
