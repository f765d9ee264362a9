"""Fitting the 11 lines to graded hands. docs/reference/standards.md explains the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from di_desktop.clinical.chn_fits import scale
from di_desktop.clinical.chn_fits.estimates import roi_maturities
from di_desktop.clinical.distributions import f_tail
from di_desktop.clinical.maturity import MATURE_MONTHS
from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.staging import FULL_TOTAL
from di_desktop.clinical.tables import Column
from di_desktop.domain.anatomy import CHN_ROIS, INDEX, ROIS, Roi
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.errors import ProductError
from di_desktop.domain.fits import Fits, Line, RoiFit
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Sex

FEWEST_HANDS = 30
NARROWEST_SPAN = 200
"""Of maturity: a line through hands of one age says nothing of the others."""
KNEES = np.arange(FULL_TOTAL, 595, -5.0)
"""The maturities at which a bone may reach its last stage. The carpals get there years before the hand is mature."""
FUSED_LEAD_MONTHS = 6


@dataclass(frozen=True)
class GradedHand:
    assessment: Assessment
    stages: dict[str, int]
    """By CHN, of the bones that were graded."""


def fit_lines(
    hands: Sequence[GradedHand], name: str, model_version: str, is_site: bool = False, rois: Sequence[Roi] = CHN_ROIS
) -> Fits:
    """Raises ProductError for too few hands."""
    fits = tuple(_fit(hands, sex, roi) for sex in Sex for roi in rois)
    return Fits(name, model_version, fits, is_site, {sex: _fused_months(hands, sex) for sex in Sex})


def mean_error(fit: RoiFit, hands: Sequence[GradedHand]) -> float:
    """Absolute, in CHN points, on the hands that `fit_lines` would use for this ROI."""
    maturities, scores = _samples(hands, fit.sex, ROIS[INDEX[fit.roi]])
    return fmean(
        abs(scale.roi_score(fit.bones, fit.sex, s) - sum(row)) for s, row in zip(maturities, scores, strict=True)
    )


def _fused_months(hands: Sequence[GradedHand], sex: Sex) -> float:
    """The bone age that nine in ten fused hands reach, at most half a year before skeletal maturity."""
    fused = [hand.assessment.bone_age_months for hand in hands if hand.assessment.sex == sex and _is_fused(hand)]
    if not fused:
        return MATURE_MONTHS[sex]
    earliest = MATURE_MONTHS[sex] - FUSED_LEAD_MONTHS
    return min(max(int(np.percentile(fused, 10)), earliest), MATURE_MONTHS[sex])


def _is_fused(hand: GradedHand) -> bool:
    last = {bone: len(CHN.stage_labels(bone)) - 1 for bone in {"radius", *hand.stages}}
    return hand.stages == last


def _samples(hands: Sequence[GradedHand], sex: Sex, roi: Roi) -> tuple[Column, Column]:
    """Each usable hand's s, and its bones' scores as hands x bones."""
    maturities, scores = [], []
    for hand in hands:
        assessment = hand.assessment
        if (
            assessment.sex == sex
            and assessment.bone_age_months >= scale.YOUNGEST_FITTED_MONTHS
            and roi.name not in assessment.placement.excluded
            and not assessment.scores[INDEX[roi.name]].is_off_joint
            and hand.stages.keys() >= set(roi.chn_bones)
        ):
            maturities.append(roi_maturities(assessment)[roi.name])
            scores.append([CHN.stage_scores(sex, bone)[hand.stages[bone]] for bone in roi.chn_bones])
    return np.array(maturities), np.array(scores)


def _fit(hands: Sequence[GradedHand], sex: Sex, roi: Roi) -> RoiFit:
    maturities, scores = _samples(hands, sex, roi)
    _check_enough(maturities, scores, sex, roi)
    n, totals = len(maturities), scores.sum(axis=1)
    # Measured from the knee at which a bone reaches its last stage, least squares is one division.
    x = np.minimum(maturities[:, None] - KNEES, 0)
    lines: dict[str, Line] = {}
    lines_without: list[dict[str, Line]] = [{} for _ in maturities]
    for bone, top, bone_scores in zip(roi.chn_bones, _highest(sex, roi), scores.T, strict=True):
        products, squares = x * (bone_scores - top)[:, None], x**2
        product, square = products.sum(axis=0), squares.sum(axis=0)
        lines[bone] = _best_line(top, KNEES, product, square)
        for without, own_product, own_square in zip(lines_without, products, squares, strict=True):
            without[bone] = _best_line(top, KNEES, product - own_product, square - own_square)
    fitted = [scale.roi_score(lines, sex, s) for s in maturities]
    left_out = [scale.roi_score(without, sex, s) for without, s in zip(lines_without, maturities, strict=True)]
    unexplained = max(((fitted - totals) ** 2).mean() / totals.var(), 1e-12)
    return RoiFit(
        sex,
        roi.name,
        lines,
        n,
        p=f_tail(max(1 / unexplained - 1, 0) * (n - 2), 1, n - 2),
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


def _highest(sex: Sex, roi: Roi) -> Column:
    return np.array([scale.highest_score(sex, bone) for bone in roi.chn_bones])


def _best_line(top: float, knees: Column, products: Column, squares: Column) -> Line:
    """The least-squares line among those that reach `top` at one of the knees, from the sums at each knee."""
    slopes = products / np.maximum(squares, 1e-9)
    best = int((slopes * products).argmax())
    return Line(float(slopes[best]), float(top - slopes[best] * knees[best]))
