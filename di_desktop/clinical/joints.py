"""Joints whose scores disagree with the rest of the hand."""

from dataclasses import replace
from functools import lru_cache
from math import inf
from statistics import median

from di_desktop.clinical.maturity import MATURE_MONTHS
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.assessment import Assessment

DISAGREEMENT_MONTHS = 40


def departures(assessment: Assessment, ceiling_months: float = inf) -> dict[str, float]:
    """Each included ROI's score less the median of the others', in months."""
    months = {
        roi.name: min(score.months, ceiling_months)
        for roi, score in zip(ROIS, assessment.scores, strict=True)
        if roi.name not in assessment.placement.excluded
    }
    return dict(zip(months, _from_the_others(tuple(months.values())), strict=True))


@lru_cache(maxsize=16)
def _from_the_others(months: tuple[float, ...]) -> tuple[float, ...]:
    """The results are kept, because one report asks for them many times."""
    return tuple(own - median(months[:index] + months[index + 1 :]) for index, own in enumerate(months))


def brought_into_line(assessment: Assessment, names: frozenset[str]) -> Assessment:
    """As if these ROIs had scored the median of the others."""
    gaps = departures(assessment)
    scores = (
        replace(score, months=score.months - gaps[roi.name]) if roi.name in names else score
        for roi, score in zip(ROIS, assessment.scores, strict=True)
    )
    return replace(assessment, scores=tuple(scores))


def disagreeing(assessment: Assessment) -> frozenset[str]:
    """Scores beyond skeletal maturity all mean the same."""
    gaps = departures(assessment, MATURE_MONTHS[assessment.sex])
    return frozenset(name for name, months in gaps.items() if abs(months) > DISAGREEMENT_MONTHS)
