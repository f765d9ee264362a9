"""The anatomy-based group convolution."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class AGConv(nn.Module):
    """Turns each pillar into a score, with one block of 1 x 1 convolutions for each group of ROIs."""

    def __init__(self, groups: Sequence[str], features: int, hidden: int) -> None:
        super().__init__()
        self.members = {group: [i for i, own in enumerate(groups) if own == group] for group in sorted(set(groups))}
        grouped = [index for members in self.members.values() for index in members]
        self.roi_order = [grouped.index(index) for index in range(len(groups))]
        self.blocks = nn.ModuleDict({group: self._block(features, hidden) for group in self.members})

    @staticmethod
    def _block(features: int, hidden: int) -> nn.Sequential:
        return nn.Sequential(
            nn.Conv1d(features, hidden, 1, bias=False),
            nn.BatchNorm1d(hidden),
            nn.ReLU(),
            nn.Conv1d(hidden, hidden // 2, 1),
            nn.ReLU(),
            nn.Conv1d(hidden // 2, 1, 1),
        )

    def forward(self, pillars: Tensor) -> Tensor:
        scores = [self.blocks[group](pillars[:, members].mT)[:, 0] for group, members in self.members.items()]
        return torch.cat(scores, dim=1)[:, self.roi_order]
