"""Keeps impossible and unlikely heights, weights and dates out of the figures, and says why."""

from dataclasses import dataclass, field
from datetime import date
from math import inf

from di_desktop.clinical.growth.heights import MEASURING_ERROR_CM
from di_desktop.clinical.growth.references import body_mass_index, nearest_z
from di_desktop.domain.growth import GrowthInputs, GrowthReference, HeightUnit
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex

POSSIBLE_CM = (30.0, 250.0)
POSSIBLE_KG = (0.3, 300.0)
PLAUSIBLE_SD = 4.0
PLAUSIBLE_WEIGHT_SD = 5.0
ADULT = inf


def height_text(cm: float, unit: HeightUnit) -> Message:
    value = f"{cm / unit.centimetres:.1f}"
    return msg("{value} in", value=value) if unit is HeightUnit.INCH else msg("{value} cm", value=value)


def weight_text(kg: float, unit: HeightUnit) -> Message:
    value = f"{kg / unit.kilograms:.1f}"
    return msg("{value} lb", value=value) if unit is HeightUnit.INCH else msg("{value} kg", value=value)


def date_problem(day: date, born: date | None, today: date) -> Message | None:
    if born and day < born:
        return msg("its date lies before the birth")
    return msg("its date lies in the future") if day > today else None


@dataclass
class Checks:
    """Each method returns the value if it may be used, and otherwise notes a warning.

    `day` names an earlier measurement in the warning, and is None for this visit's.
    """

    inputs: GrowthInputs
    born: date | None
    today: date
    warnings: list[Message] = field(default_factory=list)
    questioned_cm: list[float] = field(default_factory=list)
    questioned_kg: list[float] = field(default_factory=list)

    def warn(self, warning: Message, day: date | None = None) -> None:
        self.warnings.append(msg("Measured on {date}: {warning}", date=day, warning=warning) if day else warning)

    def day(self, day: date | None, name: Message) -> date | None:
        if day and (problem := date_problem(day, self.born, self.today)):
            self.warn(msg("{name} is not used: {problem}.", name=name, problem=problem))
            return None
        return day

    def height(
        self, cm: float | None, sex: Sex, age_months: float | None, tallest_cm: float = 0.0, day: date | None = None
    ) -> float | None:
        """`tallest_cm` is the greatest height that the child had before."""
        if cm is None:
            return None
        height = height_text(cm, self.inputs.unit)
        if not POSSIBLE_CM[0] <= cm <= POSSIBLE_CM[1]:
            self.warn(msg("A height of {height} is impossible. Check the figure and its unit.", height=height), day)
            return None
        if cm in self.inputs.confirmed_cm:
            return cm
        # WHO's tables begin at birth, so they can judge every height, whichever reference is reported.
        if age_months is not None and abs(nearest_z("height", GrowthReference.WHO, sex, age_months, cm)) > PLAUSIBLE_SD:
            question = msg(
                "A height of {height} lies more than 4 SD from the mean and is not used until confirmed. "
                "Check the figure and its unit.",
                height=height,
            )
        elif cm < tallest_cm - MEASURING_ERROR_CM:
            question = msg(
                "A height of {height} is less than the earlier {earlier} and is not used until confirmed. "
                "Check both, and that they are of the same child.",
                height=height,
                earlier=height_text(tallest_cm, self.inputs.unit),
            )
        else:
            return cm
        self.questioned_cm.append(cm)
        self.warn(question, day)
        return None

    def weight(
        self, kg: float | None, sex: Sex, age_months: float | None, cm: float | None, day: date | None = None
    ) -> float | None:
        if kg is None:
            return None
        weight = weight_text(kg, self.inputs.unit)
        if not POSSIBLE_KG[0] <= kg <= POSSIBLE_KG[1]:
            self.warn(msg("A weight of {weight} is impossible. Check the figure and its unit.", weight=weight), day)
            return None
        if age_months is None or kg in self.inputs.confirmed_kg:
            return kg
        if cm:
            z = nearest_z("bmi", GrowthReference.WHO, sex, age_months, body_mass_index(cm, kg))
        else:  # Only China's weights run from birth to adulthood.
            z = nearest_z("weight", GrowthReference.CHINA, sex, age_months, kg)
        if abs(z) <= PLAUSIBLE_WEIGHT_SD:
            return kg
        question = msg(
            "A weight of {weight} is unlikely for this child and is not used until confirmed. "
            "Check the figure and its unit.",
            weight=weight,
        )
        self.questioned_kg.append(kg)
        self.warn(question, day)
        return None
