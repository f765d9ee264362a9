"""Height, weight and BMI for age, from the references' LMS tables."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from di_desktop.clinical.tables import Column, column
from di_desktop.domain.growth import GrowthReference
from di_desktop.domain.patient import Sex

Quantity = Literal["height", "weight", "bmi"]

_MEDIANS = {"height": "m_cm", "weight": "m_kg", "bmi": "m_kg_m2"}


@dataclass(frozen=True)
class Rank:
    age_months: float
    z: float

    @property
    def percentile(self) -> float:
        return 100 * NormalDist().cdf(self.z)


def _lms(quantity: Quantity, reference: GrowthReference, sex: Sex) -> tuple[Column, ...]:
    headings = ("age_months", "l", _MEDIANS[quantity], "s")
    return tuple(column(f"{quantity}_lms_{reference}", heading, sex=sex) for heading in headings)


def rank(quantity: Quantity, reference: GrowthReference, sex: Sex, age_months: float, value: float) -> Rank | None:
    """Returns None beyond the reference's ages."""
    ages, *parameters = _lms(quantity, reference, sex)
    if not ages[0] <= age_months <= ages[-1]:
        return None
    power, median, spread = (float(np.interp(age_months, ages, values)) for values in parameters)
    ratio = np.log(value / median)
    return Rank(age_months, float((np.expm1(power * ratio) / power if power else ratio) / spread))


def nearest_z(quantity: Quantity, reference: GrowthReference, sex: Sex, age_months: float, value: float) -> float:
    """Returns the z at the nearest age that the reference has. It serves to find slips, and is never reported."""
    ages = _lms(quantity, reference, sex)[0]
    found = rank(quantity, reference, sex, float(np.clip(age_months, ages[0], ages[-1])), value)
    assert found is not None
    return found.z


def percentile_curve(reference: GrowthReference, sex: Sex, percentile: float) -> tuple[Column, Column]:
    """Returns ages in months and heights in centimetres."""
    ages, power, median, spread = _lms("height", reference, sex)
    return ages, median * (1 + power * spread * NormalDist().inv_cdf(percentile / 100)) ** (1 / power)


def is_measured_lying(reference: GrowthReference, age_months: float) -> bool:
    return age_months < (36 if reference is GrowthReference.CHINA else 24)


def body_mass_index(height_cm: float, weight_kg: float) -> float:
    return weight_kg / (height_cm / 100) ** 2
