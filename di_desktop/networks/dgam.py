"""The dual graph-based attention module: GConv, and PAB and CAB, which are stacks of it."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from di_desktop.domain.anatomy import GROUP_EDGES, JOINT_EDGES, ROIS


def normalised_adjacency(edges: Sequence[tuple[int, int]]) -> Tensor:
    """D^-1/2 (A + I) D^-1/2."""
    adjacency = torch.eye(len(ROIS))
    for a, b in edges:
        adjacency[a, b] = adjacency[b, a] = 1
    scale = adjacency.sum(dim=1).rsqrt()
    return scale[:, None] * adjacency * scale


class GConv(nn.Module):
    """The mean of L X W over the graph of joints and the graph of groups."""

    graphs: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        graphs = torch.stack([normalised_adjacency(JOINT_EDGES), normalised_adjacency(GROUP_EDGES)])
        self.register_buffer("graphs", graphs, persistent=False)
        self.by_joints = nn.Linear(inputs, outputs)
        self.by_groups = nn.Linear(inputs, outputs)

    def forward(self, nodes: Tensor) -> Tensor:
        total: Tensor = self.by_joints(self.graphs[0] @ nodes) + self.by_groups(self.graphs[1] @ nodes)
        return total / 2


def _stack(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    last = GConv(hidden, outputs)
    # Attention starts out neutral.
    for parameter in last.parameters():
        nn.init.zeros_(parameter)
    return nn.Sequential(GConv(inputs, hidden), nn.ReLU(), last)


class PAB(nn.Module):
    """Patient-specific attention: one gain for each feature, from the whole hand, for every pillar."""

    def __init__(self, features: int, hidden: int) -> None:
        super().__init__()
        self.layers = _stack(features, hidden, features)

    def forward(self, pillars: Tensor, included: Tensor) -> Tensor:
        # An excluded pillar is replaced by the others' mean, so that nothing of it reaches any score.
        share = (included / included.sum(dim=1, keepdim=True))[..., None]
        seen = torch.where(included[..., None], pillars, (pillars * share).sum(dim=1, keepdim=True))
        gain: Tensor = 2 * self.layers(seen).mean(dim=1, keepdim=True).sigmoid()
        return pillars * gain


class CAB(nn.Module):
    """Context attention: the ROIs' weights. Training keeps their moving average for each sex; inference uses it."""

    MOMENTUM = 0.01
    average: Tensor

    def __init__(self, features: int, hidden: int) -> None:
        super().__init__()
        self.layers = _stack(features, hidden, 1)
        self.register_buffer("average", torch.full((2, len(ROIS)), 1 / len(ROIS)))

    def forward(self, pillars: Tensor, male: Tensor) -> Tensor:
        if not self.training:
            return self.average[male.long()]
        weights = self.layers(pillars)[..., 0].softmax(dim=1)
        # Each sex shares its batch mean, as at inference: else the weights would learn to follow each hand's age.
        sexes = torch.stack([~male, male]).float()
        counts = sexes.sum(dim=1, keepdim=True)
        by_sex: Tensor = sexes @ weights / counts.clamp(min=1)
        self.average += self.MOMENTUM * (counts > 0) * (by_sex.detach() - self.average)
        return by_sex[male.long()]
