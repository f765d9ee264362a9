"""The model card's picture."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from di_desktop.domain.patient import Sex
from di_desktop.training.readings import Result


def plot_accuracy(results: Sequence[Result], path: Path) -> None:
    figure = Figure((10, 4.2), layout="constrained")
    agreement, errors = figure.subplots(1, 2, width_ratios=(2, 3))
    for sex, colour in ((Sex.MALE, "#0072B2"), (Sex.FEMALE, "#E69F00")):
        own = [result for result in results if result.label.sex == sex]
        ages = np.array([result.assessment.bone_age_months for result in own])
        labels = np.array([result.label.months for result in own])
        agreement.scatter(labels, ages, 6, colour, alpha=0.6, label=sex.value, linewidths=0)
        errors.scatter(ages, labels - ages, 6, colour, alpha=0.6, linewidths=0)
    ages = np.array([result.assessment.bone_age_months for result in results])
    bounds = np.array([result.assessment.interval_months for result in results]) - ages[:, None]
    errors.scatter(np.repeat(ages, 2), bounds.ravel(), 1, "grey", label="90% interval", linewidths=0)
    agreement.axline((0, 0), slope=1, color="grey", linewidth=0.7)
    agreement.set(xlabel="label, months", ylabel="bone age, months")
    errors.set(xlabel="bone age, months", ylabel="label less bone age, months")
    agreement.legend(markerscale=2)
    errors.legend(markerscale=5)
    figure.savefig(path, dpi=110)
