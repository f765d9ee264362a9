"""Fitting the 11 lines to graded hands. docs/standards.md explains the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from statistics import fmean

import numpy as np

from di_desktop.clinical import chn
from di_desktop.clinical.estimates import WIDEST_GAP_MONTHS, roi_maturities
from di_desktop.clinical.tables import Column
from di_desktop.domain.anatomy import CHN_ROIS, INDEX, ROIS, Roi
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.errors import ProductError
from di_desktop.domain.fits import Fits, Line, RoiFit
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import Standard

FEWEST_HANDS = 30
NARROWEST_SPAN = 200
"""Of maturity: a line through hands of one age says nothing of the others."""
CARPUS = ROIS[INDEX["carpus"]]


@dataclass(frozen=True)
class GradedHand:
    assessment: Assessment
    stages: dict[str, int]
    """By CHN, of the bones that were graded."""


def fit_lines(hands: Sequence[GradedHand], name: str, model_version: str, is_site: bool = False) -> Fits:
    """Raises ProductError for too few hands. If no hand has graded carpals, they get what the other bones leave."""
    has_carpals = any(bone in hand.stages for hand in hands for bone in CARPUS.chn_bones)
    fits: list[RoiFit] = []
    for sex in Sex:
        graded = {roi: _fit(hands, sex, roi) for roi in CHN_ROIS if has_carpals or roi != CARPUS}
        fits += [graded.get(roi) or _remainder(list(graded.values()), sex) for roi in CHN_ROIS]
    return Fits(name, model_version, tuple(fits), is_site, {sex: _fused_months(hands, sex) for sex in Sex})


def mean_error(fit: RoiFit, hands: Sequence[GradedHand]) -> float:
    """Absolute, in CHN points, on the hands that `fit_lines` would use for this ROI."""
    maturities, scores = _samples(hands, fit.sex, ROIS[INDEX[fit.roi]])
    return fmean(
        abs(chn.roi_score(fit.bones, fit.sex, s) - sum(row)) for s, row in zip(maturities, scores, strict=True)
    )


def _fused_months(hands: Sequence[GradedHand], sex: Sex) -> float:
    """The bone age that nine in ten fused hands reach, kept near the age that the table gives to a full total."""
    fused = [hand.assessment.bone_age_months for hand in hands if hand.assessment.sex == sex and _is_fused(hand)]
    if not fused:
        return chn.MATURE_MONTHS[sex]
    earliest = ceil(chn.age_months(Standard.CHN, sex, chn.FULL_TOTAL) - WIDEST_GAP_MONTHS)
    return min(max(int(np.percentile(fused, 10)), earliest), chn.MATURE_MONTHS[sex])


def _is_fused(hand: GradedHand) -> bool:
    last = {bone: len(chn.stage_labels(Standard.CHN, bone)) - 1 for bone in {"radius", *hand.stages}}
    return hand.stages == last


def _samples(hands: Sequence[GradedHand], sex: Sex, roi: Roi) -> tuple[Column, Column]:
    """Each usable hand's s, and its bones' scores as hands x bones."""
    maturities, scores = [], []
    for hand in hands:
        assessment = hand.assessment
        if (
            assessment.sex == sex
            and assessment.bone_age_months >= chn.YOUNGEST_FITTED_MONTHS
            and roi.name not in assessment.placement.excluded
            and not assessment.scores[INDEX[roi.name]].is_off_joint
            and hand.stages.keys() >= set(roi.chn_bones)
        ):
            maturities.append(roi_maturities(assessment)[roi.name])
            scores.append([chn.stage_scores(Standard.CHN, sex, bone)[hand.stages[bone]] for bone in roi.chn_bones])
    return np.array(maturities), np.array(scores)


def _fit(hands: Sequence[GradedHand], sex: Sex, roi: Roi) -> RoiFit:
    from scipy.special import fdtrc  # slow to import

    maturities, scores = _samples(hands, sex, roi)
    _check_enough(maturities, scores, sex, roi)
    n, totals = len(maturities), scores.sum(axis=1)
    # Measured from full maturity, every line passes through the origin, and least squares is one division.
    x, y = maturities - chn.FULL_TOTAL, scores - _highest(sex, roi)
    slopes = x @ y / (x @ x)
    slopes_without = (x @ y - x[:, None] * y) / (x @ x - x**2)[:, None]
    left_out = [chn.roi_score(_lines(sex, roi, w), sex, s) for w, s in zip(slopes_without, maturities, strict=True)]
    unexplained = max(((y.sum(axis=1) - slopes.sum() * x) ** 2).sum() / (n * totals.var()), 1e-12)
    return RoiFit(
        sex,
        roi.name,
        _lines(sex, roi, slopes),
        n,
        p=float(fdtrc(1, n - 2, max(1 / unexplained - 1, 0) * (n - 2))),
        adjusted_r2=float(1 - unexplained * (n - 1) / (n - 2)),
        cross_validated_error=float(np.abs(left_out - totals).mean()),
    )


def _check_enough(maturities: Column, scores: Column, sex: Sex, roi: Roi) -> None:
    children = msg("boys") if sex is Sex.MALE else msg("girls")
    if len(maturities) < FEWEST_HANDS:
        raise ProductError(
            msg(
                "There are too few graded hands of {children} for ROI {roi}: {count}, where a fit needs {fewest} "
                "with a bone age of 30 months or more. Grade more hands.",
                children=children,
                roi=roi.label,
                count=len(maturities),
                fewest=FEWEST_HANDS,
            )
        )
    if np.ptp(np.percentile(maturities, (10, 90))) < NARROWEST_SPAN or not np.ptp(scores.sum(axis=1)):
        raise ProductError(
            msg(
                "The graded hands of {children} are too alike at ROI {roi}. Add younger and older children.",
                children=children,
                roi=roi.label,
            )
        )


def _remainder(others: list[RoiFit], sex: Sex) -> RoiFit:
    """With it the 11 lines sum to S = s, so a hand whose joints agree gets the table's total for its age."""
    highest = _highest(sex, CARPUS)
    slopes = (1 - sum(fit.line.w for fit in others)) * highest / highest.sum()
    return RoiFit(sex, CARPUS.name, _lines(sex, CARPUS, slopes), min(fit.n for fit in others))


def _highest(sex: Sex, roi: Roi) -> Column:
    return np.array([chn.highest_score(sex, bone) for bone in roi.chn_bones])


def _lines(sex: Sex, roi: Roi, slopes: Column) -> dict[str, Line]:
    """Each through its bone's last stage at full maturity."""
    pairs = zip(roi.chn_bones, slopes.tolist(), strict=True)
    return {bone: Line(w, chn.highest_score(sex, bone) - w * chn.FULL_TOTAL) for bone, w in pairs}
