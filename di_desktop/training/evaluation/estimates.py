"""How far the staged ages lie from the Greulich-Pyle age."""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.domain.fits import Fits
from di_desktop.domain.patient import Sex
from di_desktop.training.evaluation.table import table
from di_desktop.training.readings import Result, reading_of

BAND_YEARS = (0, 3, 6, 9, 12, 15, 25)


def staged_ages(results: Sequence[Result], fits: Fits) -> str:
    rows = []
    for (key, standard), sex in product(STAGING.items(), Sex):
        hands = [result.assessment for result in results if result.label.sex == sex]
        gaps = [
            (hand.bone_age_months, months - hand.bone_age_months)
            for hand in hands
            if (months := worksheet(reading_of(hand, fits), key).age_months) is not None
        ]
        bands = ([gap for months, gap in gaps if low <= months / 12 < high] for low, high in pairwise(BAND_YEARS))
        means = [f"{np.mean(band):+.1f}" if band else "" for band in bands]
        rows.append([f"{standard.name}, {sex}", f"{len(gaps)} of {len(hands)}", *means])
    header = ["standard", "hands with an age", *(f"from {low} y" for low in BAND_YEARS[:-1])]
    return table("Each automatic staged age less the Greulich-Pyle age, in months", header, rows)
