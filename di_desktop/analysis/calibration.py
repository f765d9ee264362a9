"""From the scorer's raw scores to the ones that are shown, and the interval around their weighted sum."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from di_desktop.domain.patient import Sex
from di_desktop.networks.description import Calibration

Values = NDArray[np.float64]
INTERVAL_KNOTS = (0, 48, 108, 168, 228)


def corrected(raw_months: ArrayLike, sex: Sex, calibration: Calibration) -> Values:
    return np.interp(np.asarray(raw_months, float), calibration.knots, calibration.corrected[sex])


def evened(weights: Values, evenness: float) -> Values:
    """Along the last axis. They sum to 1, and an excluded ROI's stays 0."""
    own, equal = (part / part.sum(axis=-1, keepdims=True) for part in (weights, weights > 0))
    return (1 - evenness) * own + evenness * equal


def knot_shares(months: Values, knots: tuple[float, ...]) -> Values:
    """What each knot contributes to a linear interpolation at `months`, along a new last axis."""
    return np.stack([np.interp(months, knots, unit) for unit in np.eye(len(knots))], axis=-1)


def interval_terms(months: Values, weights: Values) -> Values:
    """What the interval's width depends on: the age, and how far the ROIs' scores lie apart."""
    age = (months * weights).sum(axis=-1)
    disagreement = np.sqrt((weights * (months - age[..., None]) ** 2).sum(axis=-1))
    return np.concatenate([knot_shares(age, INTERVAL_KNOTS), np.log1p(disagreement / 6)[..., None]], axis=-1)


def interval(months: Values, weights: Values, calibration: Calibration) -> tuple[float, float]:
    age, half_width = float(months @ weights), float(np.exp(interval_terms(months, weights) @ calibration.interval))
    return max(age - half_width, 0.0), age + half_width
