"""Height for age, the target height and Bayley and Pinneau's adult height."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from di_desktop.clinical.tables import Column, column, interpolate
from di_desktop.domain.growth import CM_PER_INCH, GrowthReference
from di_desktop.domain.patient import Sex

Z_90 = NormalDist().inv_cdf(0.95)
HALF_SEX_DIFFERENCE_CM = 6.5
TARGET_RANGE_CM = 8.5
# The largest error SDs in Bayley and Pinneau's validation sample from 8 years on.
PREDICTION_SD_CM = {Sex.MALE: 1.5 * CM_PER_INCH, Sex.FEMALE: 1.7 * CM_PER_INCH}
MEASURING_ERROR_CM = 1.0


@dataclass(frozen=True)
class HeightRank:
    age_months: float
    z: float

    @property
    def percentile(self) -> float:
        return 100 * NormalDist().cdf(self.z)


@dataclass(frozen=True)
class HeightRange:
    cm: float
    low_cm: float
    high_cm: float


def _lms(reference: GrowthReference, sex: Sex) -> tuple[Column, ...]:
    return tuple(column(f"height_lms_{reference}", name, sex=sex) for name in ("age_months", "l", "m_cm", "s"))


def height_rank(reference: GrowthReference, sex: Sex, age_months: float, height_cm: float) -> HeightRank | None:
    """None beyond the reference's ages."""
    ages, *parameters = _lms(reference, sex)
    if not ages[0] <= age_months <= ages[-1]:
        return None
    power, median, spread = (float(np.interp(age_months, ages, values)) for values in parameters)
    ratio = np.log(height_cm / median)
    return HeightRank(age_months, float((np.expm1(power * ratio) / power if power else ratio) / spread))


def oldest_months(reference: GrowthReference, sex: Sex) -> float:
    return float(_lms(reference, sex)[0][-1])


def percentile_curve(reference: GrowthReference, sex: Sex, percentile: float) -> tuple[Column, Column]:
    """Ages in months and heights in centimetres."""
    ages, power, median, spread = _lms(reference, sex)
    return ages, median * (1 + power * spread * NormalDist().inv_cdf(percentile / 100)) ** (1 / power)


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
