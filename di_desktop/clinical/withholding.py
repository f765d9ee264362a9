"""Which of the networks' figures may be reported."""

from dataclasses import replace

from di_desktop.domain.reading import Reading


def reportable(reading: Reading, withholds_off_joint: bool = True) -> Reading:
    """Without assessments whose ROIs are mostly off their joints. Reports signed before this rule do not withhold."""
    if not withholds_off_joint:
        return reading
    if reading.assessment and reading.assessment.is_mostly_off_joint:
        return replace(reading, assessment=None, found=None)
    return replace(reading, found=None) if reading.found and reading.found.is_mostly_off_joint else reading
