"""Fitting the weights' evenness, the scores' correction and the interval on hands that the scorer never saw.

Those are too few to show the pull towards the middle at the ends of childhood, or how the errors vary with sex and age,
so some training hands join for that.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import lsq_linear

from di_desktop.analysis.analyser import Analyser
from di_desktop.analysis.calibration import Values, corrected, evened, knot_shares
from di_desktop.domain.patient import Sex
from di_desktop.networks.description import Calibration, read_description, write_description
from di_desktop.training.calibration.interval import INTERVAL_KNOTS, fit_interval
from di_desktop.training.data.labels import DataError, Label
from di_desktop.training.readings import read_all

LEAST_HANDS = 100
KNOTS = (0.0, 24.0, 60.0, 120.0, 168.0, 204.0, 240.0)
UNCORRECTED = Calibration(KNOTS, dict.fromkeys(Sex, KNOTS), (0.0, 228.0), dict.fromkeys(Sex, (0.0,) * 3))
END_BANDS_MONTHS = {Sex.MALE: (48, 204), Sex.FEMALE: (48, 192)}
"""Labels up to the first are infants', and from the second on near maturity."""
END_BIAS_WEIGHT = 1.0
SEEN_HANDS_IN_A_BAND = 100
SEEN_HANDS_OF_ANY_AGE = 2500
EVENNESSES = (0.0, 0.25, 0.5, 0.75)
PRIOR_HANDS = 15.0

Files = Sequence[tuple[Label, Path]]


def _end_bands(labels: Values, sex: Sex) -> tuple[NDArray[np.bool_], ...]:
    young, old = END_BANDS_MONTHS[sex]
    return labels <= young, labels >= old


def at_the_ends(files: Files) -> Files:
    """The first few infants and mature hands of each sex."""
    chosen = []
    for sex in Sex:
        own = [(label, path) for label, path in files if label.sex == sex]
        for band in _end_bands(np.array([label.months for label, _ in own]), sex):
            chosen += [own[index] for index in np.flatnonzero(band)[:SEEN_HANDS_IN_A_BAND]]
    return chosen


def fit_correction(
    months: Values, weights: Values, labels: Values, unseen: NDArray[np.bool_], sex: Sex
) -> tuple[float, ...]:
    """A rising broken line that keeps the errors small and, beyond that, the mean error at both ends of childhood."""
    design = (knot_shares(months, KNOTS) * weights[..., None]).sum(axis=1)
    ends = [band for band in _end_bands(labels, sex) if band.any()]
    means = np.array([band * np.sqrt(END_BIAS_WEIGHT / band.sum()) for band in ends]).reshape(-1, len(labels))
    prior = np.sqrt(PRIOR_HANDS) * np.eye(len(KNOTS))
    rises = np.tri(len(KNOTS))
    least_rises = np.concatenate([[0], np.diff(KNOTS) / 2])
    fit = lsq_linear(
        np.concatenate([design[unseen], means @ design, prior]) @ rises,
        np.concatenate([labels[unseen], means @ labels, prior @ KNOTS]),
        (least_rises, np.inf),
    )
    return tuple((rises @ fit.x).round(2).tolist())


def fit_calibration(months: Values, weights: Values, labels: Sequence[Label], unseen: NDArray[np.bool_]) -> Calibration:
    """Hands that are not `unseen` count only towards the mean errors at the ends, and the interval's shape."""
    ages, shown = np.array([label.months for label in labels]), months.copy()
    errors = {share: np.abs((months * evened(weights, share)).sum(axis=1) - ages) for share in EVENNESSES}
    evenness = min(EVENNESSES, key=lambda share: errors[share][unseen].mean())
    calibration, weights = replace(UNCORRECTED, evenness=evenness), evened(weights, evenness)
    for sex in Sex:
        if (own := np.array([label.sex == sex for label in labels])).any():
            line = fit_correction(months[own], weights[own], ages[own], unseen[own], sex)
            calibration = replace(calibration, corrected=calibration.corrected | {sex: line})
            shown[own] = corrected(months[own], sex, calibration)
    coefficients = fit_interval(shown, weights, labels, unseen)
    return replace(calibration, interval_knots=INTERVAL_KNOTS, interval=coefficients)


def calibrate(folder: Path, unseen_files: Files, seen_files: Files, device: str) -> None:
    description = read_description(folder).uncalibrated()
    analyser = Analyser(device, folder, description.calibrated(UNCORRECTED))
    results, _ = read_all(analyser, unseen_files)
    if len(results) < LEAST_HANDS:
        raise DataError(
            f"Calibration needs {LEAST_HANDS} readable hands that the scorer never saw, and has {len(results)}. "
            "Give `di-train calibrate --all-rows` a table of such hands."
        )
    unseen_count = len(results)
    any_age = seen_files[:: max(len(seen_files) // SEEN_HANDS_OF_ANY_AGE, 1)]
    results += read_all(analyser, list(dict.fromkeys([*any_age, *at_the_ends(seen_files)])))[0]
    months, weights = np.array([[(roi.months, roi.weight) for roi in r.assessment.scores] for r in results]).T
    labels = [result.label for result in results]
    calibration = fit_calibration(months.T, weights.T, labels, np.arange(len(results)) < unseen_count)
    write_description(description.calibrated(calibration), folder)
