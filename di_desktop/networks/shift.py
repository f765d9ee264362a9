"""What the digits say together that none of them says alone."""

import torch
from torch import Tensor, nn

from di_desktop.domain.anatomy import DIGIT_ROI_COUNT

ROWS = 3
ENOUGH_IN_A_ROW = 3
FEATURE_GAIN, CONTEXT_GAIN = 0.3, 3.0


class HandShift(nn.Module):
    """One correction for all of a hand's scores, from the mean features of each row of joints.

    The wrist's features are left out: their ImSSN sees few tiles, and fits the training hands too closely.
    """

    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.norm = nn.Sequential(nn.BatchNorm1d(ROWS * channels, eps=1e-2, affine=False), nn.Dropout(0.2))
        last = nn.Linear(hidden, 1)
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)
        self.layers = nn.Sequential(
            nn.Linear(ROWS * channels + 2, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU(), last
        )

    def forward(self, features: Tensor, scores: Tensor, male: Tensor, included: Tensor) -> Tensor:
        """hands x 1. It fades out where most of a row is not included."""
        seen = included[:, :DIGIT_ROI_COUNT].unflatten(1, (ROWS, -1))[..., None].float()
        counts = seen.sum(dim=2)
        rows = (features[:, :DIGIT_ROI_COUNT].unflatten(1, (ROWS, -1)) * seen).sum(dim=2) / counts.clamp(min=1)
        age = (scores.detach() * included).sum(dim=1) / included.sum(dim=1).clamp(min=1)
        context = torch.stack([age, 2 * male.float() - 1], dim=1)
        shift: Tensor = self.layers(torch.cat([FEATURE_GAIN * self.norm(rows.flatten(1)), CONTEXT_GAIN * context], 1))
        return shift * (counts.amin(dim=1) / ENOUGH_IN_A_ROW).clamp(max=1)
