"""The heights that the reader typed in."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

CM_PER_INCH = 2.54


class GrowthReference(StrEnum):
    CDC = "cdc_2000"
    WHO = "who"
    CHINA = "china_2005"


class HeightUnit(StrEnum):
    CENTIMETRE = "cm"
    INCH = "in"

    @property
    def centimetres(self) -> float:
        return CM_PER_INCH if self is HeightUnit.INCH else 1.0


@dataclass(frozen=True)
class GrowthInputs:
    height_cm: float | None = None
    height_date: date | None = None
    mother_cm: float | None = None
    father_cm: float | None = None
    reference: GrowthReference = GrowthReference.WHO
    unit: HeightUnit = HeightUnit.CENTIMETRE
    """For display; heights are kept in centimetres."""
    confirmed_cm: tuple[float, ...] = ()
    """Implausible heights are used only once the reader has confirmed them (see `Growth.questioned_cm`)."""
