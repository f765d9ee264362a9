"""ConvNeXt-T (Liu et al. 2022) to stride 16, with timm's names so that its ImageNet weights load."""

import torch
from torch import Tensor, nn
from torch.nn import functional

EPSILON = 1e-6


class _ChannelNorm(nn.LayerNorm):
    def forward(self, maps: Tensor) -> Tensor:
        return super().forward(maps.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class ConvNeXtBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv_dw = nn.Conv2d(channels, channels, 7, padding=3, groups=channels)
        self.norm = nn.LayerNorm(channels, EPSILON)
        self.mlp = nn.ModuleDict({"fc1": nn.Linear(channels, 4 * channels), "fc2": nn.Linear(4 * channels, channels)})
        self.gamma = nn.Parameter(torch.zeros(channels))

    def forward(self, maps: Tensor) -> Tensor:
        mixed = self.norm(self.conv_dw(maps).permute(0, 2, 3, 1))
        change: Tensor = self.mlp["fc2"](functional.gelu(self.mlp["fc1"](mixed)))
        return maps + (change * self.gamma.to(change.dtype)).permute(0, 3, 1, 2)


def _stage(before: int, channels: int, depth: int) -> nn.Sequential:
    stage = nn.Sequential()
    if before != channels:
        stage.add_module("downsample", nn.Sequential(_ChannelNorm(before, EPSILON), nn.Conv2d(before, channels, 2, 2)))
    stage.add_module("blocks", nn.Sequential(*(ConvNeXtBlock(channels) for _ in range(depth))))
    return stage


class ConvNeXt(nn.Sequential):
    imagenet_weights = "timm/convnext_tiny.in12k_ft_in1k"
    channels = 384

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(1, 96, 4, 4), _ChannelNorm(96, EPSILON))
        self.stages = nn.Sequential(_stage(96, 96, 3), _stage(96, 192, 3), _stage(192, self.channels, 9))
        # The first stage keeps ImageNet's weights: it has few of them, and takes much of the time.
        self.stem.requires_grad_(False)
        self.stages[0].requires_grad_(False)
