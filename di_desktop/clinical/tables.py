"""Reading the reference tables in `resources/tables`. docs/reference/standards.md gives their sources."""

import csv
from functools import cache

import numpy as np
from numpy.typing import NDArray

from di_desktop.settings.folders import RESOURCES

Column = NDArray[np.float64]


@cache
def _table(name: str) -> list[dict[str, str]]:
    with (RESOURCES / "tables" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@cache
def cells(table: str, heading: str, **where: str) -> tuple[str, ...]:
    return tuple(row[heading] for row in _table(table) if where.items() <= row.items())


@cache
def column(table: str, heading: str, **where: str) -> Column:
    values = np.array(cells(table, heading, **where), float)
    values.flags.writeable = False
    return values


def interpolate(x: float, xs: Column, ys: Column) -> float | None:
    """None beyond the table's ends."""
    return float(np.interp(x, xs, ys)) if xs[0] <= x <= xs[-1] else None
