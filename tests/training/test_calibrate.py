import numpy as np
import pytest

from di_desktop.analysis.calibration import corrected, evened, interval
from di_desktop.training.calibrate import fit_calibration
from di_desktop.training.labels import Label


def hands(seed, count=2000):
    """Scores pulled a tenth of the way to the middle, whose error grows with their disagreement."""
    random = np.random.default_rng(seed)
    ages, spread = random.uniform(10, 220, count), random.uniform(2, 14, count)
    centre = 120 + 0.9 * (ages - 120) + random.normal(0, 0.6 * spread)
    months = centre[:, None] + random.normal(0, spread[:, None], (count, 17))
    return months, np.full((count, 17), 1 / 17), [Label("", age, bool(i % 2)) for i, age in enumerate(ages)]


def test_calibration_removes_the_pull_and_covers_nine_in_ten_new_hands():
    calibration = fit_calibration(*hands(0))
    raw, weights, labels = hands(1)
    ages = np.array([label.months for label in labels])
    months = np.array([corrected(row, label.sex, calibration) for row, label in zip(raw, labels, strict=True)])
    low, high = np.array([interval(row, weights[0], calibration) for row in months]).T
    errors, disagreeing = months.mean(axis=1) - ages, raw.std(axis=1) > 8
    assert abs(errors[ages < 48].mean()) < 1.5 and abs(errors[ages > 200].mean()) < 1.5
    assert ((low <= ages) & (ages <= high)).mean() == pytest.approx(0.9, abs=0.025)
    assert (high - low)[disagreeing].mean() > 1.5 * (high - low)[~disagreeing].mean()


def test_weights_that_lean_on_one_joint_are_evened_and_an_excluded_one_stays_out():
    months, weights, labels = hands(0, 300)
    weights[:, 0], weights[:, 1] = 3, 0
    evenness = fit_calibration(months, weights, labels).evenness
    assert evenness == 0.75
    assert (evened(weights[0], evenness).sum(), evened(weights[0], evenness)[1]) == (pytest.approx(1), 0)
