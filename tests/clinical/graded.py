"""Graded hands whose stages follow their age, as a grader's would."""

import numpy as np

from di_desktop.clinical import chn
from di_desktop.clinical.fitting import GradedHand
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import Standard
from tests.reports.readings import assessment


def stages_at(sex, months):
    share = (chn.maturity(sex, months) / 1000) ** 0.9
    scores = {bone: chn.stage_scores(Standard.CHN, sex, bone) for bone in chn.bones(Standard.CHN)}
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
