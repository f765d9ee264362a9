"""The one age that a report ends on."""

from dataclasses import dataclass, replace

from di_desktop.clinical.lower_limit import is_lower_limit, reported_interval
from di_desktop.clinical.standards.worksheet import Worksheet, worksheet
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import FinalChoice, Reading
from di_desktop.domain.standards import GREULICH_PYLE, Origin, Standard

OLDEST_MONTHS = 240


@dataclass(frozen=True)
class FinalAge:
    months: float
    standard: Standard
    origin: Origin
    interval_months: tuple[float, float] | None = None
    """Only an automatic age has one."""
    is_lower_limit: bool = False
    """The bone age is at least this."""
    is_by_atlas: bool = False
    """The reader took it from the computed atlas."""


def final_age(reading: Reading) -> FinalAge | None:
    """Returns the age that the reader or the site chose, or the networks' Greulich-Pyle age where that has none."""
    choice = reading.final
    if choice.origin is Origin.READER:
        if choice.months is not None and 0 <= choice.months <= OLDEST_MONTHS and not is_atlas_age_lapsed(reading):
            return FinalAge(choice.months, choice.standard, Origin.READER, is_by_atlas=choice.atlas_sex is not None)
    elif choice.standard != GREULICH_PYLE:
        staged = staged_age(worksheet(reading, choice.standard))
        if staged and choice.origin in (Origin.NETWORKS, staged.origin):
            return staged
    return networks_age(reading)


def atlas_choice(sex: Sex, months: float) -> FinalChoice:
    """Returns the choice of the age of that picture in the computed atlas, as the reader's own."""
    return FinalChoice(Origin.READER, GREULICH_PYLE, months, atlas_sex=sex)


def is_atlas_age_lapsed(reading: Reading) -> bool:
    """Returns whether the sex has changed since the age was taken from the atlas. One look means another age then."""
    return reading.final.atlas_sex not in (None, reading.sex)


def is_choice_incomplete(reading: Reading, final: FinalAge) -> bool:
    """Returns whether the reader chose an own age or a finished worksheet, and there is none."""
    return reading.final.origin not in (Origin.NETWORKS, final.origin)


def greulich_pyle_age(reading: Reading, final: FinalAge) -> FinalAge | None:
    """Returns the final age if it is Greulich-Pyle's, or else the networks', unless the reader has overruled them.

    She has where she typed an age or changed a stage, and not where she only confirmed the automatic stages.
    """
    if final.standard == GREULICH_PYLE:
        return final
    assessment = reading.current_assessment
    if final.origin is Origin.READER or assessment is None or assessment.proposal is None:
        return None
    own, automatic = (worksheet(each, final.standard) for each in (reading, replace(reading, stages={})))
    is_kept = own.reported_stages == automatic.reported_stages
    return networks_age(reading) if is_kept else None


def staged_age(sheet: Worksheet) -> FinalAge | None:
    """Returns a worksheet's age, which is the networks' while any stage is automatic."""
    if sheet.age_months is None or not sheet.can_lead:
        return None
    origin = Origin.WORKSHEET if sheet.can_be_final else Origin.NETWORKS
    return FinalAge(sheet.age_months, sheet.standard, origin, sheet.interval_months, sheet.is_lower_limit)


def networks_age(reading: Reading) -> FinalAge | None:
    if (assessment := reading.current_assessment) is None:
        return None
    months = round(assessment.bone_age_months, 1)
    return FinalAge(months, GREULICH_PYLE, Origin.NETWORKS, reported_interval(assessment), is_lower_limit(assessment))
