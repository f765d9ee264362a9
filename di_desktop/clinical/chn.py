"""CHN and RUS-CHN: from a bone's stage to its score, and from the total to an age."""

from functools import cache

import numpy as np

from di_desktop.clinical.tables import Column, cells, column
from di_desktop.domain.fits import Line
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import Standard

FULL_TOTAL = 1000
MATURE_MONTHS = {Sex.MALE: 216, Sex.FEMALE: 204}
LAST_PLATE_MONTHS = {Sex.MALE: 228, Sex.FEMALE: 216}
"""Of Greulich and Pyle's atlas."""
YOUNGEST_FITTED_MONTHS = 30


def bones(standard: Standard) -> tuple[str, ...]:
    """In the standard's own order."""
    return tuple(dict.fromkeys(cells(f"{standard}_scores", "bone")))


def stage_scores(standard: Standard, sex: Sex, bone: str) -> Column:
    """Indexed by stage, from 0."""
    return column(f"{standard}_scores", "score", sex=sex, bone=bone)


def highest_score(sex: Sex, bone: str) -> float:
    """By CHN."""
    return float(stage_scores(Standard.CHN, sex, bone)[-1])


def stage_labels(standard: Standard, bone: str) -> tuple[str, ...]:
    """As the standard prints them: RUS-CHN has sub-stages such as 5(2)."""
    return cells(
        f"{standard}_scores", "stage_label" if standard is Standard.RUS_CHN else "stage", sex="male", bone=bone
    )


def chn_stage_of(bone: str, rus_chn_stage: int) -> int:
    return int(column("rus_chn_to_chn_stage", "chn_stage", bone=bone)[rus_chn_stage])


def age_months(standard: Standard, sex: Sex, total: int) -> float:
    years = column(f"{standard}_age", "bone_age_years", sex=sex)
    if standard is Standard.RUS_CHN:
        return round(12 * float(np.interp(total, column("rus_chn_age", "score", sex=sex), years)), 1)
    return round(12 * float(years[np.searchsorted(column("chn_age", "score_max", sex=sex), total)]), 1)


@cache
def _maturity_curve(sex: Sex) -> tuple[Column, Column]:
    months = 12 * column("chn_age", "bone_age_years", sex=sex)
    totals = (column("chn_age", "score_min", sex=sex) + column("chn_age", "score_max", sex=sex)) / 2
    inside = (months > 0) & (months < MATURE_MONTHS[sex])
    return np.r_[0, months[inside], MATURE_MONTHS[sex]], np.r_[0, totals[inside], FULL_TOTAL]


def maturity(sex: Sex, months: float) -> float:
    """The CHN total of that age, without steps: 0 at birth and 1000 from skeletal maturity."""
    return float(np.interp(months, *_maturity_curve(sex)))


def fitted_score(line: Line, sex: Sex, bone: str, s: float) -> float:
    """A bone's CHN score at maturity `s`. Below the youngest fitted hands it falls straight to 0 at birth."""
    youngest = maturity(sex, YOUNGEST_FITTED_MONTHS)
    return min(max(line.w * max(s, youngest) + line.b, 0.0), highest_score(sex, bone)) * min(s / youngest, 1.0)


def roi_score(lines: dict[str, Line], sex: Sex, s: float) -> float:
    return sum(fitted_score(line, sex, bone, s) for bone, line in lines.items())


def is_mature(sex: Sex, months: float) -> bool:
    """Of the age as it is printed, to the nearest month."""
    return round(months) >= MATURE_MONTHS[sex]
