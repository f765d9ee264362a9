"""From the ROIs' scores to the odds of each bone's stages. docs/reference/standards.md explains the method."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import accumulate
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from di_desktop.clinical.tables import Column
from di_desktop.domain.anatomy import INDEX, ROI_OF_BONE
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.errors import damaged_model
from di_desktop.domain.patient import Sex
from di_desktop.domain.staging import BoneModel, StageProposal, StagingModel

STAGING_FILE = "staging.json"
YOUNGEST_STAGED_MONTHS = 30
"""The grades have no stage 0, so they cannot stage a younger hand, in which many centres have yet to appear."""
OWN_JOINT_SHARE = 0.6
INTERVAL_KNOTS = (60, 120, 180)
_GIRLS_MONTHS, _BOYS_MONTHS = (0, 36, 96, 132, 168, 204, 300), (0, 49, 123, 153, 188, 216, 312)
"""The ages at which the networks read one hand as a girl's and as a boy's."""


def read_staging(folder: Path, model_version: str) -> StagingModel | None:
    """Reads a model folder's staging. A folder without one, or with another scorer's, proposes no stages."""
    path = folder / STAGING_FILE
    if not path.exists():
        return None
    try:
        model = msgspec.json.decode(path.read_bytes(), type=StagingModel)
    except (OSError, msgspec.DecodeError) as error:
        raise damaged_model(path) from error
    return model if model.model_version == model_version else None


def bone_months(assessment: Assessment, roi: str) -> float:
    """Gives the age that a bone is staged by, as a boy's, so that both sexes' grades can inform each other."""
    own = assessment.scores[INDEX[roi]].months
    months = OWN_JOINT_SHARE * own + (1 - OWN_JOINT_SHARE) * assessment.bone_age_months
    return months if assessment.sex == Sex.MALE else float(np.interp(months, _GIRLS_MONTHS, _BOYS_MONTHS))


def reached(months: ArrayLike, onsets: ArrayLike, spread: float) -> Column:
    """Gives the probability that a bone of that age has reached a stage, which begins around its onset."""
    return (1 + np.tanh(np.subtract(months, onsets) / (2 * spread))) / 2


def stage_odds(months: float, model: BoneModel) -> tuple[float, ...]:
    odds = -np.diff(np.r_[1, reached(months, model.onsets, model.spread), 0])
    return tuple(np.abs(odds).round(3).tolist())


def median_stage(odds: Iterable[float]) -> int:
    """Gives the stage to propose. The median errs by fewer stages than the likeliest one does."""
    summed = list(accumulate(odds))
    return bisect_left(summed, summed[-1] / 2)


def propose(
    assessment: Assessment, model: StagingModel, widened: Callable[[float], float] = float
) -> StageProposal | None:
    """Gives the odds for each bone whose ROI is included. `widened` adapts a clean hand's half-width to this one."""
    months = assessment.bone_age_months
    if months < YOUNGEST_STAGED_MONTHS:
        return None
    odds = {
        bone: stage_odds(bone_months(assessment, ROI_OF_BONE[bone].name), own)
        for bone, own in model.bones[assessment.sex].items()
        if ROI_OF_BONE[bone].name not in assessment.placement.excluded
    }
    half_widths = {
        standard: round(widened(float(np.interp(months, INTERVAL_KNOTS, widths))), 1)
        for standard, widths in model.half_widths.items()
    }
    return StageProposal(odds, half_widths)
