"""ImSSN and the feature pillars that are taken from its map."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from di_desktop.networks.resnet import ResNet18

STRIDE = 16


class ImSSN(nn.Module):
    """An encoder whose 8x and 16x branches are fused into one 16x map, under an average pool."""

    def __init__(self, channels: int, pool: int, skipped_share: float = 0.0) -> None:
        super().__init__()
        self.encoder = ResNet18(skipped_share)
        self.fuse = nn.Sequential(
            nn.Conv2d(sum(self.encoder.channels[2:]), channels, 1, bias=False), nn.BatchNorm2d(channels), nn.ReLU()
        )
        self.pool = pool

    def forward(self, images: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The pooled map, and the encoder's maps before its last."""
        stem, at_4, at_8, at_16 = self.encoder(images)
        fused = self.fuse(torch.cat([functional.avg_pool2d(at_8, 2), at_16], dim=1))
        return functional.avg_pool2d(fused.float(), self.pool, stride=1), [stem, at_4, at_8]


class FeaturePillars(nn.Module):
    """For each ROI, the features at its centre, the sex and its position: hands x 17 x (channels + 3)."""

    # One input among hundreds must be heard from the first step on.
    CONTEXT_GAIN = 3.0

    @staticmethod
    def features_at(feature_map: Tensor, pixels: Tensor, pool: int) -> Tensor:
        """The vectors whose pooling windows are centred on `pixels`, which are (x, y) in ImSSN's input."""
        side = feature_map.shape[-1]
        cells = ((pixels / STRIDE).floor().long() - pool // 2).clamp(0, side - 1)
        images = torch.arange(feature_map.shape[0], device=feature_map.device)[:, None]
        return feature_map[images, :, cells[..., 1], cells[..., 0]]

    def forward(self, features: Tensor, male: Tensor, positions: Tensor) -> Tensor:
        sex = (2 * male.float() - 1)[:, None, None].expand(-1, features.shape[1], 1)
        return torch.cat([features, self.CONTEXT_GAIN * sex, self.CONTEXT_GAIN * 2 * positions], dim=2)
