"""The teacher reads the scorer's tiles, and gives an age for each and for the hand."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from di_desktop.domain.anatomy import ROIS
from di_desktop.networks.age_classes import CLASSES
from di_desktop.networks.scorer import MEAN_MONTHS, SHIFT_UNIT_MONTHS, SPREAD_MONTHS
from di_desktop.training.teacher.convnext import ConvNeXt

EMBEDDING_GAIN = 3.0


class Ages(NamedTuple):
    bone_age: Tensor
    own_months: Tensor
    age_logits: Tensor


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        channels = ConvNeXt.channels
        self.encoder, self.norm = ConvNeXt(), nn.LayerNorm(channels)
        self.projection = nn.Linear(2 * channels, channels)
        self.sex_and_roi = nn.Parameter(torch.zeros(2, len(ROIS), channels))
        self.mlp = nn.Sequential(nn.GELU(), nn.Linear(channels, channels), nn.GELU())
        self.score_and_weight, self.age_classes = nn.Linear(channels, 2), nn.Linear(channels, CLASSES)
        self.shift = nn.Sequential(nn.Linear(channels, 128), nn.GELU(), nn.Linear(128, 1))
        for parameter in (*self.score_and_weight.parameters(), *self.shift[-1].parameters()):
            nn.init.zeros_(parameter)

    def _pooled(self, stack: Tensor) -> Tensor:
        """The mean features of each tile, and of its middle third, where the joint lies."""
        maps = self.norm(self.encoder(stack.flatten(0, 1)[..., None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1).float())
        middle = slice(maps.shape[1] // 3, -(maps.shape[1] // 3))
        return torch.cat([maps.mean((1, 2)), maps[:, middle, middle].mean((1, 2))], 1).view(*stack.shape[:2], -1)

    def forward(self, tiles: Sequence[Tensor], male: Tensor, included: Tensor) -> Ages:
        pooled = torch.cat([self._pooled(stack) for stack in tiles], dim=1)
        # Half precision cannot hold months to a tenth.
        with torch.autocast(pooled.device.type, enabled=False):
            features = self.mlp(self.projection(pooled) + EMBEDDING_GAIN * self.sex_and_roi[male.long()])
            scores, logits = self.score_and_weight(features).unbind(2)
            own, weights = MEAN_MONTHS + SPREAD_MONTHS * scores, logits.masked_fill(~included, -torch.inf).softmax(1)
            shift = SHIFT_UNIT_MONTHS * self.shift((features * weights[..., None]).sum(1))[:, 0]
            return Ages((own * weights).sum(1) + shift, own, self.age_classes(features))
