"""What becomes of images that must not be read, and of other hospitals' hands."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from di_desktop.analysis.analyser import Analyser
from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.patient import Sex
from di_desktop.domain.radiograph import Radiograph
from di_desktop.training.data.foreign import foreign_files
from di_desktop.training.data.hands import read_image
from di_desktop.training.evaluation.table import table
from di_desktop.training.readings import Result, assess

CUT_HANDS = 50
OUTCOMES = ("read", "read with a warning", "not read")


def _cut_off(result: Result) -> list[tuple[str, Path | Radiograph]]:
    radiograph, rows = read_image(result.path), np.array(result.assessment.placement.centres)[:, 1].astype(int)
    fingers, wrist = rows[INDEX["pip3"]], rows[INDEX["carpus"]]
    return [
        ("a hand cut at `pip3`", replace(radiograph, pixels=radiograph.pixels[fingers:])),
        ("a hand cut at `carpus`", replace(radiograph, pixels=radiograph.pixels[:wrist])),
    ]


def refusal(analyser: Analyser, results: Sequence[Result], not_hands: Path | None, other_hands: Path | None) -> str:
    images = [image for result in results[:CUT_HANDS] for image in _cut_off(result)]
    if not_hands:
        images += [("another body part", path) for _, path in foreign_files(not_hands, held_out=True)]
    if other_hands:
        images += [(f"other hospitals: {kind}", path) for kind, path in foreign_files(other_hands, held_out=True)]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for kind, image in images:
        outcome = assess(analyser, image, Sex.MALE)
        counts[kind][OUTCOMES[2 if isinstance(outcome, str) else bool(outcome.placement.warnings)]] += 1
    rows = [[kind, *(count[outcome] for outcome in OUTCOMES)] for kind, count in counts.items()]
    return table("Refusal, on images kept out of training", ["images", *OUTCOMES], rows)
