import numpy as np
import pytest

from di_desktop.analysis.calibration import corrected, evened, interval
from di_desktop.domain.patient import Sex
from di_desktop.training.calibration.scores import SEEN_HANDS_IN_A_BAND, at_the_ends, fit_calibration
from di_desktop.training.data.labels import Label


def hands(seed, count=2000):
    """Scores pulled a tenth of the way to the middle, whose error grows with their disagreement."""
    random = np.random.default_rng(seed)
    ages, spread = random.uniform(10, 220, count), random.uniform(2, 14, count)
    centre = 120 + 0.9 * (ages - 120) + random.normal(0, 0.6 * spread)
    months = centre[:, None] + random.normal(0, spread[:, None], (count, 17))
    return months, np.full((count, 17), 1 / 17), [Label("", age, bool(i % 2)) for i, age in enumerate(ages)]


def test_calibration_removes_the_pull_and_covers_nine_in_ten_new_hands():
    calibration = fit_calibration(*hands(0), np.ones(2000, bool))
    raw, weights, labels = hands(1)
    ages = np.array([label.months for label in labels])
    months = np.array([corrected(row, label.sex, calibration) for row, label in zip(raw, labels, strict=True)])
    low, high = np.array(
        [interval(row, weights[0], label.sex, calibration) for row, label in zip(months, labels, strict=True)]
    ).T
    errors, disagreeing = months.mean(axis=1) - ages, raw.std(axis=1) > 8
    assert abs(errors[ages < 48].mean()) < 1.5 and abs(errors[ages > 200].mean()) < 1.5
    assert ((low <= ages) & (ages <= high)).mean() == pytest.approx(0.9, abs=0.025)
    assert (high - low)[disagreeing].mean() > 1.5 * (high - low)[~disagreeing].mean()


def test_training_hands_show_the_pull_at_an_end_where_no_hand_was_held_out():
    months, weights, labels = hands(0)
    ages = np.array([label.months for label in labels])
    months[ages >= 192] -= 10
    unseen = ages < 170

    def pull(kept):
        calibration = fit_calibration(months[kept], weights[kept], np.array(labels)[kept], unseen[kept])
        shown = np.array([corrected(row, label.sex, calibration) for row, label in zip(months, labels, strict=True)])
        return abs((shown.mean(axis=1) - ages)[ages >= 204].mean())

    assert pull(unseen | (ages >= 204)) < pull(unseen) / 2


def test_training_hands_do_not_narrow_the_interval():
    months, weights, labels = hands(0)
    unseen = np.arange(2000) < 1000
    alone = fit_calibration(months[:1000], weights[:1000], labels[:1000], unseen[:1000])
    months[1000:] = [[120 + 0.9 * (label.months - 120)] for label in labels[1000:]]
    joined = fit_calibration(months, weights, labels, unseen)
    widths = [
        np.mean([np.diff(interval(row, weights[0], Sex.MALE, calibration)) for row in months[:1000]])
        for calibration in (alone, joined)
    ]
    assert widths[1] == pytest.approx(widths[0], rel=0.05)


def test_the_interval_covers_a_sex_and_age_whose_errors_are_larger():
    def with_a_hard_band(seed):
        months, weights, labels = hands(seed, 4000)
        hard = np.array([not label.male and 96 <= label.months < 144 for label in labels])
        return months + (hard * np.random.default_rng(seed).normal(0, 9, 4000))[:, None], weights, labels, hard

    calibration = fit_calibration(*with_a_hard_band(0)[:3], np.arange(4000) < 700)
    raw, weights, labels, hard = with_a_hard_band(1)
    ends = [
        interval(corrected(row, x.sex, calibration), weights[0], x.sex, calibration)
        for row, x in zip(raw, labels, strict=True)
    ]
    covered = np.array([low <= label.months <= high for (low, high), label in zip(ends, labels, strict=True)])
    assert covered[hard].mean() > 0.86 and covered[~hard].mean() < 0.95


def test_only_a_few_training_hands_of_each_end_are_read():
    files = [(label, None) for label in hands(0, 5000)[2]]
    ages = np.array([label.months for label, _ in at_the_ends(files)])
    assert ((ages <= 48).sum(), (ages >= 192).sum(), len(ages)) == tuple(SEEN_HANDS_IN_A_BAND * n for n in (2, 2, 4))
    assert at_the_ends([]) == []


def test_weights_that_lean_on_one_joint_are_evened_and_an_excluded_one_stays_out():
    months, weights, labels = hands(0, 300)
    weights[:, 0], weights[:, 1] = 3, 0
    evenness = fit_calibration(months, weights, labels, np.ones(300, bool)).evenness
    assert evenness == 0.75
    assert (evened(weights[0], evenness).sum(), evened(weights[0], evenness)[1]) == (pytest.approx(1), 0)
