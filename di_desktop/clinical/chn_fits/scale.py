"""The maturity scale, and reading a fitted line on it."""

from functools import cache

import numpy as np

from di_desktop.clinical.maturity import MATURE_MONTHS
from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.staging import FULL_TOTAL
from di_desktop.clinical.tables import Column, column
from di_desktop.domain.fits import Line
from di_desktop.domain.patient import Sex

YOUNGEST_FITTED_MONTHS = 30


def highest_score(sex: Sex, bone: str) -> float:
    """The CHN score of a bone's last stage."""
    return float(CHN.stage_scores(sex, bone)[-1])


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
