"""Graded hands whose stages follow their age, as a grader's would."""

import numpy as np

from di_desktop.clinical.chn_fits import scale
from di_desktop.clinical.chn_fits.fitting import GradedHand
from di_desktop.clinical.standards.chn import CHN
from di_desktop.domain.patient import Sex
from tests.reports.readings import assessment


def stages_at(sex, months):
    share = (scale.maturity(sex, months) / 1000) ** 0.9
    scores = {bone: CHN.stage_scores(sex, bone) for bone in CHN.bones}
    return {bone: int(np.abs(row - share * row[-1]).argmin()) for bone, row in scores.items()}


def graded_hands(count=40, youngest=36, oldest=200, without=(), **options):
    return [
        GradedHand(
            assessment(months, sex, **options),
            {bone: stage for bone, stage in stages_at(sex, months).items() if bone not in without},
        )
        for sex in Sex
        for months in np.linspace(youngest, oldest, count).tolist()
    ]
