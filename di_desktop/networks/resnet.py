"""ResNet up to stride 16. Parameter names follow timm's, so its ImageNet weights load as they are."""

from torch import Tensor, nn
from torch.nn import functional


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int, skipped_share: float) -> None:
        super().__init__()
        self.skipped_share = skipped_share
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample: nn.Module = nn.Identity()
        if stride > 1:
            self.downsample = nn.Sequential(nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs))

    def forward(self, features: Tensor) -> Tensor:
        residual = self.bn2(self.conv2(self.bn1(self.conv1(features)).relu_()))
        if self.training and self.skipped_share:
            residual = residual * functional.dropout(residual.new_ones(len(residual), 1, 1, 1), self.skipped_share)
        return residual.add_(self.downsample(features)).relu_()


def _stage(inputs: int, outputs: int, stride: int, skipped_share: float) -> nn.Sequential:
    return nn.Sequential(
        ResidualBlock(inputs, outputs, stride, skipped_share), ResidualBlock(outputs, outputs, 1, skipped_share)
    )


class ResNet18(nn.Module):
    """Grey images to their maps up to stride 16. In training, `skipped_share` of them skip each block."""

    imagenet_weights = "timm/resnet18.tv_in1k"
    channels = (64, 64, 128, 256)

    def __init__(self, skipped_share: float = 0.0) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(1, 64, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.layer1 = _stage(64, 64, 1, skipped_share)
        self.layer2 = _stage(64, 128, 2, skipped_share)
        self.layer3 = _stage(128, 256, 2, skipped_share)

    def forward(self, images: Tensor) -> list[Tensor]:
        stem = functional.max_pool2d(self.bn1(self.conv1(images)), 3, 2, 1).relu()
        at_4 = self.layer1(stem)
        at_8 = self.layer2(at_4)
        return [stem, at_4, at_8, self.layer3(at_8)]
