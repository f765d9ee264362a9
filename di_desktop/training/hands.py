"""Labelled hands: a folder of images and a CSV in RSNA's columns."""

import csv
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.geometry import Hand, Points
from di_desktop.domain.plane import Plane

MINIMUM_LANDMARK_CONFIDENCE = 0.8
HELD_OUT_ONE_IN = 16


@dataclass(frozen=True)
class Label:
    id: str
    months: float
    male: bool

    @property
    def is_held_out(self) -> bool:
        """Kept out of every run, to choose weights and calibrate on without touching the validation hands."""
        return zlib.crc32(self.id.encode()) % HELD_OUT_ONE_IN == 0


@dataclass(frozen=True)
class LabelledHand:
    label: Label
    plane: Plane
    hand: Hand


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_labels(path: Path) -> list[Label]:
    return [Label(row["id"], float(row["boneage"]), row["male"] == "True") for row in read_rows(path)]


def read_landmarks(path: Path) -> dict[str, Points]:
    """The 17 points of each hand, as fractions of its image's width and height."""
    return {
        row["id"]: np.array([[float(row[f"{roi.name}_{axis}"]) for axis in "xy"] for roi in ROIS])
        for row in read_rows(path)
        if float(row.get("confidence", 1)) >= MINIMUM_LANDMARK_CONFIDENCE
    }


def load_hands(labels: Iterable[Label], folder: Path, landmarks: dict[str, Points]) -> list[LabelledHand]:
    files = {path.stem: path for path in folder.iterdir()}
    hands = []
    for label in labels:
        if label.id in files and label.id in landmarks:
            plane = Plane(np.asarray(Image.open(files[label.id]).convert("L")))
            hand = Hand.of(landmarks[label.id] * plane.size - 0.5)
            hands.append(LabelledHand(label, plane.around(hand.frame.adjusted(2.6)), hand))
    return hands
