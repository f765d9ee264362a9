"""What becomes of spoiled images, and of hands in a tight field."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import default_rng
from tqdm import tqdm

from di_desktop.analysis.analyser import Analyser
from di_desktop.analysis.contrast import unit_range
from di_desktop.clinical.lower_limit import reported_interval
from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.fits import Fits
from di_desktop.domain.plane import Plane
from di_desktop.training.data.hands import read_image
from di_desktop.training.data.spoiling import SPOILERS, Spoiler, spoiled
from di_desktop.training.evaluation.accuracy import warnings_of
from di_desktop.training.evaluation.table import share, table
from di_desktop.training.evaluation.untrained import UNTRAINED
from di_desktop.training.readings import Result, assess

SMALL_HANDS = 63
TIGHT_HANDS = 200
SILENT_MOVE_MONTHS = 6
CUTS = {
    "0.06 L below `wrist`": ("wrist", 0.06),
    "at `wrist`": ("wrist", 0.0),
    "0.06 L above `wrist`": ("wrist", -0.06),
    "at `dip3`": ("dip3", 0.0),
}


class _Trial(NamedTuple):
    clean: Result
    outcome: Assessment | str
    spoiler: Spoiler | None = None


def _move(clean: Result, outcome: Assessment) -> float:
    return abs(outcome.bone_age_months - clean.assessment.bone_age_months)


def _accuracy(trials: Sequence[_Trial]) -> list[object]:
    """How many are read, their mean move, and how often the interval holds the label."""
    read = [(clean, outcome) for clean, outcome, _ in trials if not isinstance(outcome, str)]
    if not read:
        return ["0%", "", ""]
    intervals = ((clean.label.months, *reported_interval(outcome)) for clean, outcome in read)
    covered = np.mean([low <= label <= high for label, low, high in intervals])
    return [f"{len(read) / len(trials):.0%}", float(np.mean([_move(*pair) for pair in read])), f"{covered:.0%}"]


def _spoiled_row(name: str, trials: Sequence[_Trial], fits: Fits) -> list[object]:
    read = [(clean, outcome, spoiler) for clean, outcome, spoiler in trials if not isinstance(outcome, str)]
    silent = sum(_move(clean, found) > SILENT_MOVE_MONTHS and not warnings_of(found, fits) for clean, found, _ in read)
    named = [spoiler.fault in found.faults for _, found, spoiler in read if spoiler and found.faults]
    warned = [f"{len(named) / len(trials):.0%}", f"{np.mean(named):.0%}" if named else ""]
    return [name, *_accuracy(trials), *warned, share(silent, len(trials))]


def spoiled_hands(analyser: Analyser, results: Sequence[Result], fits: Fits) -> str:
    """Each hand is spoiled in every way, at a random strength."""
    random, spoilers = default_rng(0), SPOILERS | UNTRAINED
    trials: dict[str, list[_Trial]] = {name: [] for name in spoilers}
    for result in tqdm(results, "Spoiling", disable=None):
        radiograph = read_image(result.path)
        plane, hand = unit_range(Plane(radiograph.pixels)), result.assessment.placement.hand
        for name, spoiler in spoilers.items():
            pixels = spoiled(plane, hand, spoiler, random.random(), random).pixels
            outcome = assess(analyser, replace(radiograph, pixels=pixels, is_lossy=False), result.label.sex)
            trials[name].append(_Trial(result, outcome, spoiler))
    rows = []
    for title, names in (("**all kinds that were trained on**", SPOILERS), ("**all other kinds**", UNTRAINED)):
        rows.append(_spoiled_row(title, [trial for name in names for trial in trials[name]], fits))
        rows += [_spoiled_row(name, trials[name], fits) for name in names]
    header = [
        "fault",
        "read",
        "mean move",
        "in the interval",
        "fault warned of",
        "rightly named",
        "moved over 6, unwarned",
    ]
    return table("Spoiled hands, in months", header, rows)


def tight_fields(analyser: Analyser, results: Sequence[Result]) -> str:
    trials: dict[str, list[_Trial]] = {name: [] for name in CUTS}
    for result in results[:TIGHT_HANDS]:
        radiograph, hand = read_image(result.path), result.assessment.placement.hand
        for name, (roi, below) in CUTS.items():
            row = round(hand.centres[INDEX[roi]].y + below * hand.length)
            pixels = radiograph.pixels[:row] if roi == "wrist" else radiograph.pixels[row:]
            trials[name].append(_Trial(result, assess(analyser, replace(radiograph, pixels=pixels), result.label.sex)))
    rows = [[name, *_accuracy(own)] for name, own in trials.items()]
    return table("A tight field, in months", ["the image ends", "read", "mean move", "in the interval"], rows)
