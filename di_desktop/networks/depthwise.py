"""A depthwise convolution that trains quickly on a CPU."""

from itertools import product
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.grad import conv2d_weight


def _weight_gradient(inputs: Tensor, gradient: Tensor, kernel: int, stride: int) -> Tensor:
    """oneDNN has a fast routine for 3 x 3 kernels only, so a 5 x 5 kernel is covered by four of them."""
    channels, height, width = inputs.shape[1:]
    if kernel == 3:
        return conv2d_weight(inputs, (channels, 1, 3, 3), gradient, stride, 1, groups=channels)
    padded = functional.pad(inputs, (2, 2, 2, 2))
    result = gradient.new_empty(channels, 1, 5, 5)
    for top, left in product((0, 2), repeat=2):
        window = padded[..., top : top + height + 2, left : left + width + 2].contiguous(
            memory_format=torch.channels_last
        )
        corner = conv2d_weight(window, (channels, 1, 3, 3), gradient, stride, groups=channels)
        result[..., top : top + 3, left : left + 3] = corner
    return result


class _GradientByConvolution(torch.autograd.Function):
    """oneDNN's own input gradient is up to 30 times slower than the equivalent forward convolution."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, stride: int) -> Tensor:
        context.save_for_backward(inputs, weight)
        context.stride = stride
        return functional.conv2d(inputs, weight, None, stride, weight.shape[-1] // 2, groups=len(weight))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        inputs, weight = context.saved_tensors
        stride, padding, groups = context.stride, weight.shape[-1] // 2, len(weight)
        gradient = spread = gradient.contiguous(memory_format=torch.channels_last)
        if stride > 1:
            spread = torch.zeros_like(inputs)
            spread[..., ::stride, ::stride] = gradient
        of_inputs = functional.conv2d(spread, weight.flip(2, 3), None, 1, padding, groups=groups)
        return of_inputs, _weight_gradient(inputs, gradient, weight.shape[-1], stride), None


class DepthwiseConv(nn.Conv2d):
    def __init__(self, channels: int, kernel: int, stride: int = 1) -> None:
        super().__init__(channels, channels, kernel, stride, kernel // 2, groups=channels, bias=False)

    def forward(self, inputs: Tensor) -> Tensor:
        if self.training and inputs.device.type == "cpu":
            return _GradientByConvolution.apply(inputs, self.weight.to(inputs.dtype), self.stride[0])
        return super().forward(inputs)
