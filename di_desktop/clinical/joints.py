"""Joints whose scores disagree with the rest of the hand."""

from statistics import median

from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.assessment import Assessment

DISAGREEMENT_MONTHS = 36


def departures(assessment: Assessment) -> dict[str, float]:
    """Each included ROI's score less the median of the others', in months."""
    months = {
        roi.name: score.months
        for roi, score in zip(ROIS, assessment.scores, strict=True)
        if roi.name not in assessment.placement.excluded
    }
    return {name: own - median(m for other, m in months.items() if other != name) for name, own in months.items()}


def disagreeing(assessment: Assessment) -> dict[str, float]:
    return {name: months for name, months in departures(assessment).items() if abs(months) > DISAGREEMENT_MONTHS}
