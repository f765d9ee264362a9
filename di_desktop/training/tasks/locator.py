"""What the locator is shown, and what it is asked for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng
from torch import Tensor
from torch.nn import functional
from torch.utils.data import default_collate

from di_desktop.analysis.contrast import local_contrast, unit_range
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.geometry import Frame, Hand
from di_desktop.domain.plane import Pixels, Plane
from di_desktop.networks.locator import Locator
from di_desktop.networks.views import LOCATOR_HAND_LENGTHS, LOCATOR_SIDE, Kind
from di_desktop.training.data.augment import any_grey, collimated, direction, rendered
from di_desktop.training.data.foreign import ForeignImage, any_frame
from di_desktop.training.data.hands import LabelledHand
from di_desktop.training.data.spoiling import any_spoiler, spoiled

FOREIGN_SHARES = {Kind.OTHER: 0.08, Kind.FLAT_HAND: 0.06, Kind.OBLIQUE: 0.04, Kind.CAST: 0.03}
MISPLACED_SHARE = 0.06
SPOILED_SHARE = 0.35
SPOILED_LENGTH_PIXELS = (150, 300)
VISIBLE_MARGIN = 0.025 / LOCATOR_HAND_LENGTHS
HEAT_SPREAD = 0.03

Example = dict[str, Any]


def _jittered(hand: Hand, random: Generator) -> Frame:
    """As far off as the finder may be, or as near as a second pass is."""
    spread = random.choice([0.4, 1.0, 1.0])
    scale, turn = np.exp(random.normal(0, 0.12 * spread)), random.normal(0, 0.2 * spread)
    return hand.frame.adjusted(LOCATOR_HAND_LENGTHS * scale, turn, random.normal(0, 0.07 * spread, 2))


def _view(plane: Plane, frame: Frame, hand: Hand | None, random: Generator) -> Pixels:
    """Every kind of image is spoiled alike, so that a fault says nothing of the kind."""
    if hand and random.random() < SPOILED_SHARE:
        plane = unit_range(plane.around(frame).shrunk_for(hand.frame, random.uniform(*SPOILED_LENGTH_PIXELS)))
        plane = spoiled(plane, hand, any_spoiler(random), random.random(), random)
    fineness = LOCATOR_SIDE * (random.uniform(0.45, 1) if random.random() < 0.15 else random.uniform(1, 1.3))
    plane = unit_range(plane.around(frame).shrunk_for(frame, fineness))
    return replace(plane, pixels=rendered(plane.pixels, random)).cut(frame, LOCATOR_SIDE, any_grey(random))


def _without_landmarks(pixels: Pixels, kind: Kind) -> Example:
    return {
        "image": local_contrast(pixels),
        "kind": int(kind),
        "centres": np.zeros((len(ROIS), 2), np.float32),
        "visible": np.ones(len(ROIS), np.float32),
        "marked": False,
    }


def _hand_example(plane: Plane, hand: Hand, random: Generator) -> Example:
    frame = _jittered(hand, random)
    pixels, centres = _view(plane, frame, hand, random), frame.from_pixels(hand.centres)
    margin = VISIBLE_MARGIN * frame.side
    inside = np.array(hand.centres) - plane.corner
    visible = ((inside > margin) & (inside < plane.extent - margin)).all(axis=1)
    if random.random() < 0.25:
        normal = direction(random.choice([0, 1, 1, 2, 3, 3]) * np.pi / 2 + random.normal(0, 0.25))
        distance = (centres @ normal).max() + random.uniform(-0.42, 0.18)
        pixels = collimated(pixels, normal, distance, any_grey(random))
        visible &= centres @ normal < distance - VISIBLE_MARGIN
    marks = {"centres": centres.astype(np.float32), "visible": visible.astype(np.float32), "marked": True}
    return _without_landmarks(pixels, Kind.FLAT_HAND) | marks


def _misplaced_example(plane: Plane, hand: Hand, random: Generator) -> Example:
    frame, fault = _jittered(hand, random), random.integers(4)
    if fault == 0:
        return _without_landmarks(1 - _view(plane, frame, hand, random), Kind.OTHER)
    if fault == 1:
        frame = frame.adjusted(mirror=True)
    elif fault == 2:
        frame = frame.adjusted(turn=random.uniform(0.5, 1.5) * np.pi, mirror=random.random() < 0.5)
    else:
        frame = frame.adjusted(random.uniform(0.25, 0.5), shift=random.normal(0, 0.2, 2))
    return _without_landmarks(_view(plane, frame, hand, random), Kind.OTHER)


def _foreign_example(image: ForeignImage, random: Generator) -> Example:
    if image.hand and image.kind == Kind.FLAT_HAND:
        return _hand_example(image.plane, image.hand, random)
    if image.hand is None or (image.kind == Kind.OTHER and random.random() < 0.4):
        return _without_landmarks(_view(image.plane, any_frame(image.plane, random), image.hand, random), image.kind)
    frame = _jittered(image.hand, random).adjusted(mirror=random.random() < 0.3)
    return _without_landmarks(_view(image.plane, frame, image.hand, random), image.kind)


class LocatorTask:
    def __init__(
        self,
        network: Locator,
        hands: Sequence[LabelledHand],
        foreign: Sequence[ForeignImage],
        batch_size: int,
        seed: int,
    ) -> None:
        self.network, self.batch_size, self.seed = network, batch_size, seed
        self.training = [item for item in hands if not item.label.is_held_out]
        self.held_out = [item for item in hands if item.label.is_held_out]
        # Infants are rare, and unlike everyone else.
        self.infants = [item for item in self.training if item.label.months <= 42]
        self.foreign = {
            kind: [i for i in foreign if i.kind == kind and (i.hand or kind == Kind.OTHER)] for kind in Kind
        }

    def _draw(self, random: Generator) -> Example:
        choice = random.random()
        for kind, share in FOREIGN_SHARES.items():
            if 0 <= choice < share and (images := self.foreign[kind]):
                return _foreign_example(images[random.integers(len(images))], random)
            choice -= share
        hands = self.infants if self.infants and random.random() < 0.08 else self.training
        item = hands[random.integers(len(hands))]
        make = _misplaced_example if random.random() < MISPLACED_SHARE else _hand_example
        return make(item.plane, item.hand, random)

    def batch(self, index: int) -> Example:
        random = default_rng([self.seed, index])
        return default_collate([self._draw(random) for _ in range(self.batch_size)])

    def held_out_batches(self) -> list[Example]:
        examples = [_hand_example(item.plane, item.hand, default_rng(i)) for i, item in enumerate(self.held_out[::2])]
        return [default_collate(examples[start : start + 16]) for start in range(0, len(examples), 16)]

    def measure(self, batch: Example) -> dict[str, Tensor]:
        found, marked = self.network(batch["image"]), batch["marked"].float()[:, None]
        weight = marked * batch["visible"].clamp(min=0.1)
        weight = weight / weight.sum().clamp(min=1)
        squared = (found.cells - batch["centres"][:, :, None]).square().sum(dim=3)
        heat = -((-squared / (2 * HEAT_SPREAD**2)).softmax(dim=2) * found.log_heat).sum(dim=2)
        miss_percent = 100 * LOCATOR_HAND_LENGTHS * (found.centres - batch["centres"]).norm(dim=2)
        visible = functional.binary_cross_entropy_with_logits(found.visible, batch["visible"], marked)
        kind = functional.cross_entropy(found.kind, batch["kind"], label_smoothing=0.01)
        loss = ((0.5 * heat + 2 * miss_percent.log1p()) * weight).sum() + 4 * visible + kind
        return {"loss": loss, "miss_percent": (miss_percent * weight).sum(), "visible": visible, "kind": kind}
