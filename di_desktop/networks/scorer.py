"""The scorer: tiles to 17 scores in months and their weights."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from di_desktop.domain.anatomy import ROIS
from di_desktop.networks.agconv import AGConv
from di_desktop.networks.age_classes import AgeClasses
from di_desktop.networks.description import ScorerConfig
from di_desktop.networks.dgam import CAB, PAB
from di_desktop.networks.imssn import STRIDE, FeaturePillars, ImSSN
from di_desktop.networks.inspector import tile_statistics
from di_desktop.networks.resnet import ResNet18
from di_desktop.networks.shift import HandShift

MEAN_MONTHS, SPREAD_MONTHS, SHIFT_UNIT_MONTHS = 126.0, 40.0, 10.0
WRIST_SKIPPED_SHARE = 0.1
"""Stochastic depth, for the one ImSSN that sees few enough tiles to learn them by heart."""


class Scores(NamedTuple):
    months: Tensor
    weights: Tensor
    own_months: Tensor
    """The scores without PAB and the hand's shift, which see nothing but their own tile."""
    shift_months: Tensor
    """The part of `months` that all of a hand's scores share."""
    on_joint: Tensor
    """The logit of a tile being centred on its joint."""
    age_logits: Tensor | None
    """In training, each tile's odds of every age."""
    statistics: Tensor | None = None
    """Outside training, what the inspector judges: hands x 17 x `Scorer.statistics_count`."""

    @property
    def bone_age(self) -> Tensor:
        return (self.months * self.weights).sum(dim=1)


class Scorer(nn.Module):
    def __init__(self, config: ScorerConfig) -> None:
        super().__init__()
        self.config = config
        # A tile's pool spans that tile. Digits and wrist have an ImSSN each, as their tiles' statistics differ.
        self.imssns = nn.ModuleList([ImSSN(config.channels, 3 if config.whole_image else config.digit_side // STRIDE)])
        if not config.whole_image:
            self.imssns.append(ImSSN(config.channels, config.wrist_side // STRIDE, WRIST_SKIPPED_SHARE))
        self.pillars = FeaturePillars()
        groups = [roi.group for roi in ROIS]
        if config.random_groups:
            random.Random(0).shuffle(groups)
        features = config.channels + 3
        self.agconv = AGConv(groups, features, 192)
        self.pab = PAB(features, 64) if config.pab else None
        self.shift = HandShift(config.channels, 64)
        self.cab = CAB(features, 32) if config.cab else None
        self.age_classes = AgeClasses(config.channels)
        self.joint_templates = nn.Parameter(torch.zeros(len(ROIS), config.channels))
        self.joint_bias = nn.Parameter(torch.full((len(ROIS),), 3.0))

    @staticmethod
    def count_statistics(config: ScorerConfig) -> int:
        return 2 * sum(ResNet18.channels[:-1]) + config.channels

    @property
    def statistics_count(self) -> int:
        return self.count_statistics(self.config)

    def encode_images(self, index: int, images: Tensor, centres: Tensor) -> tuple[Tensor, Tensor | None]:
        """One ImSSN's features at each image's centres and, outside training, the statistics, which end with them."""
        imssn = self.imssns[index]
        pooled, early_maps = imssn(images[..., None].permute(0, 3, 1, 2))
        vectors = self.pillars.features_at(pooled, (centres + 0.5) * images.shape[-1], imssn.pool)  # type: ignore[arg-type]
        if self.training:
            return vectors, None
        early = tile_statistics(early_maps)[:, None].expand(-1, vectors.shape[1], -1)
        return vectors, torch.cat([early, vectors], dim=2)

    def encode(self, tiles: Sequence[Tensor], positions: Tensor) -> tuple[Tensor, Tensor | None]:
        """Stacks of hands x tiles x side x side to the features at the centres, and `Scores.statistics`."""
        features, statistics = [], []
        for index, stack in enumerate(tiles):
            images = stack.flatten(0, 1)
            centres = positions if self.config.whole_image else positions.new_zeros(len(images), 1, 2)
            vectors, own = self.encode_images(index, images, centres)
            features.append(vectors.reshape(len(stack), -1, self.config.channels))
            if own is not None:
                statistics.append(own.reshape(len(stack), -1, self.statistics_count))
        return torch.cat(features, dim=1), torch.cat(statistics, dim=1) if statistics else None

    def score(self, features: Tensor, positions: Tensor, male: Tensor, included: Tensor) -> Scores:
        pillars = self.pillars(features, male, positions)
        attended = self.pab(pillars, included) if self.pab else pillars
        # One pass, so that batch norm keeps statistics that suit both.
        scores, own = self.agconv(torch.cat([attended, pillars])).unflatten(0, (2, -1))
        on_joint = (features * self.joint_templates).sum(dim=2) + self.joint_bias
        # A tile that misses its joint must not move the other scores. In training such tiles are excluded.
        trusted = included if self.training else included & (on_joint > 0)
        shift = SHIFT_UNIT_MONTHS * self.shift(features, own, male, trusted)
        months, own_months = MEAN_MONTHS + SPREAD_MONTHS * scores + shift, MEAN_MONTHS + SPREAD_MONTHS * own
        weights = (self.cab(pillars, male) if self.cab else 1.0) * included
        age_logits = self.age_classes(features, male) if self.training else None
        return Scores(months, weights / weights.sum(dim=1, keepdim=True), own_months, shift, on_joint, age_logits)

    def forward(self, tiles: Sequence[Tensor], positions: Tensor, male: Tensor, included: Tensor) -> Scores:
        features, statistics = self.encode(tiles, positions)
        # Half precision cannot hold months to a tenth.
        with torch.autocast(features.device.type, enabled=False):
            return self.score(features, positions, male, included)._replace(statistics=statistics)
