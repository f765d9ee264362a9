"""A staging standard's worksheet: each bone's stage and score, the total and its age."""

from collections import deque
from dataclasses import dataclass, replace
from math import fsum

import numpy as np

from di_desktop.clinical.chn_fits.estimates import estimates
from di_desktop.clinical.joints import brought_into_line, disagreeing
from di_desktop.clinical.maturity import is_mature
from di_desktop.clinical.standards.proposals import YOUNGEST_STAGED_MONTHS, median_stage
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.staging import FULL_TOTAL, StagingStandard
from di_desktop.domain.anatomy import ROI_OF_BONE, ROIS, Roi
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.fits import Fits
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import Reading
from di_desktop.domain.staging import StageProposal
from di_desktop.domain.standards import Standard

STRAY_MONTHS = 12
DOUBTFUL_BELOW = 0.45
LEAST_ODDS = 1e-4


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
    odds: tuple[float, ...] = ()
    """The probability of each stage; empty where none is proposed, and for a bone that has an estimate."""
    is_roi_suspect: bool = False
    """Its ROI is off its joint, or scored far from the rest."""

    @property
    def proposed_stage(self) -> int | None:
        """The automatic stage: the median of the odds, or the one nearest the estimate."""
        return median_stage(self.odds) if self.odds else self.nearest_stage

    @property
    def is_doubtful(self) -> bool:
        """Whether it has an automatic stage that the reader should look at first."""
        if self.confirmed_stage is not None or self.is_excluded or self.proposed_stage is None:
            return False
        return self.is_roi_suspect or bool(self.odds and self.odds[self.proposed_stage] < DOUBTFUL_BELOW)

    @property
    def nearest_stage(self) -> int | None:
        return None if self.estimate is None else int(np.abs(np.subtract(self.stage_scores, self.estimate)).argmin())

    @property
    def stage(self) -> int | None:
        return self.proposed_stage if self.confirmed_stage is None else self.confirmed_stage

    @property
    def score(self) -> float | None:
        """What counts towards the total."""
        if self.is_excluded or not self.stage_scores:
            return None
        if self.confirmed_stage is None and not self.odds:
            return self.estimate
        return None if self.stage is None else self.stage_scores[self.stage]


@dataclass(frozen=True)
class Worksheet:
    standard: Standard
    rows: tuple[BoneRow, ...]
    total: int | None
    """None while a bone is excluded or has no score, or an ROI strays."""
    age_months: float | None
    """None without a total, and for one below the standard's table."""
    strays: tuple[Roi, ...] = ()
    """The ROIs far from the rest that the age must not rest on. With any, there is no total."""
    is_spoiled: bool = False
    """They stray through a fault of the whole image, which is not those joints' doing."""
    interval_months: tuple[float, float] | None = None
    """The 90% interval of an age that rests on any automatic stage."""
    is_lower_limit: bool = False
    """The total is full, and the standard's scale ends before the hand has matured."""
    is_too_young: bool = False
    """No stage is proposed, because the grades do not reach down to this hand's age."""
    lacks_model: bool = False
    """No stage is proposed, because the model that scored the hand had no staging."""

    @property
    def confirmed_count(self) -> int:
        return sum(row.confirmed_stage is not None for row in self.rows)

    @property
    def reported_stages(self) -> dict[str, int]:
        """Returns the included bones' stages. A hand too young to stage has none until the reader begins."""
        if self.is_too_young and not self.confirmed_count:
            return {}
        return {row.bone: row.stage for row in self.rows if row.stage is not None and not row.is_excluded}

    @property
    def can_be_final(self) -> bool:
        """Until then its age is only an estimate."""
        return self.age_months is not None and self.confirmed_count == len(self.rows)

    @property
    def can_lead(self) -> bool:
        """Whether a report may end on its age: the reader staged every bone, or the age has its interval."""
        return self.can_be_final or self.interval_months is not None


@dataclass(frozen=True)
class _Basis:
    """All that a worksheet is worked out from."""

    standard: Standard
    sex: Sex | None
    excluded: frozenset[str]
    stages: dict[Standard, dict[str, int]]
    assessment: Assessment | None
    fits: Fits | None


_latest: deque[tuple[_Basis, Worksheet]] = deque(maxlen=2 * len(STAGING))
"""A report asks for each worksheet twice, and is built at every keystroke."""


def worksheet(reading: Reading, standard: Standard) -> Worksheet:
    excluded = reading.placement.excluded if reading.placement else frozenset()
    stages = {key: dict(confirmed) for key, confirmed in reading.stages.items()}
    basis = _Basis(standard, reading.sex, excluded, stages, reading.current_assessment, reading.fits)
    for known, sheet in _latest.copy():  # Another thread may add to it meanwhile.
        if known == basis:
            return sheet
    _latest.appendleft((basis, sheet := _worked_out(basis)))
    return sheet


def _worked_out(basis: _Basis) -> Worksheet:
    sheet, assessment = _summed(basis), basis.assessment
    if assessment and (strays := _strays(basis, sheet)):
        is_spoiled = bool(assessment.faults) and not any(roi.name in assessment.placement.moved for roi in strays)
        sheet = Worksheet(basis.standard, sheet.rows, None, None, strays, is_spoiled)
    if assessment is None or assessment.proposal:
        return sheet
    is_too_young = assessment.bone_age_months < YOUNGEST_STAGED_MONTHS
    return replace(sheet, is_too_young=is_too_young, lacks_model=not is_too_young)


def _strays(basis: _Basis, sheet: Worksheet) -> tuple[Roi, ...]:
    """Returns the ROIs far from the rest that have a proposed stage, or whose fits move the age by over a year.

    Fits are tried each alone, or else all together. A reading keeps only the odds of proposed stages, which cannot
    be tried at another score.
    """
    assessment, months = basis.assessment, sheet.age_months
    if assessment is None or months is None or (basis.fits and basis.fits.as_signed):
        return ()

    def move_it(names: frozenset[str]) -> bool:
        in_line = _summed(replace(basis, assessment=brought_into_line(assessment, names))).age_months
        return in_line is not None and abs(in_line - months) > STRAY_MONTHS

    far = disagreeing(assessment) & {row.roi.name for row in sheet.rows if row.confirmed_stage is None}
    if STAGING[sheet.standard].has_fits:
        alone = frozenset(name for name in far if move_it(frozenset({name})))
        far = alone or (far if len(far) > 1 and move_it(far) else frozenset())
    return tuple(roi for roi in ROIS if roi.name in far)


def _summed(basis: _Basis) -> Worksheet:
    standard, sex, assessment = basis.standard, basis.sex, basis.assessment
    staging, confirmed = STAGING[standard], basis.stages.get(standard, {})
    fitted = estimates(assessment, basis.fits) if staging.has_fits else {}
    proposal, suspect = assessment.proposal if assessment else None, _suspect(assessment) if assessment else set()
    rows = tuple(
        BoneRow(
            bone,
            ROI_OF_BONE[bone],
            staging.stage_labels(bone),
            tuple(map(int, staging.stage_scores(sex, bone))) if sex else (),
            fitted.get(bone),
            confirmed.get(bone),
            ROI_OF_BONE[bone].name in basis.excluded,
            _odds(basis, proposal, staging, bone) if proposal and not staging.has_fits else (),
            ROI_OF_BONE[bone].name in suspect,
        )
        for bone in staging.bones
    )
    scores = [row.score for row in rows if row.score is not None]
    if sex is None or len(scores) < len(rows):
        return Worksheet(standard, rows, None, None)
    total = round(fsum(scores))
    months, oldest = staging.age_months(sex, total), staging.oldest_months(sex)
    sheet = Worksheet(standard, rows, total, months, is_lower_limit=total >= FULL_TOTAL and not is_mature(sex, oldest))
    if months is None or sheet.can_be_final or not (proposal and (half_width := proposal.half_widths.get(standard))):
        return sheet
    return replace(
        sheet, interval_months=(round(max(months - half_width, 0), 1), round(min(months + half_width, oldest), 1))
    )


def _suspect(assessment: Assessment) -> set[str]:
    off_joint = {roi.name for roi, score in zip(ROIS, assessment.scores, strict=True) if score.is_off_joint}
    return off_joint | disagreeing(assessment)


def _odds(basis: _Basis, proposal: StageProposal, staging: StagingStandard, bone: str) -> tuple[float, ...]:
    """Gives the odds of this standard's stages, within what the reader has confirmed in the others."""
    if bone not in proposal.odds:
        return ()
    odds = np.array(proposal.odds[bone]) + LEAST_ODDS
    if bone not in basis.stages.get(staging.key, {}):
        for key, stages in basis.stages.items():
            if bone in stages:
                odds *= np.where(np.equal(STAGING[key].from_finest(bone), stages[bone]), 1, LEAST_ODDS**2)
    summed = np.bincount(staging.from_finest(bone), odds, len(staging.stage_labels(bone)))
    return tuple((summed / summed.sum()).tolist())
