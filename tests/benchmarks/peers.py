"""The networks of Deeplasia and the trunk of BoNet, with random weights, from their papers' tables."""

from math import ceil

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

# Expansion, kernel, stride, channels and blocks of EfficientNet-B0's stages (Tan and Le, 2019).
STAGES = [
    (1, 3, 1, 16, 1),
    (6, 3, 2, 24, 2),
    (6, 5, 2, 40, 2),
    (6, 3, 2, 80, 3),
    (6, 5, 1, 112, 3),
    (6, 5, 2, 192, 4),
    (6, 3, 1, 320, 1),
]
# With three channels in and ImageNet's 1,000 classes out. Inception's is without its auxiliary head.
PUBLISHED_PARAMETERS = {"B0": 5_288_548, "B4": 19_341_616, "Inception-v3": 23_834_568}


def unit(inputs, outputs, kernel=1, stride=1, padding=None, groups=1, activation=nn.ReLU):
    if padding is None:
        padding = tuple(side // 2 for side in kernel) if isinstance(kernel, tuple) else kernel // 2
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, groups=groups, bias=False)
    nn.init.kaiming_normal_(convolution.weight)  # Smaller weights end in denormal numbers, which are slow.
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), activation(inplace=True))


class InvertedResidual(nn.Module):
    def __init__(self, inputs, outputs, expansion, kernel, stride):
        super().__init__()
        wide, squeezed = inputs * expansion, inputs // 4
        self.widen = unit(inputs, wide, activation=nn.SiLU) if expansion > 1 else nn.Identity()
        self.depthwise = unit(wide, wide, kernel, stride, groups=wide, activation=nn.SiLU)
        self.gate = nn.Sequential(nn.Conv2d(wide, squeezed, 1), nn.SiLU(), nn.Conv2d(squeezed, wide, 1), nn.Sigmoid())
        self.narrow = unit(wide, outputs, activation=nn.Identity)
        self.is_residual = stride == 1 and inputs == outputs

    def forward(self, x):
        y = self.depthwise(self.widen(x))
        y = self.narrow(y * self.gate(y.mean((2, 3), keepdim=True)))
        return x + y if self.is_residual else y


def efficientnet(width, depth, colours):
    def scaled(channels):
        return 8 * round(channels * width / 8)

    channels = scaled(32)
    layers = [unit(colours, channels, 3, 2, activation=nn.SiLU)]
    for expansion, kernel, stride, outputs, blocks in STAGES:
        for block in range(ceil(blocks * depth)):
            layers.append(InvertedResidual(channels, scaled(outputs), expansion, kernel, 1 if block else stride))
            channels = scaled(outputs)
    return nn.Sequential(*layers, unit(channels, scaled(1280), activation=nn.SiLU), nn.AdaptiveAvgPool2d(1))


class Branches(nn.ModuleList):
    def __init__(self, *branches):
        super().__init__(branches)

    def forward(self, x):
        return torch.cat([branch(x) for branch in self], dim=1)


def chain(inputs, *steps):
    """Each step is a unit's outputs, kernel, stride and padding."""
    sizes = [inputs, *(step[0] for step in steps)]
    return nn.Sequential(*(unit(size, *step) for size, step in zip(sizes, steps, strict=False)))


def inception(colours):
    """Szegedy et al., 2016, up to the last mixed block."""
    row, column = (1, 7), (7, 1)

    def pooled(inputs, outputs):
        return nn.Sequential(nn.AvgPool2d(3, 1, 1), unit(inputs, outputs))

    def fine(n, pool):
        return Branches(unit(n, 64), chain(n, (48,), (64, 5)), chain(n, (64,), (96, 3), (96, 3)), pooled(n, pool))

    def middle(c):
        twice = chain(768, (c,), (c, column), (c, row), (c, column), (192, row))
        return Branches(unit(768, 192), chain(768, (c,), (c, row), (192, column)), twice, pooled(768, 192))

    def forked(stem):
        return nn.Sequential(stem, Branches(unit(384, 384, (1, 3)), unit(384, 384, (3, 1))))

    def coarse(n):
        return Branches(unit(n, 320), forked(unit(n, 384)), forked(chain(n, (448,), (384, 3))), pooled(n, 192))

    halving = (3, 2, 0)
    return nn.Sequential(
        *(chain(colours, (32, *halving), (32, 3, 1, 0), (64, 3)), nn.MaxPool2d(3, 2)),
        *(chain(64, (80,), (192, 3, 1, 0)), nn.MaxPool2d(3, 2)),
        *(fine(192, 32), fine(256, 64), fine(288, 64)),
        Branches(unit(288, 384, *halving), chain(288, (64,), (96, 3), (96, *halving)), nn.MaxPool2d(3, 2)),
        *map(middle, (128, 160, 160, 192)),
        Branches(
            chain(768, (192,), (320, *halving)),
            chain(768, (192,), (192, row), (192, column), (192, *halving)),
            nn.MaxPool2d(3, 2),
        ),
        *(coarse(1280), coarse(2048)),
    )


def parameters(network):
    return sum(parameter.numel() for parameter in network.parameters())


def multiply_adds(work):
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        work()
    return counter.get_total_flops() // 2


def check_against_the_published():
    with torch.device("meta"):
        trunks = (efficientnet(1, 1, 3), 1280), (efficientnet(1.4, 1.8, 3), 1792), (inception(3), 2048)
    counts = [parameters(trunk) + (features + 1) * 1000 for trunk, features in trunks]
    assert counts == list(PUBLISHED_PARAMETERS.values()), counts


def deeplasia():
    """Pairs of a network and its input."""
    shapes = (1, 1, 512), (1, 1, 1024), (1.4, 1.8, 512)
    return [(efficientnet(width, depth, 1).eval(), torch.randn(1, 1, side, side)) for width, depth, side in shapes]


def bonet():
    """Less than BoNet, which has a second stem for its heat map, and large dense layers after the trunk."""
    return [(inception(1).eval(), torch.randn(1, 1, 500, 500))]


@torch.no_grad()
def forward(passes):
    for network, image in passes:
        network(image)
