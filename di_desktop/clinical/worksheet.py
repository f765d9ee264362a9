"""The CHN and RUS-CHN worksheets: each bone's stage and score, the total and its age."""

from dataclasses import dataclass
from math import fsum

import numpy as np

from di_desktop.clinical import chn
from di_desktop.clinical.estimates import estimates
from di_desktop.domain.anatomy import ROI_OF_BONE, Roi
from di_desktop.domain.reading import Reading
from di_desktop.domain.standards import Standard


@dataclass(frozen=True)
class BoneRow:
    """`reports.wording.bone_name` and `clinical.stages.stage_description` give its words."""

    bone: str
    roi: Roi
    stage_labels: tuple[str, ...]
    """Indexed by stage."""
    stage_scores: tuple[int, ...]
    """Indexed by stage; empty while the sex is unknown."""
    estimate: float | None
    """From its ROI's fit; CHN only."""
    confirmed_stage: int | None
    is_excluded: bool

    @property
    def nearest_stage(self) -> int | None:
        return None if self.estimate is None else int(np.abs(np.subtract(self.stage_scores, self.estimate)).argmin())

    @property
    def stage(self) -> int | None:
        return self.nearest_stage if self.confirmed_stage is None else self.confirmed_stage

    @property
    def score(self) -> float | None:
        """What counts towards the total."""
        if self.is_excluded or not self.stage_scores:
            return None
        return self.estimate if self.confirmed_stage is None else self.stage_scores[self.confirmed_stage]


@dataclass(frozen=True)
class Worksheet:
    standard: Standard
    rows: tuple[BoneRow, ...]
    total: int | None
    """None while a bone is excluded or has no score."""
    age_months: float | None

    @property
    def confirmed_count(self) -> int:
        return sum(row.confirmed_stage is not None for row in self.rows)

    @property
    def can_be_final(self) -> bool:
        """Until then its age is only an estimate."""
        return self.total is not None and self.confirmed_count == len(self.rows)


def worksheet(reading: Reading, standard: Standard) -> Worksheet:
    sex, is_chn = reading.sex, standard is Standard.CHN
    confirmed = reading.chn_stages if is_chn else reading.rus_chn_stages
    fitted = estimates(reading.current_assessment, reading.fits) if is_chn else {}
    excluded = reading.placement.excluded if reading.placement else frozenset()
    rows = tuple(
        BoneRow(
            bone,
            ROI_OF_BONE[bone],
            chn.stage_labels(standard, bone),
            tuple(map(int, chn.stage_scores(standard, sex, bone))) if sex else (),
            fitted.get(bone),
            confirmed.get(bone),
            ROI_OF_BONE[bone].name in excluded,
        )
        for bone in chn.bones(standard)
    )
    scores = [row.score for row in rows if row.score is not None]
    if sex is None or len(scores) < len(rows):
        return Worksheet(standard, rows, None, None)
    total = round(fsum(scores))
    return Worksheet(standard, rows, total, chn.age_months(standard, sex, total))
