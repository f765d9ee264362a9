"""What the teacher is shown, and what it is asked for. It sees no spoiled hands, because it reads none."""

from collections.abc import Sequence

import torch
from numpy.random import default_rng
from torch import Tensor
from torch.nn import functional
from torch.utils.data import default_collate

from di_desktop.networks.age_classes import class_shares
from di_desktop.networks.description import ScorerConfig
from di_desktop.training.data.hands import LabelledHand
from di_desktop.training.data.taught_ages import TaughtAges
from di_desktop.training.tasks.scorer import (
    LABEL_SPREAD_MONTHS,
    LOSS_UNIT_MONTHS,
    Example,
    plain_batches,
    varied_example,
)
from di_desktop.training.teacher.network import Ages, Teacher


class TeacherTask:
    def __init__(self, network: Teacher, hands: Sequence[LabelledHand], batch_size: int, seed: int) -> None:
        self.network, self.config, self.batch_size, self.seed = network, ScorerConfig(), batch_size, seed
        self.training = [hand for hand in hands if not hand.label.is_held_out]
        self.held_out = [hand for hand in hands if hand.label.is_held_out]

    def batch(self, index: int) -> Example:
        epoch, place = divmod(index, len(self.training) // self.batch_size)
        order = default_rng([self.seed, epoch]).permutation(len(self.training))
        random = default_rng([self.seed, index, 1])
        hands = (self.training[number] for number in order[place * self.batch_size :][: self.batch_size])
        return dict(default_collate([varied_example(hand, self.config, random, random) for hand in hands]))

    def held_out_batches(self) -> list[Example]:
        return list(plain_batches(self.held_out, self.config))

    def _read(self, batch: Example) -> Ages:
        return Ages(*self.network(batch["tiles"], batch["male"], batch["included"]))

    def measure(self, batch: Example) -> dict[str, Tensor]:
        ages, included, months = self._read(batch), batch["included"], batch["months"]
        error, own_error = ages.bone_age - months, (ages.own_months - months[:, None])[included]
        shares = class_shares(months, LABEL_SPREAD_MONTHS)[:, None].expand_as(ages.age_logits)
        loss = functional.cross_entropy(ages.age_logits[included], shares[included])
        for values in (error, own_error):
            loss = loss + functional.smooth_l1_loss(values, torch.zeros_like(values), beta=6.0) / LOSS_UNIT_MONTHS
        return {"loss": loss, "mad": error.abs().mean(), "squared_error": error.square().mean()}

    @torch.inference_mode()
    def taught_ages(self) -> TaughtAges:
        """Reads the training hands. The held-out ones are left out, so that the scorer is still judged by labels."""
        read = map(self._read, plain_batches(self.training, self.config))
        rows = torch.cat([torch.cat([ages.bone_age[:, None], ages.own_months], dim=1) for ages in read])
        return {hand.label.id: row for hand, row in zip(self.training, rows.numpy(), strict=True)}
