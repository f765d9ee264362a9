"""What a staging standard is: each bone gets a stage, each stage a score, and the scores' total an age."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from di_desktop.clinical.tables import Column, cells, column, interpolate
from di_desktop.domain.messages import Message
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import Standard

FULL_TOTAL = 1000


class DicomCode(NamedTuple):
    value: str
    scheme: str
    meaning: str


def interpolated_years(table: str, sex: Sex, total: int) -> float | None:
    """Reads an age table whose rows are points, with the columns `sex`, `score` and `bone_age_years`."""
    return interpolate(total, column(table, "score", sex=sex), column(table, "bone_age_years", sex=sex))


def stepped_years(table: str, sex: Sex, total: int) -> float:
    """Reads an age table whose rows are ranges of totals, with the columns `sex`, `score_max` and `bone_age_years`."""
    return float(column(table, "bone_age_years", sex=sex)[np.searchsorted(column(table, "score_max", sex=sex), total)])


@dataclass(frozen=True)
class StagingStandard:
    """Its age table is `KEY_age`."""

    key: Standard
    """Names it in the archive and in JSON, so it never changes."""
    name: str
    """Its name in English, and its code in the structured report."""
    scores: str
    """The table of its scores, with the columns `sex`, `bone`, `stage` and `score`."""
    years: Callable[[str, Sex, int], float | None]
    """Reads its age table, and gives None for a total that is not in it."""
    describe: Callable[[str, int], Message]
    """Says what a bone looks like at a stage."""
    from_finest: Callable[[str], tuple[int, ...]]
    """For a bone that the finest standard has too, gives the stage in which each of that one's stages falls."""
    label_column: str = "stage"
    """The column of `scores` that has each stage as the standard prints it."""
    total_code: DicomCode | None = None
    """A public code for its total, where there is one."""
    has_fits: bool = False
    """The CHN fits estimate its scores until the reader stages the bones."""
    customary_from_months: int | None = None
    """From this calendar age on, its users judge an age by whether it lies within 1 or 2 years of the calendar age."""

    @property
    def title(self) -> Message:
        """Its name for people, which a language may translate."""
        return Message(self.name)

    @property
    def bones(self) -> tuple[str, ...]:
        """Its bones, in its own order."""
        return tuple(dict.fromkeys(cells(self.scores, "bone")))

    def stage_scores(self, sex: Sex, bone: str) -> Column:
        """A bone's scores, indexed by stage from 0."""
        return column(self.scores, "score", sex=sex, bone=bone)

    def stage_labels(self, bone: str) -> tuple[str, ...]:
        return cells(self.scores, self.label_column, sex="male", bone=bone)

    def age_months(self, sex: Sex, total: int) -> float | None:
        years = self.years(f"{self.key}_age", sex, total)
        return None if years is None else round(12 * years, 1)

    def oldest_months(self, sex: Sex) -> float:
        """Returns the age of a hand whose every bone has reached its last stage."""
        months = self.age_months(sex, FULL_TOTAL)
        assert months is not None
        return months
