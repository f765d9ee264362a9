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
from di_desktop.clinical.chn import MATURE_MONTHS
from di_desktop.domain.anatomy import ROIS
from di_desktop.networks.age_classes import class_shares
from di_desktop.networks.description import ScorerConfig
from di_desktop.networks.scorer import Scorer
from di_desktop.training.augment import any_grey, collimated, direction, rendered, with_hole
from di_desktop.training.hands import LabelledHand
from di_desktop.training.labels import Label

SHARP_SHARE = 0.15
SHARP_LENGTH_PIXELS = (200, 400)
DISPLACED_SHARE = 0.025
COLLIMATED_WRIST_SHARE = 0.06
WRIST_JITTER = 1.4
WRIST_MIRRORED_SHARE = 0.33
WRIST_HOLE_SHARE = 0.4
"""With two tiles a hand, the wrist's ImSSN would soon know the training hands by heart."""
LABEL_SPREAD_MONTHS = 5.0
TWINS = 2
"""Hands that a batch holds twice, in two renderings that must get the same scores."""
TWIN_WEIGHT = 0.3
PAB_SHIFT_WEIGHT = 0.5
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


def varied_example(labelled: LabelledHand, config: ScorerConfig, random: Generator, rendering: Generator) -> Example:
    """`random` places the tiles, and `rendering` chooses their sharpness and greys."""
    hand, frame = labelled.hand, labelled.hand.frame
    length = rendering.uniform(*SHARP_LENGTH_PIXELS) if hand.length > SHARP_LENGTH_PIXELS[1] else hand.length
    plane = unit_range(at_scoring_size(labelled.plane.around(frame.adjusted(1.6)), hand, length))
    plane = replace(plane, pixels=rendered(plane.pixels, rendering))
    scale = np.exp(random.normal(0, 0.03))
    positions = roi_positions(frame.adjusted(scale, random.normal(0, 0.05)), hand.patches)
    # A few tiles miss their joint: they teach `on_joint`, and the head to do without an excluded ROI.
    included = random.random(len(ROIS)) > (0 if config.whole_image else DISPLACED_SHARE)
    patches = []
    for roi, patch, on_joint in zip(ROIS, hand.patches, included, strict=True):
        jitter = WRIST_JITTER if roi.group == "D" else 1
        shift = random.normal(0, jitter**2 * 0.009 / roi.side, 2)
        if not on_joint:
            shift = random.uniform(0.3, 1.2) * direction(random.uniform(0, 2 * np.pi))
        zoom, turn = np.exp(random.normal(0, jitter * 0.05)), random.normal(0, jitter * 0.11)
        patches.append(patch.adjusted(scale * zoom, turn, shift))
    if config.whole_image:
        frame = frame.adjusted(scale, random.normal(0, 0.1))
        positions = roi_positions(frame, patches)
    stacks = cut_tiles(plane, frame, patches, config)
    if random.random() < COLLIMATED_WRIST_SHARE:
        edge = direction(random.normal(np.pi / 2, 0.3)), random.uniform(0.2, 0.5)
        stacks[-1][-1] = collimated(stacks[-1][-1], *edge, any_grey(rendering))
    tiles = [standardised(stack) for stack in stacks]
    for wrists in tiles[1:]:
        mirrored = random.random(len(wrists)) < WRIST_MIRRORED_SHARE
        wrists[mirrored] = wrists[mirrored, :, ::-1]
        wrists[:] = [with_hole(tile, random) if random.random() < WRIST_HOLE_SHARE else tile for tile in wrists]
    return {
        "tiles": tiles,
        "positions": positions + random.normal(0, 0.008, positions.shape).astype(np.float32),
        "male": labelled.label.male,
        "included": included,
        "months": np.float32(labelled.label.months),
    }


def _showings(label: Label) -> int:
    """Infants and mature hands are rare: shown as seldom as they occur, they would be read towards the middle."""
    to_maturity = MATURE_MONTHS[label.sex] - label.months
    return 3 if label.months <= 36 or to_maturity <= 0 else 2 if label.months <= 54 or to_maturity <= 12 else 1


class ScorerTask:
    def __init__(
        self, network: Scorer, hands: Sequence[LabelledHand], sharp: Sequence[LabelledHand], batch_size: int, seed: int
    ) -> None:
        self.network, self.config, self.seed = network, network.config, seed
        self.held_out = [hand for hand in hands if hand.label.is_held_out]
        self.by_id = {hand.label.id: hand for hand in hands}
        self.sharp = [hand for hand in sharp if not hand.label.is_held_out]
        self.sharp_keys = np.array([self._key(hand) for hand in self.sharp])
        # Every batch spans both sexes and all ages: batch norm would otherwise add the batch's mean age as noise.
        training = (hand for hand in hands if not hand.label.is_held_out)
        ordered = sorted((hand for hand in training for _ in range(_showings(hand.label))), key=self._key)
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
        hands = []
        for number, stratum in enumerate(self.strata):
            epoch, place = divmod(index, len(stratum))
            hand = stratum[default_rng([self.seed, number, epoch]).permutation(len(stratum))[place]]
            if self.sharp and random.random() < SHARP_SHARE:
                hand = self._sharp_peer(hand, random)
            hands.append(hand)
        # Sharp hands are the first to get a twin, which half of the time is their small image.
        hands.sort(key=lambda hand: (hand is self.by_id.get(hand.label.id), random.random()))
        twins = [self.by_id.get(hand.label.id, hand) if random.random() < 0.5 else hand for hand in hands[:TWINS]]
        examples = [
            varied_example(hand, self.config, default_rng([self.seed, index, number % len(hands), 1]), random)
            for number, hand in enumerate(hands + twins)
        ]
        return default_collate(examples) | {"twins": len(twins)}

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
        figures = {"mad": error.abs().mean(), "squared_error": error.square().mean(), "roi_mad": own_error.abs().mean()}
        # Only the scores' weighted sum has a label: left free, PAB would push single scores far from their joints'.
        shifts = (scores.months - scores.shift_months - scores.own_months.detach())[included] / LOSS_UNIT_MONTHS
        figures["pab_shift"] = LOSS_UNIT_MONTHS * shifts.abs().mean()
        loss = age_loss + own_loss + joint_loss + PAB_SHIFT_WEIGHT * shifts.square().mean()
        if scores.age_logits is not None:
            shares = class_shares(months, LABEL_SPREAD_MONTHS)[:, None].expand_as(scores.age_logits)
            loss = loss + functional.cross_entropy(scores.age_logits[included], shares[included])
        if twins := batch.get("twins"):
            figures["twin_gap"] = (error[:twins] - error[-twins:]).abs().mean()
            roi_gaps = (scores.own_months[:twins] - scores.own_months[-twins:])[included[:twins]].abs()
            loss = loss + TWIN_WEIGHT * (figures["twin_gap"] + roi_gaps.mean()) / LOSS_UNIT_MONTHS
        return {"loss": loss, **figures}
