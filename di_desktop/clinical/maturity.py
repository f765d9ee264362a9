"""The end of skeletal growth, on the Greulich-Pyle scale."""

from di_desktop.domain.patient import Sex

MATURE_MONTHS = {Sex.MALE: 216, Sex.FEMALE: 204}
LAST_PLATE_MONTHS = {Sex.MALE: 228, Sex.FEMALE: 216}
"""The ages of the atlas's last plates."""


def is_mature(sex: Sex, months: float) -> bool:
    """Says whether the age, printed to the nearest month, has reached skeletal maturity."""
    return round(months) >= MATURE_MONTHS[sex]
