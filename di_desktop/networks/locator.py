"""The locator: the 17 centres on an upright left hand, and whether it is one."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from di_desktop.domain.anatomy import ROIS
from di_desktop.networks.finder import separable
from di_desktop.networks.mobilenet import MobileNetV3
from di_desktop.networks.views import Kind

WIDTH = 64


class Landmarks(NamedTuple):
    centres: Tensor
    """images x 17 x 2, from -0.5 to 0.5."""
    log_heat: Tensor
    """images x 17 x cells."""
    cells: Tensor
    """The cells' own positions."""
    focus: Tensor
    """The share of each heat map that lies near its peak."""
    visible: Tensor
    kind: Tensor


class Locator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = MobileNetV3()
        self.laterals = nn.ModuleList(
            nn.Sequential(nn.Conv2d(channels, WIDTH, 1, bias=False), nn.BatchNorm2d(WIDTH))
            for channels in self.encoder.channels
        )
        self.blends = nn.ModuleList([nn.Sequential(separable(WIDTH), separable(WIDTH)), separable(WIDTH)])
        self.points = nn.Conv2d(WIDTH, 3 * len(ROIS), 1)
        self.verdicts = nn.Sequential(
            nn.Conv2d(self.encoder.channels[-1], 384, 1),
            nn.ReLU(),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(384, len(ROIS) + len(Kind)),
        )

    def forward(self, images: Tensor) -> Landmarks:
        maps = self.encoder(images[..., None].permute(0, 3, 1, 2))
        merged = self.laterals[2](maps[2])
        for level in (1, 0):
            merged = self.blends[level](
                self.laterals[level](maps[level]) + functional.interpolate(merged, scale_factor=2)
            )
        side = merged.shape[-1]
        votes = self.points(merged).float().flatten(2).unflatten(1, (len(ROIS), 3)).mT
        line = (torch.arange(side, device=images.device) + 0.5) / side - 0.5
        cells = torch.cartesian_prod(line, line).flip(1)
        log_heat = votes[..., 0].log_softmax(dim=2)
        # Only cells near the peak vote: a second, distant peak must not pull a centre between two joints.
        near_peak = (cells - cells[log_heat.argmax(dim=2)][:, :, None]).abs().amax(dim=3) < 2.5 / side
        shares = log_heat.masked_fill(~near_peak, -torch.inf).softmax(dim=2)
        centres = (shares[..., None] * (cells + votes[..., 1:] / side)).sum(dim=2)
        visible, kind = self.verdicts(maps[2]).float().split([len(ROIS), len(Kind)], dim=1)
        return Landmarks(centres, log_heat, cells, (log_heat.exp() * near_peak).sum(dim=2), visible, kind)
