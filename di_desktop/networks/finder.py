"""The finder: where on a whole image the hands lie, at any angle, mirrored or in inverted greys."""

from typing import NamedTuple

from torch import Tensor, nn

from di_desktop.networks.depthwise import DepthwiseConv
from di_desktop.networks.mobilenet import MobileNetV3


class Poses(NamedTuple):
    """For each cell of the map, the pose of the hand that is centred near it. Each is images x rows x columns x n."""

    presence: Tensor
    offset: Tensor
    """To the hand's centre, in cells."""
    up: Tensor
    log_length: Tensor
    """Over TYPICAL_LENGTH pixels."""
    mirrored: Tensor
    inverted: Tensor


def separable(channels: int) -> nn.Sequential:
    return nn.Sequential(
        DepthwiseConv(channels, 3),
        nn.Conv2d(channels, channels, 1, bias=False),
        nn.BatchNorm2d(channels),
        nn.ReLU(),
    )


class Finder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = MobileNetV3(stages=4)
        widen = nn.Conv2d(self.encoder.channels[1], 192, 1, bias=False), nn.BatchNorm2d(192), nn.ReLU()
        self.head = nn.Sequential(*widen, separable(192), separable(192), nn.Conv2d(192, 8, 1))

    def forward(self, images: Tensor) -> Poses:
        output = self.head(self.encoder(images[..., None].permute(0, 3, 1, 2))[-1])
        return Poses(*output.float().permute(0, 2, 3, 1).split([1, 2, 2, 1, 1, 1], dim=3))
