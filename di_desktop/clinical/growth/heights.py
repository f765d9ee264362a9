"""The target height, and the adult height by Bayley-Pinneau and by Roche-Wainer-Thissen."""

from dataclasses import dataclass
from statistics import NormalDist

from di_desktop.clinical.tables import column, interpolate
from di_desktop.domain.growth import CM_PER_INCH
from di_desktop.domain.patient import Sex

Z_90 = NormalDist().inv_cdf(0.95)
HALF_SEX_DIFFERENCE_CM = 6.5
TARGET_RANGE_CM = 8.5
# The largest error SDs in Bayley and Pinneau's validation sample from 8 years on.
PREDICTION_SD_CM = {Sex.MALE: 1.5 * CM_PER_INCH, Sex.FEMALE: 1.7 * CM_PER_INCH}
MEASURING_ERROR_CM = 1.0
LYING_EXCESS_CM = 1.25
"""A child is this much longer lying than standing."""
HALF_ADULT_MONTHS = {Sex.MALE: 192, Sex.FEMALE: 168}
"""From about this bone age half of the hand's bones are adult, and Roche-Wainer-Thissen no longer applies."""


@dataclass(frozen=True)
class HeightRange:
    cm: float
    low_cm: float
    high_cm: float


def target_height(sex: Sex, mother_cm: float, father_cm: float) -> HeightRange:
    cm = (mother_cm + father_cm) / 2 + (HALF_SEX_DIFFERENCE_CM if sex is Sex.MALE else -HALF_SEX_DIFFERENCE_CM)
    return HeightRange(cm, cm - TARGET_RANGE_CM, cm + TARGET_RANGE_CM)


def adult_height(sex: Sex, bone_months: float, calendar_months: float, height_cm: float) -> HeightRange | None:
    """From a Greulich-Pyle age; None outside Bayley and Pinneau's tables."""
    lead = bone_months - calendar_months
    maturity = "accelerated" if lead >= 12 else "delayed" if lead <= -12 else "average"
    ages = column("bayley_pinneau", "skeletal_age_months", sex=sex, maturity=maturity)
    percents = column("bayley_pinneau", "percent_of_adult_height", sex=sex, maturity=maturity)
    if (percent := interpolate(bone_months, ages, percents)) is None:
        return None
    cm = 100 * height_cm / percent
    # Near maturity the error cannot much exceed the growth that is left.
    margin = min(Z_90 * PREDICTION_SD_CM[sex], max(cm - height_cm, MEASURING_ERROR_CM))
    return HeightRange(cm, max(cm - margin, height_cm), cm + margin)


def rwt_adult_height(
    sex: Sex, bone_months: float, calendar_months: float, length_cm: float, weight_kg: float, midparent_cm: float
) -> HeightRange | None:
    """Predicts from the lying length and the parents' plain mean. Returns None outside the method's ages."""

    def at_age(table: str, heading: str) -> float | None:
        return interpolate(calendar_months, column(table, "age_months", sex=sex), column(table, heading, sex=sex))

    margin = at_age("rwt_1975_error", "half_width_90_percent_cm")
    if margin is None or round(bone_months) >= HALF_ADULT_MONTHS[sex]:
        return None
    terms = {
        "per_length_cm": length_cm,
        "per_weight_kg": weight_kg,
        "per_midparent_cm": midparent_cm,
        "per_bone_age_year": bone_months / 12,
        "constant_cm": 1.0,
    }
    cm = sum((at_age("rwt_1975_adult_height", heading) or 0.0) * value for heading, value in terms.items())
    # A regression can predict less than a child already measures, where she is unlike those it was fitted on.
    standing_cm = length_cm - LYING_EXCESS_CM
    return HeightRange(cm, max(cm - margin, standing_cm), cm + margin) if cm >= standing_cm else None
