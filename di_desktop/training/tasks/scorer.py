"""What the scorer is shown, and what it is asked for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.random import Generator, default_rng
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.utils.data import default_collate

from di_desktop.analysis.contrast import unit_range
from di_desktop.analysis.tiles import at_scoring_size, cut_tiles, roi_positions, standardised
from di_desktop.clinical.maturity import MATURE_MONTHS
from di_desktop.domain.anatomy import INDEX, ROIS
from di_desktop.domain.geometry import Hand
from di_desktop.domain.plane import Plane
from di_desktop.networks.age_classes import class_shares
from di_desktop.networks.description import ScorerConfig
from di_desktop.networks.scorer import Scorer
from di_desktop.training.data.augment import any_grey, collimated, cut_off, direction, rendered, with_hole
from di_desktop.training.data.hands import LabelledHand
from di_desktop.training.data.labels import Label
from di_desktop.training.data.maturity import boys_as_girls
from di_desktop.training.data.spoiling import any_spoiler, spoiled

SHARP_SHARE = 0.15
PEER_MONTHS = 14
SHARP_LENGTHS = (0.7, 1.4)
"""Of the scoring size."""
DISPLACED_SHARE = 0.025
COLLIMATED_WRIST_SHARE = 0.04
TIGHT_WRIST_SHARE, TIGHT_FINGERS_SHARE = 0.06, 0.03
LEAST_MARGIN = 0.025
"""In hand lengths. An ROI whose centre lies nearer the field's edge is excluded."""
SPOILED_SHARE = 0.12
"""Of the hands that have no twin."""
SPOILED_TWICE_SHARE = 0.2
WRIST_JITTER = 1.4
WRIST_MIRRORED_SHARE = 0.33
WRIST_HOLE_SHARE = 0.4
"""With two tiles a hand, the wrist's ImSSN would soon know the training hands by heart."""
LABEL_SPREAD_MONTHS = 5.0
TWINS, SPOILED_TWINS = 1, 5
"""Hands that a batch holds twice, in two renderings that must get the same scores."""
TWIN_WEIGHT = 0.6
RENDERING_SHIFT = 0.003
"""In hand lengths: the locator puts the centres of two renderings a little apart."""
PAB_SHIFT_WEIGHT = 0.5
LOSS_UNIT_MONTHS = 10.0

Example = dict[str, Any]


def plain_example(labelled: LabelledHand, config: ScorerConfig) -> Example:
    hand = labelled.hand
    plane = unit_range(at_scoring_size(labelled.plane, hand, config))
    return {
        "tiles": [standardised(stack) for stack in cut_tiles(plane, hand.frame, hand.patches, config)],
        "positions": roi_positions(hand.frame, hand.patches),
        "male": labelled.label.male,
        "included": np.ones(len(ROIS), bool),
        "months": np.float32(labelled.label.months),
    }


def _rendering(labelled: LabelledHand, config: ScorerConfig, is_spoiled: bool, random: Generator) -> Plane:
    hand, (least, most) = labelled.hand, config.hand_length_pixels * np.array(SHARP_LENGTHS)
    length = random.uniform(least, most) if hand.length > most else hand.length
    plane = unit_range(labelled.plane.around(hand.frame.adjusted(1.6)).shrunk_for(hand.frame, length))
    if not is_spoiled or random.random() < 0.5:
        plane = replace(plane, pixels=rendered(plane.pixels, random))
    for _ in range(is_spoiled * (1 + (random.random() < SPOILED_TWICE_SHARE))):
        plane = spoiled(unit_range(plane), hand, any_spoiler(random), random.random(), random)
    return plane


def tight_field(plane: Plane, hand: Hand, random: Generator) -> tuple[Plane, NDArray[np.bool_]]:
    """Now and then the field ends at the radius or at the fingertips. Also gives which ROIs are still in it."""
    choice = random.random()
    if choice < TIGHT_WRIST_SHARE:
        edge = hand.frame.moved_to(hand.centres[INDEX["wrist"]]).adjusted(turn=random.normal(0, 0.15))
        edge = edge.adjusted(shift=(0, random.uniform(-0.08, 0.06)))
    elif choice < TIGHT_WRIST_SHARE + TIGHT_FINGERS_SHARE:
        edge = hand.frame.moved_to(hand.centres[INDEX["dip3"]]).adjusted(turn=random.normal(np.pi, 0.15))
        edge = edge.adjusted(shift=(0, random.uniform(-0.05, 0.07)))
    else:
        return plane, np.ones(len(ROIS), bool)
    return cut_off(plane, edge, any_grey(random)), edge.from_pixels(hand.centres)[:, 1] < -LEAST_MARGIN


def varied_example(
    labelled: LabelledHand, config: ScorerConfig, random: Generator, rendering: Generator, is_spoiled: bool = False
) -> Example:
    """`random` places the tiles, and `rendering` chooses their sharpness, greys and faults."""
    hand, frame = labelled.hand, labelled.hand.frame
    plane, in_field = tight_field(_rendering(labelled, config, is_spoiled, rendering), hand, random)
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
        shift += rendering.normal(0, RENDERING_SHIFT / roi.side, 2)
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
        "included": included & in_field,
        "months": np.float32(labelled.label.months),
    }


def _is_mature(label: Label) -> bool:
    return label.months >= MATURE_MONTHS[label.sex]


def _showings(label: Label) -> int:
    """Infants and mature hands are rare: shown as seldom as they occur, they would be read towards the middle."""
    to_maturity = MATURE_MONTHS[label.sex] - label.months
    return 3 if label.months <= 36 or to_maturity <= 0 else 2 if label.months <= 54 or to_maturity <= 12 else 1


def _twin_gaps(values: Tensor, twins: int) -> Tensor:
    """A spoiled twin is drawn towards the clean one, which must not meet it halfway."""
    first = torch.cat([values[:TWINS], values[TWINS:twins].detach()])
    return (first - values[-twins:]).abs()


class ScorerTask:
    def __init__(
        self,
        network: Scorer,
        hands: Sequence[LabelledHand],
        sharp: Sequence[LabelledHand],
        batch_size: int,
        seed: int,
        without_ages: Sequence[LabelledHand] = (),
    ) -> None:
        self.network, self.config, self.seed = network, network.config, seed
        self.held_out = [hand for hand in hands if hand.label.is_held_out]
        self.sharp = [hand for hand in sharp if not hand.label.is_held_out]
        by_id = {hand.label.id: hand for hand in hands}
        self.small_of = {hand: by_id.get(hand.label.id, hand) for hand in self.sharp}
        self.sharp_keys = np.array([self._key(hand) for hand in self.sharp])
        # Every batch spans both sexes and all ages: batch norm would otherwise add the batch's mean age as noise.
        training = [hand for hand in hands if not hand.label.is_held_out]
        training += [*boys_as_girls(training), *without_ages]
        ordered = sorted((hand for hand in training for _ in range(_showings(hand.label))), key=self._key)
        self.strata = [[ordered[i] for i in part] for part in np.array_split(range(len(ordered)), batch_size)]

    @staticmethod
    def _key(hand: LabelledHand) -> float:
        return 1000 * hand.label.male + hand.label.months

    def _sharp_peer(self, hand: LabelledHand, random: Generator) -> LabelledHand:
        """A sharp hand of the same sex and about the same age, so that sharpness tells nothing of age."""
        distance = np.abs(self.sharp_keys - self._key(hand)) + random.uniform(0, PEER_MONTHS, len(self.sharp))
        peer = self.sharp[int(distance.argmin())]
        return peer if abs(self._key(peer) - self._key(hand)) <= PEER_MONTHS and not _is_mature(hand.label) else hand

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
        hands.sort(key=lambda hand: (hand not in self.small_of, random.random()))
        twins = hands[: TWINS + SPOILED_TWINS]
        twins[:TWINS] = [self.small_of.get(hand, hand) if random.random() < 0.5 else hand for hand in twins[:TWINS]]
        spoil = [number >= len(twins) and random.random() < SPOILED_SHARE for number in range(len(hands))]
        spoil += [number >= TWINS for number in range(len(twins))]
        examples = [
            varied_example(
                hand, self.config, default_rng([self.seed, index, number % len(hands), 1]), random, is_spoiled
            )
            for number, (hand, is_spoiled) in enumerate(zip(hands + twins, spoil, strict=True))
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
            figures["twin_gap"] = _twin_gaps(error, twins).mean()
            roi_gaps = _twin_gaps(scores.own_months, twins)[included[:twins]]
            loss = loss + TWIN_WEIGHT * (figures["twin_gap"] + roi_gaps.mean()) / LOSS_UNIT_MONTHS
        return {"loss": loss, **figures}
