"""Images in memory, each with its label and its 17 centres."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from di_desktop.analysis.analyser import Analyser
from di_desktop.analysis.contrast import unit_range
from di_desktop.analysis.field import exposed_field
from di_desktop.domain.errors import ProductError
from di_desktop.domain.geometry import Hand, Points
from di_desktop.domain.plane import Plane
from di_desktop.domain.radiograph import Radiograph
from di_desktop.imaging.reader import read_radiograph
from di_desktop.imaging.source import Source
from di_desktop.training.data.labels import Label

FINEST_LENGTH_PIXELS = 600
KEPT_HAND_LENGTHS = 2.6


@dataclass(frozen=True, eq=False)
class LabelledHand:
    label: Label
    plane: Plane
    hand: Hand


def read_image(path: Path) -> Radiograph:
    return read_radiograph(Source(path))


def _load(label: Label, path: Path, landmarks: dict[str, Points] | Analyser, finest: float) -> LabelledHand | None:
    try:
        radiograph = read_image(path)
        stored = Plane(radiograph.pixels)
        plane, inverted = exposed_field(stored), False
        if isinstance(landmarks, Analyser):
            location = landmarks.locate(radiograph)
            if location.chosen is None or location.hands[location.chosen].outside:
                return None
            placement = location.hands[location.chosen]
            hand, inverted = placement.hand, placement.is_inverted
        elif label.id in landmarks:
            hand = Hand.of(landmarks[label.id] * stored.size - 0.5, radiograph.pixel_aspect)
        else:
            return None
    except ProductError:
        return None
    plane = plane.around(hand.frame.adjusted(KEPT_HAND_LENGTHS)).shrunk_for(hand.frame, finest)
    pixels = (unit_range(plane, inverted).pixels * 65535).astype(np.uint16)
    return LabelledHand(label, replace(plane, pixels=pixels), hand)


def load_hands(
    files: Sequence[tuple[Label, Path]],
    landmarks: dict[str, Points] | Analyser,
    finest: float = FINEST_LENGTH_PIXELS,
    quiet: bool = False,
) -> list[LabelledHand]:
    """The centres come from a table or from a model's locator. Images without them are left out.

    A hand is kept at a length of `finest` pixels at most.
    """
    with ThreadPoolExecutor(4) as pool:
        loaded = pool.map(lambda file: _load(file[0], file[1], landmarks, finest), files)
        hands = [hand for hand in tqdm(loaded, "Loading", len(files), disable=quiet or None) if hand]
    if not quiet:
        print(f"{len(hands)} of {len(files)} images are usable.")
    return hands
