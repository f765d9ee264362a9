"""Which of the networks' figures may be reported."""

from dataclasses import replace

from di_desktop.domain.reading import Reading


def reportable(reading: Reading) -> Reading:
    """Returns the reading without the assessments whose ROIs are mostly off their joints."""
    if reading.assessment and reading.assessment.is_mostly_off_joint:
        return replace(reading, assessment=None, found=None)
    return replace(reading, found=None) if reading.found and reading.found.is_mostly_off_joint else reading
