"""A hand whose fingers have fused is told from an older one by its radius alone."""

from di_desktop.clinical.maturity import LAST_PLATE_MONTHS
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.patient import Sex

FUSED_FINGERS_MONTHS = {Sex.MALE: 198, Sex.FEMALE: 174}
"""Halfway to the atlas's first plates on which all the digits' growth plates have closed."""


def is_lower_limit(assessment: Assessment) -> bool:
    """Whether the bone age means "at least": the fingers have fused, and there is no radius to judge."""
    is_fused = round(assessment.bone_age_months) >= FUSED_FINGERS_MONTHS[assessment.sex]
    return is_fused and "wrist" in assessment.placement.excluded and not assessment.was_signed_as_exact


def reported_interval(assessment: Assessment) -> tuple[float, float]:
    """The assessment's interval, which for a lower limit reaches the atlas's last plate."""
    low, high = assessment.interval_months
    return low, max(high, LAST_PLATE_MONTHS[assessment.sex]) if is_lower_limit(assessment) else high
