"""What can be said of a child's growth from the heights that the reader typed in."""

from dataclasses import dataclass, replace

from di_desktop.clinical.calendar_age import CalendarAge, months_between
from di_desktop.clinical.final_age import FinalAge, greulich_pyle_age
from di_desktop.clinical.growth import heights
from di_desktop.clinical.growth.heights import HeightRange, HeightRank
from di_desktop.domain.growth import GrowthInputs, GrowthReference, HeightUnit
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import Reading

HEIGHT_VALID_MONTHS = 3
POSSIBLE_CM = (30.0, 250.0)
PLAUSIBLE_SD = 4.0


@dataclass(frozen=True)
class Growth:
    inputs: GrowthInputs
    height_cm: float | None = None
    """None where it is missing or cannot be used."""
    for_calendar_age: HeightRank | None = None
    for_bone_age: HeightRank | None = None
    target: HeightRange | None = None
    adult: HeightRange | None = None
    adult_basis: FinalAge | None = None
    """The Greulich-Pyle age that an adult height is predicted from, where there is one."""
    is_overruled: bool = False
    """There is none, because the reader set aside the proposed stages."""
    questioned_cm: tuple[float, ...] = ()
    """Unused until the reader adds them to `GrowthInputs.confirmed_cm`."""
    warnings: tuple[Message, ...] = ()


def height_text(cm: float, unit: HeightUnit) -> Message:
    value = f"{cm / unit.centimetres:.1f}"
    return msg("{value} in", value=value) if unit is HeightUnit.INCH else msg("{value} cm", value=value)


def growth(reading: Reading, calendar: CalendarAge | None, final: FinalAge | None) -> Growth | None:
    """None unless a height was typed in."""
    inputs, sex = reading.growth, reading.sex
    if sex is None or (inputs.height_cm, inputs.mother_cm, inputs.father_cm) == (None, None, None):
        return None
    return _with_parents(_of_child(reading, sex, calendar, final), sex)


def _of_child(reading: Reading, sex: Sex, calendar: CalendarAge | None, final: FinalAge | None) -> Growth:
    inputs, exposure = reading.growth, reading.study.exposure_date
    result, cm = Growth(inputs), inputs.height_cm
    if cm is None:
        return result
    if exposure is None or inputs.height_date is None:
        return _warned(result, msg("The height is not used: enter its date and the date of the exposure."))
    if months_between(*sorted((exposure, inputs.height_date))) > HEIGHT_VALID_MONTHS:
        return _warned(result, msg("The height is not used: it was taken more than 3 months from the exposure."))
    later = months_between(exposure, inputs.height_date)
    known_age = calendar or final
    if doubt := _doubt(result, cm, sex, known_age.months + later if known_age else None):
        return doubt
    basis = greulich_pyle_age(reading, final) if final else None
    is_overruled = basis is None and bool((scored := reading.current_assessment) and scored.proposal)
    result = replace(result, height_cm=cm, adult_basis=basis, is_overruled=is_overruled)
    if final and not final.is_lower_limit:
        result = replace(result, for_bone_age=heights.height_rank(inputs.reference, sex, final.months, cm))
    if calendar and calendar.is_exact:
        rank = heights.height_rank(inputs.reference, sex, calendar.months + later, cm)
        result = replace(result, for_calendar_age=rank)
        if basis and not basis.is_lower_limit:
            result = replace(result, adult=heights.adult_height(sex, basis.months, calendar.months, cm))
    return result


def _with_parents(result: Growth, sex: Sex) -> Growth:
    mother, father = result.inputs.mother_cm, result.inputs.father_cm
    is_sound = True
    for cm, parent in ((mother, Sex.FEMALE), (father, Sex.MALE)):
        if cm is not None and (doubt := _doubt(result, cm, parent, heights.oldest_months(GrowthReference.WHO, parent))):
            result, is_sound = doubt, False
    if mother is None or father is None or not is_sound:
        return result
    return replace(result, target=heights.target_height(sex, mother, father))


def _doubt(result: Growth, cm: float, sex: Sex, age_months: float | None) -> Growth | None:
    """`result` with a warning if this height cannot be used as it stands."""
    height = height_text(cm, result.inputs.unit)
    if not POSSIBLE_CM[0] <= cm <= POSSIBLE_CM[1]:
        return _warned(result, msg("A height of {height} is impossible. Check the figure and its unit.", height=height))
    if age_months is None or cm in result.inputs.confirmed_cm:
        return None
    # WHO's tables begin at birth, so they can judge every height, whichever reference is reported.
    age_months = min(max(age_months, 0), heights.oldest_months(GrowthReference.WHO, sex))
    rank = heights.height_rank(GrowthReference.WHO, sex, age_months, cm)
    if rank is None or abs(rank.z) <= PLAUSIBLE_SD:
        return None
    question = msg(
        "A height of {height} lies more than 4 SD from the mean and is not used until confirmed. "
        "Check the figure and its unit.",
        height=height,
    )
    return _warned(replace(result, questioned_cm=(*result.questioned_cm, cm)), question)


def _warned(result: Growth, warning: Message) -> Growth:
    return replace(result, warnings=(*result.warnings, warning))
