"""What the finder is shown, and what it is asked for."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.random import Generator, default_rng
from torch import Tensor
from torch.nn import functional
from torch.utils.data import default_collate

from di_desktop.analysis.contrast import local_contrast, unit_range
from di_desktop.domain.geometry import Frame, Hand
from di_desktop.domain.plane import Pixels, Plane
from di_desktop.networks.finder import Finder
from di_desktop.networks.views import FINDER_SIDE, FINDER_STRIDE, TYPICAL_LENGTH, Kind
from di_desktop.training.data.augment import any_grey, collimated, direction, rendered
from di_desktop.training.data.foreign import ForeignImage, any_frame
from di_desktop.training.data.hands import LabelledHand
from di_desktop.training.data.spoiling import any_spoiler, spoiled

SPOILED_SHARE = 0.35
SPOILED_LENGTH_PIXELS = 200
CELLS = FINDER_SIDE // FINDER_STRIDE
CELL_CENTRES = (np.stack(np.meshgrid(*[np.arange(CELLS)] * 2), axis=2) + 0.5) / CELLS - 0.5

Example = dict[str, Any]


def _field_around(hand: Hand, length_pixels: float, place: np.ndarray, random: Generator) -> Frame:
    """A field of view in which the hand has that length and lies at `place`."""
    turn = random.uniform(0, 2 * np.pi)
    if random.random() < 0.5:
        turn = random.choice([0, 0, 1, 2, 3]) * np.pi / 2 + random.normal(0, 0.15)
    return hand.frame.adjusted(FINDER_SIDE / length_pixels, turn, mirror=random.random() < 0.5).adjusted(shift=-place)


def _view(plane: Plane, field: Frame, random: Generator) -> Pixels:
    plane = unit_range(plane.around(field).shrunk_for(field, FINDER_SIDE))
    if random.random() < 0.5:
        return plane.cut(field, FINDER_SIDE, any_grey(random))
    # The background goes on past the film's edge, which would otherwise give the hand's size and angle away.
    background = float(np.quantile(plane.pixels, 0.35))
    return Plane(np.maximum(plane.pixels, background), plane.corner, plane.step).cut(field, FINDER_SIDE, background)


def _example(pixels: Pixels, hands: Sequence[tuple[Hand, Frame]], random: Generator) -> Example:
    inverted = random.random() < 0.35
    presence, pose = np.zeros((CELLS, CELLS), np.float32), np.zeros((CELLS, CELLS, 7), np.float32)
    for hand, field in hands:
        seen = Hand.of(field.from_pixels(hand.centres))
        offset = (np.array(seen.frame.centre) - CELL_CENTRES) * CELLS
        nearness = np.exp(-(offset**2).sum(axis=2) / (2 * max(0.75, 0.17 * seen.length * CELLS) ** 2))
        up = -np.array(seen.frame.down) / seen.length
        shared = [*up, np.log(seen.length * FINDER_SIDE / TYPICAL_LENGTH), seen.frame.is_mirrored, inverted]
        nearest = nearness > presence
        pose[nearest] = np.concatenate([offset, np.broadcast_to(shared, (CELLS, CELLS, 5))], axis=2)[nearest]
        presence[nearest] = nearness[nearest]
    image = local_contrast(rendered(pixels, random))
    return {"image": -image if inverted else image, "presence": presence, "pose": pose}


class FinderTask:
    def __init__(
        self,
        network: Finder,
        hands: Sequence[LabelledHand],
        foreign: Sequence[ForeignImage],
        batch_size: int,
        seed: int,
    ) -> None:
        self.network, self.batch_size, self.seed = network, batch_size, seed
        self.training = [(item.plane, item.hand) for item in hands if not item.label.is_held_out]
        self.held_out = [(item.plane, item.hand) for item in hands if item.label.is_held_out]
        self.foreign_hands = [(item.plane, item.hand) for item in foreign if item.kind != Kind.OTHER and item.hand]
        self.not_hands = [item.plane for item in foreign if item.kind == Kind.OTHER]

    def _draw(self, hands: Sequence[tuple[Plane, Hand]], random: Generator) -> Example:
        choice = random.random()
        if choice < 0.06 and self.not_hands:
            plane = self.not_hands[random.integers(len(self.not_hands))]
            return _example(_view(plane, any_frame(plane, random), random), [], random)
        if choice > 0.88 and self.foreign_hands:
            hands = self.foreign_hands
        if random.random() < 0.2:
            return self._pair(hands, random)
        plane, hand = hands[int(random.integers(len(hands)))]
        if random.random() < SPOILED_SHARE:
            plane = unit_range(plane.shrunk_for(hand.frame, SPOILED_LENGTH_PIXELS))
            plane = spoiled(plane, hand, any_spoiler(random), random.random(), random)
        length = random.uniform(20, 110)
        field = _field_around(
            hand, length, random.uniform(-1, 1, 2) * max(0.1, 0.5 - 0.5 * length / FINDER_SIDE), random
        )
        pixels = _view(plane, field, random)
        if random.random() < 0.15:
            normal = direction(random.uniform(0, 2 * np.pi))
            distance = field.from_pixels(hand.frame.centre) @ normal + random.uniform(0, 0.7) * length / FINDER_SIDE
            pixels = collimated(pixels, normal, float(distance), any_grey(random))
        return _example(pixels, [(hand, field)], random)

    def _pair(self, hands: Sequence[tuple[Plane, Hand]], random: Generator) -> Example:
        length, normal = random.uniform(22, 64), direction(random.integers(4) * np.pi / 2)
        halves, placed = [], []
        for side in (-1, 1):
            plane, hand = hands[int(random.integers(len(hands)))]
            place = side * normal * random.uniform(0.45 * length / FINDER_SIDE, 0.3) + random.normal(0, 0.03, 2)
            field = _field_around(hand, length, place, random)
            halves.append(collimated(_view(plane, field, random), -side * normal, 0, 0))
            placed.append((hand, field))
        return _example(halves[0] + halves[1], placed, random)

    def _batch(self, hands: Sequence[tuple[Plane, Hand]], random: Generator) -> Example:
        return default_collate([self._draw(hands, random) for _ in range(self.batch_size)])

    def batch(self, index: int) -> Example:
        return self._batch(self.training, default_rng([self.seed, index]))

    def held_out_batches(self) -> list[Example]:
        return [self._batch(self.held_out, default_rng(i)) for i in range(0, len(self.held_out), 2 * self.batch_size)]

    def measure(self, batch: Example) -> dict[str, Tensor]:
        poses, presence, target = self.network(batch["image"]), batch["presence"], batch["pose"]
        weight = presence**2 / (presence**2).sum().clamp(min=1)
        geometry = torch.cat([poses.offset, poses.up, poses.log_length], dim=3) - target[..., :5]
        flags = torch.cat([poses.mirrored, poses.inverted], dim=3)
        losses = {
            "presence": 8 * functional.binary_cross_entropy_with_logits(poses.presence[..., 0], presence),
            "offset": (geometry[..., :2].abs().mean(dim=3) * weight).sum(),
            "up": (geometry[..., 2:4].abs().sum(dim=3) * weight).sum(),
            "length": 2 * (geometry[..., 4].abs() * weight).sum(),
            "flags": (
                functional.binary_cross_entropy_with_logits(flags, target[..., 5:], reduction="none").sum(dim=3)
                * weight
            ).sum(),
        }
        return {"loss": torch.stack(list(losses.values())).sum(), **losses}
