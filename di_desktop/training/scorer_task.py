"""What the scorer is shown, and what it is asked for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.random import Generator, default_rng
from torch import Tensor
from torch.nn import functional
from torch.utils.data import default_collate

from di_desktop.analysis.contrast import unit_range
from di_desktop.analysis.tiles import at_scoring_size, cut_tiles, roi_positions, standardised
from di_desktop.domain.anatomy import ROIS
from di_desktop.networks.description import ScorerConfig
from di_desktop.networks.scorer import Scorer
from di_desktop.training.augment import direction, rendered
from di_desktop.training.hands import LabelledHand

SHARP_SHARE = 0.15
SHARP_LENGTH_PIXELS = (200, 400)
DISPLACED_SHARE = 0.025
LOSS_UNIT_MONTHS = 10.0

Example = dict[str, Any]


def plain_example(labelled: LabelledHand, config: ScorerConfig) -> Example:
    hand = labelled.hand
    plane = unit_range(at_scoring_size(labelled.plane, hand))
    return {
        "tiles": [standardised(stack) for stack in cut_tiles(plane, hand.frame, hand.patches, config)],
        "positions": roi_positions(hand.frame, hand.patches),
        "male": labelled.label.male,
        "included": np.ones(len(ROIS), bool),
        "months": np.float32(labelled.label.months),
    }


def varied_example(labelled: LabelledHand, config: ScorerConfig, random: Generator) -> Example:
    hand, frame = labelled.hand, labelled.hand.frame
    plane = labelled.plane.around(frame.adjusted(1.6))
    plane = unit_range(at_scoring_size(plane, hand, random.uniform(*SHARP_LENGTH_PIXELS) if hand.length > 450 else 400))
    plane = replace(plane, pixels=rendered(plane.pixels, random))
    scale = np.exp(random.normal(0, 0.03))
    positions = roi_positions(frame.adjusted(scale, random.normal(0, 0.05)), hand.patches)
    # A few tiles miss their joint: they teach `on_joint`, and the head to do without an excluded ROI.
    included = random.random(len(ROIS)) > (0 if config.whole_image else DISPLACED_SHARE)
    patches = []
    for roi, patch, on_joint in zip(ROIS, hand.patches, included, strict=True):
        shift = random.normal(0, 0.009 / roi.side, 2)
        if not on_joint:
            shift = random.uniform(0.3, 1.2) * direction(random.uniform(0, 2 * np.pi))
        patches.append(patch.adjusted(scale * np.exp(random.normal(0, 0.05)), random.normal(0, 0.11), shift))
    if config.whole_image:
        frame = frame.adjusted(scale, random.normal(0, 0.1))
        positions = roi_positions(frame, patches)
    return {
        "tiles": [standardised(stack) for stack in cut_tiles(plane, frame, patches, config)],
        "positions": positions + random.normal(0, 0.008, positions.shape).astype(np.float32),
        "male": labelled.label.male,
        "included": included,
        "months": np.float32(labelled.label.months),
    }


class ScorerTask:
    def __init__(
        self, network: Scorer, hands: Sequence[LabelledHand], sharp: Sequence[LabelledHand], batch_size: int, seed: int
    ) -> None:
        self.network, self.config, self.seed = network, network.config, seed
        self.held_out = [hand for hand in hands if hand.label.is_held_out]
        self.sharp = [hand for hand in sharp if not hand.label.is_held_out]
        self.sharp_keys = np.array([self._key(hand) for hand in self.sharp])
        # Every batch spans both sexes and all ages: batch norm would otherwise add the batch's mean age as noise.
        ordered = sorted((hand for hand in hands if not hand.label.is_held_out), key=self._key)
        self.strata = [[ordered[i] for i in part] for part in np.array_split(range(len(ordered)), batch_size)]

    @staticmethod
    def _key(hand: LabelledHand) -> float:
        return 1000 * hand.label.male + hand.label.months

    def _sharp_peer(self, hand: LabelledHand, random: Generator) -> LabelledHand:
        """A sharp hand of the same sex and about the same age, so that sharpness tells nothing of age."""
        distance = np.abs(self.sharp_keys - self._key(hand)) + random.uniform(0, 14, len(self.sharp))
        return self.sharp[int(distance.argmin())]

    def batch(self, index: int) -> Example:
        random = default_rng([self.seed, index])
        examples = []
        for number, stratum in enumerate(self.strata):
            epoch, place = divmod(index, len(stratum))
            hand = stratum[default_rng([self.seed, number, epoch]).permutation(len(stratum))[place]]
            if self.sharp and random.random() < SHARP_SHARE:
                hand = self._sharp_peer(hand, random)
            examples.append(varied_example(hand, self.config, random))
        return default_collate(examples)

    def held_out_batches(self) -> list[Example]:
        examples = [plain_example(hand, self.config) for hand in self.held_out]
        return [default_collate(examples[start : start + 16]) for start in range(0, len(examples), 16)]

    def measure(self, batch: Example) -> dict[str, Tensor]:
        included, months = batch["included"], batch["months"]
        scores = self.network(batch["tiles"], batch["positions"], batch["male"], included)
        error = scores.bone_age - months
        own_error = (scores.own_months - months[:, None])[included]
        age_loss, own_loss = (
            functional.smooth_l1_loss(values, torch.zeros_like(values), beta=4.0) / LOSS_UNIT_MONTHS
            for values in (error, own_error)
        )
        joint_loss = functional.binary_cross_entropy_with_logits(scores.on_joint, included.float())
        return {"loss": age_loss + own_loss + joint_loss, "mad": error.abs().mean(), "roi_mad": own_error.abs().mean()}
