"""The table of a teacher's model-labelled ages: for each id, the hand's and then each ROI's own."""

import csv
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from di_desktop.domain.anatomy import ROIS
from di_desktop.training.data.labels import OLDEST_MONTHS, read_table

TaughtAges = Mapping[str, NDArray[np.float32]]
_COLUMNS = ["boneage", *(roi.name for roi in ROIS)]


def write_taught_ages(ages: TaughtAges, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", *_COLUMNS], *([id_, *map("{:.2f}".format, ages[id_])] for id_ in ages)])


def _row(row: dict[str, str]) -> tuple[str, NDArray[np.float32]]:
    months = np.array([row[name] for name in _COLUMNS], np.float32)
    if not (np.abs(months) <= OLDEST_MONTHS).all():
        raise ValueError(f"an age is not within {OLDEST_MONTHS} months")
    return row["id"], months


def read_taught_ages(path: Path) -> TaughtAges:
    return dict(read_table(path, ["id", *_COLUMNS], _row))
