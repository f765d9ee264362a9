"""The tables that describe a data set, and the images that they name."""

import csv
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.geometry import Points
from di_desktop.domain.patient import Sex

Row = TypeVar("Row")
MINIMUM_LANDMARK_CONFIDENCE = 0.8
HELD_OUT_ONE_IN = 16
OLDEST_MONTHS = 300
IS_MALE = {"true": True, "1": True, "false": False, "0": False}


class DataError(Exception):
    """The training data cannot be used as it is."""


@dataclass(frozen=True)
class Label:
    id: str
    months: float
    male: bool

    @property
    def sex(self) -> Sex:
        return Sex.MALE if self.male else Sex.FEMALE

    @property
    def is_held_out(self) -> bool:
        """Kept out of every run, to choose weights and calibrate on without touching the validation hands."""
        return zlib.crc32(self.id.encode()) % HELD_OUT_ONE_IN == 0


def read_table(path: Path, columns: list[str], parse: Callable[[dict[str, str]], Row]) -> list[Row]:
    try:
        reader = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
    except UnicodeError as error:
        raise DataError(f"{path} is not UTF-8. Save it as 'CSV UTF-8'.") from error
    lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader if "".join(cells).strip()]
    header = [name.lower() for name in lines[0][1]] if lines else []
    if missing := [column for column in columns if column not in header]:
        raise DataError(f"The first line of {path} must name its columns, with commas; it lacks {', '.join(missing)}.")
    rows = []
    for number, cells in lines[1:]:
        try:
            rows.append(parse(dict(zip(header, cells, strict=True))))
        except ValueError as error:
            cause = error if len(cells) == len(header) else f"it has {len(cells)} cells, not {len(header)}"
            raise DataError(f"{path}, line {number}: {cause}.") from error
    return rows


def _label(row: dict[str, str]) -> Label:
    if row["male"].lower() not in IS_MALE:
        raise ValueError(f"male is '{row['male']}', not True or False")
    if not 0 <= float(row["boneage"]) <= OLDEST_MONTHS:
        raise ValueError(f"boneage is {row['boneage']}, not 0 to {OLDEST_MONTHS} months")
    return Label(row["id"], float(row["boneage"]), IS_MALE[row["male"].lower()])


def read_labels(path: Path) -> list[Label]:
    return read_table(path, ["id", "boneage", "male"], _label)


def read_landmarks(path: Path) -> dict[str, Points]:
    """The 17 points of each hand, as fractions of its image's width and height."""
    columns = [f"{roi.name}_{axis}" for roi in ROIS for axis in "xy"]
    rows = read_table(
        path,
        ["id", *columns],
        lambda row: (row["id"], float(row.get("confidence", 1)), np.array([row[name] for name in columns], float)),
    )
    return {id_: values.reshape(-1, 2) for id_, sure, values in rows if sure >= MINIMUM_LANDMARK_CONFIDENCE}


def with_images(labels: list[Label], folder: Path) -> list[tuple[Label, Path]]:
    """Those of the labels for which the folder holds a file `ID.EXTENSION`."""
    files = {path.stem: path for path in sorted(folder.iterdir())}
    pairs = [(label, files[label.id]) for label in labels if label.id in files]
    if not pairs:
        raise DataError(f"No file in {folder} is named after an id in the table.")
    return pairs
