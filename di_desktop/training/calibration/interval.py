"""Fitting the 90% interval, so that it holds for each sex and age and not only on average."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from di_desktop.analysis.calibration import Values, interval_terms
from di_desktop.domain.patient import Sex
from di_desktop.training.data.labels import Label

COVERAGE = 0.9
INTERVAL_KNOTS = tuple(np.arange(0.0, 229, 12).tolist())
STIFFNESS = 30.0
MARGIN_STANDARD_ERRORS = 2
BAND_MONTHS, LEAST_HANDS_IN_A_BAND, ROUNDS = 48, 100, 8


def _quantile_regression(design: Values, errors: Values, quantiles: Values) -> Values:
    """The coefficients of the half-width's logarithm. Neighbouring knots are held together."""
    steps = np.kron(np.eye(len(Sex)), np.diff(np.eye(len(INTERVAL_KNOTS)), axis=0))
    roughness = STIFFNESS * np.pad(steps.T @ steps, (0, 2))

    def cost(coefficients: Values) -> tuple[float, Values]:
        half_widths = np.exp(design @ coefficients)
        slopes, pull = (errors > half_widths) - (1 - quantiles), roughness @ coefficients
        return float(slopes @ (errors - half_widths) + coefficients @ pull), 2 * pull - (slopes * half_widths) @ design

    start = np.r_[np.full(steps.shape[1], np.log(np.quantile(errors, COVERAGE))), 0, 0]
    # More disagreement never narrows the interval.
    bounds = [(None, None)] * steps.shape[1] + [(0, None), (None, 0)]
    return minimize(cost, start, jac=True, bounds=bounds).x


def fit_interval(
    months: Values, weights: Values, labels: Sequence[Label], unseen: NDArray[np.bool_]
) -> dict[Sex, tuple[float, ...]]:
    """Its shape over sex and age from all the hands, then one factor that makes it cover the unseen ones."""
    terms = interval_terms(months, weights, INTERVAL_KNOTS)
    errors = np.abs((months * weights).sum(axis=1) - [label.months for label in labels])
    by_age = [terms[:, :-1] * [[label.sex == sex] for label in labels] for sex in Sex]
    # The training hands' errors are smaller, so they get a factor of their own.
    design = np.column_stack([*by_age, terms[:, -1], ~unseen])
    bands = np.array([2 * int(label.months // BAND_MONTHS) + label.male for label in labels])
    counts, quantiles = np.bincount(bands)[bands], np.full(len(labels), COVERAGE)
    for _ in range(ROUNDS):
        # A hand that is misread gets the width of another age than its own, which can leave its band short.
        coefficients = _quantile_regression(design, errors, quantiles)
        covered = np.bincount(bands, errors <= np.exp(design @ coefficients))[bands] / counts
        quantiles = (quantiles + (counts >= LEAST_HANDS_IN_A_BAND) * (COVERAGE - covered)).clip(0.85, 0.99)
    # With a margin: these hands may by chance be easy ones, and too narrow an interval is the worse fault.
    share = COVERAGE + MARGIN_STANDARD_ERRORS * np.sqrt(COVERAGE * (1 - COVERAGE) / unseen.sum())
    factor = np.quantile((errors / np.exp(design @ coefficients))[unseen], min(share, 1), method="higher")
    rows = (coefficients[:-2] + np.log(factor)).reshape(len(Sex), -1)
    return {sex: tuple(np.r_[row, coefficients[-2]].round(4).tolist()) for sex, row in zip(Sex, rows, strict=True)}
