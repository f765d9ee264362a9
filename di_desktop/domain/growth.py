"""What the reader typed in about a child's growth."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

CM_PER_INCH = 2.54
KG_PER_POUND = 0.45359237


class GrowthReference(StrEnum):
    CDC = "cdc_2000"
    WHO = "who"
    CHINA = "china_2005"


class HeightUnit(StrEnum):
    """Pounds go with inches, and kilograms with centimetres."""

    CENTIMETRE = "cm"
    INCH = "in"

    @property
    def centimetres(self) -> float:
        return CM_PER_INCH if self is HeightUnit.INCH else 1.0

    @property
    def kilograms(self) -> float:
        return KG_PER_POUND if self is HeightUnit.INCH else 1.0


class Treatment(StrEnum):
    GROWTH_HORMONE = "growth_hormone"
    GNRH_ANALOGUE = "gnrh_analogue"
    BOTH = "growth_hormone_and_gnrh_analogue"
    OTHER = "other"


@dataclass(frozen=True)
class BodySize:
    """A height, a weight or both, as measured on one day."""

    day: date
    height_cm: float | None = None
    weight_kg: float | None = None


@dataclass(frozen=True)
class GrowthInputs:
    """A reading holds only what was typed into it. `clinical.growth.carrying` adds what earlier visits hold."""

    height_cm: float | None = None
    height_date: date | None = None
    """The weight is of this day too."""
    mother_cm: float | None = None
    father_cm: float | None = None
    reference: GrowthReference | None = None
    """None until a reader chooses one."""
    unit: HeightUnit = HeightUnit.CENTIMETRE
    """For display; heights are kept in centimetres and weights in kilograms."""
    confirmed_cm: tuple[float, ...] = ()
    """Implausible heights are used only once the reader has confirmed them (see `Growth.questioned_cm`)."""
    weight_kg: float | None = None
    confirmed_kg: tuple[float, ...] = ()
    from_header: tuple[str, ...] = ()
    """The names of the fields whose values the reader took from the file's header."""
    default_reference: GrowthReference = GrowthReference.WHO
    """The site's. It applies unless this visit or an earlier one has another."""
    tanner_stage: int | None = None
    menarche: date | None = None
    treatment: Treatment | None = None
    treatment_start: date | None = None
    treatment_end: date | None = None
    other_sizes: tuple[BodySize, ...] = ()
    """These are from visits without a radiograph."""
    cleared: tuple[str, ...] = ()
    """The names of the fields that the reader emptied, and that so take no value from an earlier visit."""
    left_out: tuple[date, ...] = ()
    """The days of the earlier visits' measurements that the reader removed."""

    @property
    def used_reference(self) -> GrowthReference:
        return self.reference or self.default_reference

    @property
    def is_empty(self) -> bool:
        """Says whether it tells nothing of the child."""
        sizes = (self.height_cm, self.weight_kg, self.mother_cm, self.father_cm)
        puberty = (self.tanner_stage, self.menarche, self.treatment, self.treatment_start, self.treatment_end)
        return not self.other_sizes and all(value is None for value in (*sizes, *puberty))
