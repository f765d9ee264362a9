"""MobileNetV3-Large. Parameter names follow timm's, so its ImageNet weights load as they are."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional

from di_desktop.networks.depthwise import DepthwiseConv


class Block(NamedTuple):
    kernel: int
    hidden: int
    outputs: int
    stride: int = 1
    squeezed: int = 0


STAGES = (
    (Block(3, 64, 24, 2), Block(3, 72, 24)),
    (Block(5, 72, 40, 2, 24), Block(5, 120, 40, 1, 32), Block(5, 120, 40, 1, 32)),
    (Block(3, 240, 80, 2), Block(3, 200, 80), Block(3, 184, 80), Block(3, 184, 80)),
    (Block(3, 480, 112, 1, 120), Block(3, 672, 112, 1, 168)),
    (Block(5, 672, 160, 2, 168), Block(5, 960, 160, 1, 240), Block(5, 960, 160, 1, 240)),
)
RELU_STAGES = 2


class SqueezeExcite(nn.Module):
    def __init__(self, channels: int, squeezed: int) -> None:
        super().__init__()
        self.conv_reduce = nn.Conv2d(channels, squeezed, 1)
        self.conv_expand = nn.Conv2d(squeezed, channels, 1)

    def forward(self, features: Tensor) -> Tensor:
        summary = self.conv_reduce(functional.adaptive_avg_pool2d(features, 1)).relu()
        return features * functional.hardsigmoid(self.conv_expand(summary))


class SeparableBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv_dw = DepthwiseConv(channels, 3)
        self.bn1 = nn.BatchNorm2d(channels)
        self.conv_pw = nn.Conv2d(channels, channels, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(channels)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.bn2(self.conv_pw(self.bn1(self.conv_dw(features)).relu_()))


class InvertedResidual(nn.Module):
    def __init__(self, inputs: int, block: Block, activation: nn.Module) -> None:
        super().__init__()
        kernel, hidden, outputs, stride, squeezed = block
        self.conv_pw = nn.Conv2d(inputs, hidden, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(hidden)
        self.conv_dw = DepthwiseConv(hidden, kernel, stride)
        self.bn2 = nn.BatchNorm2d(hidden)
        self.se = SqueezeExcite(hidden, squeezed) if squeezed else nn.Identity()
        self.conv_pwl = nn.Conv2d(hidden, outputs, 1, bias=False)
        self.bn3 = nn.BatchNorm2d(outputs)
        self.activation = activation
        self.has_shortcut = stride == 1 and inputs == outputs

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.activation(self.bn1(self.conv_pw(features)))
        hidden = self.activation(self.bn2(self.conv_dw(hidden)))
        result: Tensor = self.bn3(self.conv_pwl(self.se(hidden)))
        return result + features if self.has_shortcut else result


class MobileNetV3(nn.Module):
    """Grey images to their maps at strides 8, 16 and 32."""

    imagenet_weights = "timm/mobilenetv3_large_100.ra_in1k"
    channels = (40, 112, 160)

    def __init__(self, stages: int = 5) -> None:
        super().__init__()
        inputs = 16
        self.conv_stem = nn.Conv2d(1, inputs, 3, 2, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(inputs)
        self.blocks = nn.ModuleList([nn.Sequential(SeparableBlock(inputs))])
        for index, blocks in enumerate(STAGES[:stages]):
            stage = nn.Sequential()
            for block in blocks:
                stage.append(InvertedResidual(inputs, block, nn.ReLU(True) if index < RELU_STAGES else nn.Hardswish()))
                inputs = block.outputs
            self.blocks.append(stage)

    def forward(self, images: Tensor) -> list[Tensor]:
        maps = [functional.hardswish(self.bn1(self.conv_stem(images)))]
        for stage in self.blocks:
            maps.append(stage(maps[-1]))
        return [maps[3], *maps[5:]]
