"""From the scorer's raw scores to the ones that are shown, and the interval around their weighted sum."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.patient import Sex
from di_desktop.networks.description import Calibration

Values = NDArray[np.float64]
MOVE_TO_HALF_WIDTH = 2.3
"""Nine in ten moves lie within this many times their mean."""
WIDENING_WHEN_EXCLUDED = np.array([0.12 if roi.group == "D" else 0.05 for roi in ROIS])


def corrected(raw_months: ArrayLike, sex: Sex, calibration: Calibration) -> Values:
    return np.interp(np.asarray(raw_months, float), calibration.knots, calibration.corrected[sex])


def evened(weights: Values, evenness: float) -> Values:
    """Along the last axis. They sum to 1, and an excluded ROI's stays 0."""
    own, equal = (part / part.sum(axis=-1, keepdims=True) for part in (weights, weights > 0))
    return (1 - evenness) * own + evenness * equal


def knot_shares(months: Values, knots: tuple[float, ...]) -> Values:
    """What each knot contributes to a linear interpolation at `months`, along a new last axis."""
    return np.stack([np.interp(months, knots, unit) for unit in np.eye(len(knots))], axis=-1)


def interval_terms(months: Values, weights: Values, knots: tuple[float, ...]) -> Values:
    """What the interval's width depends on: the age, and how far the ROIs' scores lie apart."""
    age = (months * weights).sum(axis=-1)
    disagreement = np.sqrt((weights * (months - age[..., None]) ** 2).sum(axis=-1))
    return np.concatenate([knot_shares(age, knots), np.log1p(disagreement / 6)[..., None]], axis=-1)


def widened(half_width: float, weights: Values, move_months: float) -> float:
    """Widens a clean hand's interval for each excluded ROI, and by the move that the image's faults may cause."""
    return float(np.hypot(half_width * (1 + WIDENING_WHEN_EXCLUDED @ (weights == 0)), MOVE_TO_HALF_WIDTH * move_months))


def interval(
    months: Values, weights: Values, sex: Sex, calibration: Calibration, move_months: float = 0.0
) -> tuple[float, float]:
    terms = interval_terms(months, weights, calibration.interval_knots)
    clean = float(np.exp(terms @ calibration.interval[sex]))
    age, half_width = float(months @ weights), widened(clean, weights, move_months)
    return max(age - half_width, 0.0), age + half_width
