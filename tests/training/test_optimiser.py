import pytest
import torch

from di_desktop.networks.resnet import ResidualBlock
from di_desktop.training.optimiser import KERNEL_RATE_FACTOR, Optimiser, orthogonalised


def block():
    torch.manual_seed(0)
    return ResidualBlock(4, 8, stride=2, skipped_share=0).to(memory_format=torch.channels_last)


def take_step(optimiser, seed):
    def closure():
        optimiser.zero_grad()
        images = torch.randn(4, 4, 8, 8, generator=torch.Generator().manual_seed(seed))
        loss = (optimiser.network(images) - 1).square().mean()
        loss.backward()
        return loss

    optimiser.step(closure)


@pytest.mark.parametrize("shape", [(16, 72), (32, 8)])
def test_orthogonalising_brings_every_singular_value_near_one(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0)) * torch.logspace(0, -1, shape[0])[:, None]
    assert (torch.linalg.svdvals(orthogonalised(matrix)) - 1).abs().max() < 0.35
    assert not orthogonalised(torch.zeros(shape)).any()


def test_kernels_move_as_under_torchs_muon():
    optimiser = Optimiser(block(), 0.1, torch.float32)
    kernel = optimiser.network.conv2.weight
    start = kernel.detach().flatten(1).clone()
    matrix = start.clone()
    rate = KERNEL_RATE_FACTOR * optimiser.param_groups[0]["lr"]
    muon = torch.optim.Muon([matrix], rate, weight_decay=0.1, adjust_lr_fn="match_rms_adamw")
    for seed in range(3):
        take_step(optimiser, seed)
        matrix.grad = kernel.grad.flatten(1).clone()
        muon.step()
    assert (kernel.flatten(1) - matrix).norm() < 0.05 * (matrix - start).norm()
