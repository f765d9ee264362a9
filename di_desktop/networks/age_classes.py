"""Each joint's odds of every age. Only training asks for them."""

import torch
from torch import Tensor, nn

from di_desktop.domain.anatomy import GROUPS, ROIS

STEP_MONTHS, CLASSES = 6.0, 41
WEIGHT_GAIN, BIAS_GAIN = 4.0, 10.0


class AgeClasses(nn.Module):
    """Makes a pillar keep which ages its joint rules out, where one number alone would let it forget them."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(len(GROUPS), 2, channels, CLASSES))
        self.bias = nn.Parameter(torch.zeros(len(GROUPS) * 2 * CLASSES))
        self.groups = [GROUPS.index(roi.group) for roi in ROIS]

    def forward(self, features: Tensor, male: Tensor) -> Tensor:
        """Logits, hands x 17 x classes."""
        bias = self.bias.view(len(GROUPS), 2, CLASSES)[self.groups].transpose(0, 1)
        by_sex = WEIGHT_GAIN * torch.einsum("hrc,rsck->hsrk", features, self.weight[self.groups]) + BIAS_GAIN * bias
        return torch.where(male[:, None, None], by_sex[:, 1], by_sex[:, 0])


def class_shares(months: Tensor, spread_months: float) -> Tensor:
    """A bell around each age, hands x classes."""
    middles = STEP_MONTHS * torch.arange(CLASSES, device=months.device)
    return (-(((middles - months[:, None]) / spread_months) ** 2) / 2).softmax(dim=1)
