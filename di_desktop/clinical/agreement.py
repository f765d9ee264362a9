"""How well two readings of the same hands agree. A figure is None where the group is too small to bear it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from di_desktop.clinical.distributions import t_reach

LEAST_FOR_CENTRE = 10
"""A mean, a median or a percentage needs this many values."""
LEAST_FOR_TAILS = 30
"""Limits of agreement and a 90th percentile need this many."""
NEAR_MONTHS = 12
_NORMAL_95 = 1.96


class Pair(NamedTuple):
    """Two ages of one hand in one standard, in months."""

    automatic: float
    reference: float

    @property
    def difference(self) -> float:
        return round(self.automatic - self.reference, 6)

    @property
    def mean(self) -> float:
        return (self.automatic + self.reference) / 2

    @property
    def is_same(self) -> bool:
        """Says whether they differ by no more than a rounding to whole months."""
        return abs(self.difference) <= 0.5


@dataclass(frozen=True)
class Agreement:
    count: int
    near: int
    """So many differ by `NEAR_MONTHS` or less."""
    bias: float | None = None
    """The mean difference. It is positive where the automatic age is the older."""
    bias_interval: tuple[float, float] | None = None
    """Its 95% confidence interval, by Student's t."""
    mad: float | None = None
    """The mean absolute difference."""
    limits: tuple[float, float] | None = None
    """Bland and Altman's 95% limits of agreement."""


def agreement(pairs: Sequence[Pair]) -> Agreement:
    differences, count = np.array([pair.difference for pair in pairs]), len(pairs)
    near = int(np.sum(np.abs(differences) <= NEAR_MONTHS))
    if count < LEAST_FOR_CENTRE:
        return Agreement(count, near)
    bias, deviation = float(differences.mean()), float(differences.std(ddof=1))
    mad = float(np.abs(differences).mean())
    if np.ptp(differences) == 0:  # An interval without a width would claim certainty.
        return Agreement(count, near, bias, mad=mad)
    error, reach = t_reach(0.95, count - 1) * deviation / count**0.5, _NORMAL_95 * deviation
    limits = (bias - reach, bias + reach) if count >= LEAST_FOR_TAILS else None
    return Agreement(count, near, bias, (bias - error, bias + error), mad, limits)


def percentage(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole >= LEAST_FOR_CENTRE else None


def median(values: Sequence[float]) -> float | None:
    return float(np.median(values)) if len(values) >= LEAST_FOR_CENTRE else None


def ninetieth_percentile(values: Sequence[float]) -> float | None:
    return float(np.percentile(values, 90)) if len(values) >= LEAST_FOR_TAILS else None
