"""A staging standard's worksheet: each bone's stage and score, the total and its age."""

from dataclasses import dataclass, replace
from math import fsum

import numpy as np

from di_desktop.clinical.chn_fits.estimates import estimates
from di_desktop.clinical.joints import brought_into_line, disagreeing
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.domain.anatomy import ROI_OF_BONE, ROIS, Roi
from di_desktop.domain.reading import Reading
from di_desktop.domain.standards import Standard

STRAY_MONTHS = 12


@dataclass(frozen=True)
class BoneRow:
    """`reports.wording.bone_name` and `StagingStandard.describe` give its words."""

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
    """None while a bone is excluded or has no score, or an ROI strays."""
    age_months: float | None
    strays: tuple[Roi, ...] = ()
    """The ROIs far from the rest whose estimates would move the age by over a year. With any, there is no total."""

    @property
    def confirmed_count(self) -> int:
        return sum(row.confirmed_stage is not None for row in self.rows)

    @property
    def can_be_final(self) -> bool:
        """Until then its age is only an estimate."""
        return self.total is not None and self.confirmed_count == len(self.rows)


def worksheet(reading: Reading, standard: Standard) -> Worksheet:
    sheet = _summed(reading, standard)
    strays = _strays(reading, sheet)
    return replace(sheet, total=None, age_months=None, strays=strays) if strays else sheet


def _strays(reading: Reading, sheet: Worksheet) -> tuple[Roi, ...]:
    """Those of the ROIs far from the rest that move the age by over a year, each alone or else all together."""
    assessment, months = reading.current_assessment, sheet.age_months
    if assessment is None or months is None:
        return ()

    def move_it(names: frozenset[str]) -> bool:
        in_line = _summed(replace(reading, assessment=brought_into_line(assessment, names)), sheet.standard).age_months
        return in_line is not None and abs(in_line - months) > STRAY_MONTHS

    far = disagreeing(assessment) & {row.roi.name for row in sheet.rows if row.confirmed_stage is None}
    names = {name for name in far if move_it(frozenset({name}))} or (far if len(far) > 1 and move_it(far) else set())
    return tuple(roi for roi in ROIS if roi.name in names)


def _summed(reading: Reading, standard: Standard) -> Worksheet:
    sex, staging, confirmed = reading.sex, STAGING[standard], reading.stages.get(standard, {})
    fitted = estimates(reading.current_assessment, reading.fits) if staging.has_fits else {}
    excluded = reading.placement.excluded if reading.placement else frozenset()
    rows = tuple(
        BoneRow(
            bone,
            ROI_OF_BONE[bone],
            staging.stage_labels(bone),
            tuple(map(int, staging.stage_scores(sex, bone))) if sex else (),
            fitted.get(bone),
            confirmed.get(bone),
            ROI_OF_BONE[bone].name in excluded,
        )
        for bone in staging.bones
    )
    scores = [row.score for row in rows if row.score is not None]
    if sex is None or len(scores) < len(rows):
        return Worksheet(standard, rows, None, None)
    total = round(fsum(scores))
    return Worksheet(standard, rows, total, staging.age_months(sex, total))
