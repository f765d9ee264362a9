"""Fitting the model that proposes stages, and its intervals, on graded hands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from di_desktop.analysis.calibration import knot_shares
from di_desktop.clinical.standards.proposals import INTERVAL_KNOTS, bone_months, propose, reached
from di_desktop.clinical.standards.registry import FINEST
from di_desktop.clinical.tables import Column
from di_desktop.domain.anatomy import ROI_OF_BONE
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.patient import Sex
from di_desktop.domain.staging import BoneModel, StagingModel
from di_desktop.domain.standards import Standard
from di_desktop.training.calibration.interval import COVERAGE
from di_desktop.training.data.labels import DataError

FOLDS = 10
FEWEST_HANDS = 60
NEVER = 1000.0
SLIP_SHARE = 0.002
"""The probability of any stage by a grader's slip, so that one such grade cannot bend a fit."""
SEX_PULL = 0.03
"""How firmly each sex's onsets are held to those of both."""


@dataclass(frozen=True)
class StagedHand:
    assessment: Assessment
    ranges: dict[str, tuple[int, int]]
    """For each graded bone, the lowest and the highest stage that its grade allows."""
    graded_on: dict[str, str]
    """The ROI of each bone that was graded on another digit than its own."""

    def months(self, bone: str) -> float:
        return bone_months(self.assessment, self.graded_on.get(bone, ROI_OF_BONE[bone].name))


def _ordinal_fit(months: Column, ranges: NDArray[np.int_], start: BoneModel, pull: float) -> BoneModel:
    """Maximises the likelihood of the ranges, with the onsets held to those of `start` by `pull`."""
    low, high, prior = ranges[:, 0], ranges[:, 1] + 1, np.array(start.onsets)

    def cost(values: Column) -> tuple[float, Column]:
        onsets, spread = np.r_[-NEVER, values[:-1], NEVER], np.exp(values[-1])
        ends = [reached(months, onsets[end], spread) for end in (low, high)]
        likelihood = np.maximum(ends[0] - ends[1], 0) + SLIP_SHARE
        above, beyond = (end * (1 - end) / spread / likelihood for end in ends)
        by_onset = np.bincount(low, above, len(onsets)) - np.bincount(high, beyond, len(onsets))
        by_spread = above @ (months - onsets[low]) - beyond @ (months - onsets[high])
        drift = values[:-1] - prior
        return float(pull * drift @ drift - np.log(likelihood).sum()), np.r_[
            by_onset[1:-1] + 2 * pull * drift, by_spread
        ]

    best = minimize(cost, np.r_[prior, np.log(start.spread)], jac=True, method="L-BFGS-B").x
    return BoneModel(tuple(np.sort(best[:-1]).round(1).tolist()), round(float(np.exp(best[-1])), 2))


def _first_guess(months: Column, ranges: NDArray[np.int_], count: int) -> BoneModel:
    """Puts each onset where as many hands are younger as are below that stage. No hand is below an unseen stage."""
    onsets = []
    for stage in range(1, count):
        below, known = ranges[:, 1] < stage, (ranges[:, 1] < stage) | (ranges[:, 0] >= stage)
        onsets.append(float(np.quantile(months[known], below[known].mean())) + stage / 2 if below.any() else -NEVER / 2)
    return BoneModel(tuple(sorted(onsets)), 7.0)


def fit_bones(hands: Sequence[StagedHand]) -> dict[Sex, dict[str, BoneModel]]:
    """Fits each bone on both sexes together, and then lets each sex depart from that."""
    models: dict[Sex, dict[str, BoneModel]] = {sex: {} for sex in Sex}
    for bone in FINEST.bones:
        graded = [hand for hand in hands if bone in hand.ranges]
        if len(graded) < FEWEST_HANDS:
            raise DataError(f"Staging needs {FEWEST_HANDS} hands with a grade for {bone}, and has {len(graded)}.")
        months, ranges = (
            np.array([hand.months(bone) for hand in graded]),
            np.array([hand.ranges[bone] for hand in graded]),
        )
        both = _ordinal_fit(months, ranges, _first_guess(months, ranges, len(FINEST.stage_labels(bone))), 1e-4)
        for sex in Sex:
            own = np.array([hand.assessment.sex == sex for hand in graded])
            models[sex][bone] = _ordinal_fit(months[own], ranges[own], both, SEX_PULL)
    return models


def with_proposal(hand: StagedHand, model: StagingModel) -> StagedHand:
    return replace(hand, assessment=replace(hand.assessment, proposal=propose(hand.assessment, model)))


def cross_validated(hands: Sequence[StagedHand]) -> list[tuple[StagedHand, StagingModel]]:
    """Gives each hand with a model that was fitted without it."""
    models = [
        StagingModel("", fit_bones([hand for number, hand in enumerate(hands) if number % FOLDS != fold]), {})
        for fold in range(FOLDS)
    ]
    return [(with_proposal(hand, models[number % FOLDS]), models[number % FOLDS]) for number, hand in enumerate(hands)]


def fit_half_widths(errors: dict[Standard, list[tuple[float, float]]]) -> dict[Standard, tuple[float, ...]]:
    """Fits each standard's interval to pairs of a bone age and the error of the staged age."""
    widths = {}
    for standard, pairs in errors.items():
        months, sizes = np.abs(pairs).T
        shares = knot_shares(months, INTERVAL_KNOTS).T
        shape = (shares @ sizes + sizes.mean()) / (shares.sum(axis=1) + 1)
        # One standard error more, because too narrow an interval is the worse fault.
        share = min(COVERAGE + np.sqrt(COVERAGE * (1 - COVERAGE) / len(sizes)), 1)
        widths[standard] = tuple((shape * np.quantile(sizes / (shape @ shares), share)).round(1).tolist())
    return widths
