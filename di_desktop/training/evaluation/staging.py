"""How proposed stages, and the ages that follow from them, agree with graders'."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from di_desktop.clinical.chn_fits.estimates import estimates
from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.confirming import confirmed
from di_desktop.clinical.standards.proposals import INTERVAL_KNOTS, median_stage, stage_odds
from di_desktop.clinical.standards.registry import FINEST, STAGING
from di_desktop.clinical.standards.worksheet import DOUBTFUL_BELOW, worksheet
from di_desktop.domain.fits import Fits
from di_desktop.domain.patient import Sex
from di_desktop.domain.staging import StagingModel
from di_desktop.domain.standards import Standard
from di_desktop.training.calibration.chn_fits import CARPUS
from di_desktop.training.calibration.staging import StagedHand
from di_desktop.training.evaluation.table import share, table
from di_desktop.training.readings import reading_of

BAND_YEARS = (2.5, 6, 9, 12, 15, 25)
Trials = Sequence[tuple[StagedHand, StagingModel]]
Errors = dict[Standard, list[tuple[float, float]]]
"""By standard, pairs of a hand's bone age and its staged age less the graders'."""


def _is_whole(hand: StagedHand) -> bool:
    return hand.ranges.keys() >= set(FINEST.bones)


def _graders_stage(hand: StagedHand, bone: str, proposed: int) -> int:
    """Where a grade allows two stages, the proposal chooses between them."""
    return int(np.clip(proposed, *hand.ranges[bone]))


def _carpal_misses(hands: Sequence[StagedHand], fits: Fits) -> dict[Sex, list[tuple[float, float]]]:
    """Gives each hand's bone age, and its carpals' graded score less their estimate."""
    misses = defaultdict(list)
    for hand in hands:
        found = hand.assessment
        if hand.ranges.keys() >= set(CARPUS.chn_bones):
            estimated = estimates(found, fits)
            miss = sum(CHN.stage_scores(found.sex, b)[hand.ranges[b][0]] - estimated[b] for b in CARPUS.chn_bones)
            misses[found.sex].append((found.bone_age_months, float(miss)))
    return misses


def age_errors(trials: Trials, fits: Fits, carpal_hands: Sequence[StagedHand]) -> Errors:
    """Few hands have all of CHN's bones graded, so each borrows the carpals' error from the hand nearest in age."""
    errors: Errors = defaultdict(list)
    misses = _carpal_misses(carpal_hands, fits)
    for hand, _ in trials:
        found = hand.assessment
        if not (_is_whole(hand) and found.proposal and found.proposal.odds.keys() >= set(FINEST.bones)):
            continue
        automatic = graded = reading_of(found, fits)
        for bone, odds in found.proposal.odds.items():
            graded = confirmed(graded, FINEST.key, bone, _graders_stage(hand, bone, median_stage(odds)))
        for key, standard in STAGING.items():
            ours, theirs = worksheet(automatic, key), worksheet(graded, key)
            if standard is CHN and theirs.total is not None and misses[found.sex]:
                _, miss = min(misses[found.sex], key=lambda pair: abs(pair[0] - found.bone_age_months))
                theirs = replace(theirs, age_months=CHN.age_months(found.sex, min(round(theirs.total + miss), 1000)))
            if ours.age_months is not None and theirs.age_months is not None:
                errors[key].append((found.bone_age_months, ours.age_months - theirs.age_months))
    return errors


def stage_agreement(trials: Trials, title: str) -> str:
    """Each stage is judged on the digit that it was graded on."""
    misses, doubtful, absent = [], [], []
    for hand, model in trials:
        for bone in hand.ranges.keys() & set(FINEST.bones):
            odds = stage_odds(hand.months(bone), model.bones[hand.assessment.sex][bone])
            stage = median_stage(odds)
            if "radius" in hand.ranges:  # A table of the wrist alone does not stage the ulna.
                misses.append(abs(stage - _graders_stage(hand, bone, stage)))
                doubtful.append(odds[stage] < DOUBTFUL_BELOW)
            if bone == "ulna" and hand.ranges[bone] != (0, 1) and hand.ranges.keys() & set(CARPUS.chn_bones):
                absent.append((stage == 0) == (hand.ranges[bone][0] == 0))
    exact, marked = np.equal(misses, 0), np.array(doubtful)
    rows = [
        ["exact", share(exact.sum(), len(exact))],
        ["within one stage", share(np.less_equal(misses, 1).sum(), len(exact))],
        ["marked as doubtful", share(marked.sum(), len(exact))],
        ["exact, of those", share(exact[marked].sum(), marked.sum())],
        *([["the ulna rightly absent or present", share(sum(absent), len(absent))]] if absent else []),
    ]
    return table(title, [f"{FINEST.name} stages", "bones"], rows)


def age_agreement(errors: Errors, model: StagingModel, title: str) -> str:
    rows = []
    for key, pairs in errors.items():
        months, gaps = np.array(pairs).T
        half_widths = np.interp(months, INTERVAL_KNOTS, model.half_widths[key])
        bands = [gaps[(low <= months / 12) & (months / 12 < high)] for low, high in pairwise(BAND_YEARS)]
        interval = [f"{(np.abs(gaps) <= half_widths).mean():.0%}", float(2 * half_widths.mean())]
        biases = [f"{band.mean():+.1f}" if len(band) else "" for band in bands]
        rows.append([STAGING[key].name, len(gaps), float(np.abs(gaps).mean()), *interval, *biases])
    names = [f"bias from {low:g} y" for low in BAND_YEARS[:-1]]
    return table(title, ["standard", "hands", "MAD", "in the 90% interval", "its width", *names], rows)
