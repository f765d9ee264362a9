"""The tables that describe a data set, and the images that they name."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.errors import ProductError
from di_desktop.domain.geometry import Points
from di_desktop.domain.patient import Sex
from di_desktop.workflow.tables import plain_number, table_rows

Row = TypeVar("Row")
MINIMUM_LANDMARK_CONFIDENCE = 0.8
HELD_OUT_ONE_IN = 16
OLDEST_MONTHS = 300
IS_MALE = dict.fromkeys(("true", "1", "yes"), True) | dict.fromkeys(("false", "0", "no"), False)
_REFORMATTED_ID = re.compile(r"\d{1,3}([,.'\s]\d{3})+([.,]\d+)?|\d([.,]\d+)?[eE]\+\d+")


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
    """`parse` gets each row with its numbers spelt plainly, and raises ValueError for one that it cannot use."""
    try:
        lines = table_rows(path, columns)
    except ProductError as error:
        raise DataError(f"{path}: {error.message}") from error
    rows = []
    for number, cells in lines:
        try:
            rows.append(
                parse({name: _id(cell) if name == "id" else plain_number(cell) for name, cell in cells.items()})
            )
        except ValueError as error:
            raise DataError(f"{path}, line {number}: {error}.") from error
    return rows


def _id(cell: str) -> str:
    """An id names a file. A spreadsheet that took it for a number may have added decimals, or lost digits."""
    if not cell or _REFORMATTED_ID.fullmatch(cell):
        raise ValueError(f"id is '{cell}'. Write it as in the image's name, in a column formatted as text")
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def _label(row: dict[str, str]) -> Label:
    if row["male"].lower() not in IS_MALE:
        raise ValueError(f"male is '{row['male']}', not True or False")
    with suppress(ValueError):
        if 0 <= (months := float(row["boneage"])) <= OLDEST_MONTHS:
            return Label(row["id"], months, IS_MALE[row["male"].lower()])
    raise ValueError(f"boneage is {row['boneage'] or 'empty'}, not 0 to {OLDEST_MONTHS} months")


def read_labels(path: Path) -> list[Label]:
    """A row that repeats another counts once."""
    labels: dict[str, Label] = {}

    def add(row: dict[str, str]) -> None:
        label = _label(row)
        if labels.setdefault(label.id, label) != label:
            raise ValueError(f"id {label.id} has another age or sex on an earlier line")

    read_table(path, ["id", "boneage", "male"], add)
    return list(labels.values())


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
