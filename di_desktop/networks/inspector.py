"""The inspector: what is wrong with an image, and how far that may move its age."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from di_desktop.domain.anatomy import DIGIT_ROI_COUNT, ROIS
from di_desktop.domain.quality import Fault

HIDDEN, POOLED = 96, 48


class Findings(NamedTuple):
    log_move: Tensor
    """The logarithm of the months by which faults like this image's move an age, on average."""
    fault_logits: Tensor
    """Which `Fault` it is, if there is one."""
    log_tile_moves: Tensor
    """The same as `log_move` for each ROI's score. Only training asks for them."""


def tile_statistics(maps: list[Tensor]) -> Tensor:
    """The logarithms of each channel's mean and spread over a tile: tiles x features.

    The scorer learns to ignore faults, but its early maps still show them.
    """
    means = [each.mean(dim=(2, 3), keepdim=True) for each in maps]
    spreads = [
        (each - mean).square().mean(dim=(2, 3), keepdim=True).sqrt() for each, mean in zip(maps, means, strict=True)
    ]
    return (torch.cat(means + spreads, dim=1).flatten(1) + 0.01).log()


class Inspector(nn.Module):
    """Judges each tile from the scorer's own maps, then the image from the mean and the worst of its tiles."""

    centre: Tensor
    scale: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(len(ROIS), features))
        self.register_buffer("scale", torch.ones(len(ROIS), features))
        self.digits, self.wrists = (
            nn.Sequential(nn.Linear(features, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, POOLED)) for _ in range(2)
        )
        self.tile_move = nn.Linear(POOLED, 1)
        self.whole = nn.Sequential(nn.Linear(3 * POOLED, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, 1 + len(Fault)))

    def forward(self, statistics: Tensor, trusted: Tensor) -> Findings:
        """`statistics` is hands x 17 x features. Only the `trusted` tiles count."""
        inputs = (statistics - self.centre) / self.scale
        digits, wrists = self.digits(inputs[:, :DIGIT_ROI_COUNT]), self.wrists(inputs[:, DIGIT_ROI_COUNT:])
        counted = trusted[..., None].float()
        tiles = torch.cat([digits, wrists], dim=1).relu() * counted
        means = [
            tiles[:, part].sum(dim=1) / counted[:, part].sum(dim=1).clamp(min=1)
            for part in (slice(DIGIT_ROI_COUNT), slice(DIGIT_ROI_COUNT, None))
        ]
        outputs = self.whole(torch.cat([*means, tiles.amax(dim=1)], dim=1))
        return Findings(outputs[:, 0], outputs[:, 1:], self.tile_move(tiles)[..., 0])
