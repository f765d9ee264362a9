"""Stages that are proposed from the ROIs' scores, and the model that proposes them."""

from dataclasses import dataclass

from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import Standard


@dataclass(frozen=True)
class BoneModel:
    """An ordinal regression of a bone's stage on its age, in a boy's months."""

    onsets: tuple[float, ...]
    """The age at which half of the hands have reached each stage, from stage 1."""
    spread: float


@dataclass(frozen=True)
class StagingModel:
    model_version: str
    """The version of the scorer that it was fitted on."""
    bones: dict[Sex, dict[str, BoneModel]]
    half_widths: dict[Standard, tuple[float, ...]]
    """Half of each staged age's 90% interval, in months, at a few bone ages."""


@dataclass(frozen=True)
class StageProposal:
    odds: dict[str, tuple[float, ...]]
    """For each bone, the probability of each stage of the finest standard. Those of the others follow from them."""
    half_widths: dict[Standard, float]
    """Half of each staged age's 90% interval, in months."""
