"""How far the estimated CHN age lies from the Greulich-Pyle age."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.domain.fits import Fits
from di_desktop.domain.patient import Sex
from di_desktop.training.evaluation.table import table
from di_desktop.training.readings import Result, reading_of

BAND_YEARS = (0, 3, 6, 9, 12, 15, 25)


def chn_estimate(results: Sequence[Result], fits: Fits) -> str:
    gaps = [
        (found.sex, found.bone_age_months, months - found.bone_age_months)
        for found in (result.assessment for result in results)
        if (months := worksheet(reading_of(found, fits), CHN.key).age_months) is not None
    ]
    rows = []
    for low, high in pairwise(BAND_YEARS):
        bands = [[gap for own, months, gap in gaps if own == sex and low <= months / 12 < high] for sex in Sex]
        rows.append(
            [f"{low} to under {high} y", *(f"{np.mean(band):+.1f} ({len(band)})" if band else "" for band in bands)]
        )
    title = f"The estimated CHN age less the bone age, in months ({len(gaps)} of {len(results)} hands get one)"
    return table(title, ["bone age", *(f"{sex} (hands)" for sex in Sex)], rows)
