"""Muon (Jordan et al. 2024) for the residual blocks' kernels, and AdamW for all else.

Torch's own Muon takes no kernels, and insists on bfloat16, which is 20 times slower on a CPU that lacks it.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from di_desktop.networks.resnet import ResidualBlock

MOST_GRADIENT = 2.0
MOMENTUM = 0.95
ADAMW_STEP_RMS = 0.2
"""Of AdamW's usual step at a learning rate of 1. Muon's steps are scaled to it."""
KERNEL_RATE_FACTOR = 3.0


def orthogonalised(matrix: Tensor) -> Tensor:
    """With every singular value brought near 1, by five Newton-Schulz iterations."""
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


class Optimiser(torch.optim.AdamW):
    """It clips the gradients too, which Lightning refuses to do for a fused optimiser under mixed precision."""

    def __init__(self, network: nn.Module, weight_decay: float, precision: torch.dtype) -> None:
        self.network, self.precision = network, precision
        blocks = [module for module in network.modules() if isinstance(module, ResidualBlock)]
        kernels = [parameter for block in blocks for parameter in block.parameters() if parameter.ndim == 4]
        self.momenta = {kernel: torch.zeros_like(kernel) for kernel in kernels}
        rest = [parameter for parameter in network.parameters() if parameter not in self.momenta]
        groups: list[dict[str, Any]] = [
            {"params": [parameter for parameter in rest if parameter.ndim > 1]},
            {"params": [parameter for parameter in rest if parameter.ndim <= 1], "weight_decay": 0.0},
        ]
        super().__init__(groups, betas=(0.9, 0.99), weight_decay=weight_decay, fused=True)

    def step(self, closure: Callable[[], float]) -> float:  # type: ignore[override]
        loss = closure()
        nn.utils.clip_grad_norm_(self.network.parameters(), MOST_GRADIENT)
        super().step()
        self._step_kernels(KERNEL_RATE_FACTOR * self.param_groups[0]["lr"], self.param_groups[0]["weight_decay"])
        return loss

    @torch.no_grad()
    def _step_kernels(self, learning_rate: float, weight_decay: float) -> None:
        for kernel, momentum in self.momenta.items():
            assert kernel.grad is not None
            ahead = kernel.grad.lerp(momentum.lerp_(kernel.grad, 1 - MOMENTUM), MOMENTUM)
            rows = orthogonalised(ahead.to(self.precision).flatten(1))
            size = learning_rate * ADAMW_STEP_RMS * max(rows.shape) ** 0.5
            kernel.mul_(1 - learning_rate * weight_decay).sub_(rows.view(kernel.shape), alpha=size)

    def zero_grad(self, set_to_none: bool = True) -> None:
        self.network.zero_grad(set_to_none)

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"momenta": list(self.momenta.values())}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict)
        for momentum, stored in zip(self.momenta.values(), state_dict["momenta"], strict=True):
            momentum.copy_(stored)
