"""The networks as the analysis calls them. Torch runs these steps, and the graphs are exported from them."""

from collections.abc import Callable, Mapping
from functools import partial

from torch import Tensor, nn

from di_desktop.networks.description import NetworkName, ScorerConfig
from di_desktop.networks.finder import Finder
from di_desktop.networks.graphs import StepName
from di_desktop.networks.inspector import Inspector
from di_desktop.networks.locator import Locator
from di_desktop.networks.scorer import Scorer

Outputs = tuple[Tensor, ...]


def untrained_networks(config: ScorerConfig) -> dict[NetworkName, nn.Module]:
    scorer = Scorer(config)
    return {"finder": Finder(), "locator": Locator(), "scorer": scorer, "inspector": Inspector(scorer.statistics_count)}


def _poses(finder: Finder, images: Tensor) -> Outputs:
    poses = finder(images)
    return poses.presence.sigmoid(), *poses[1:]


def _landmarks(locator: Locator, images: Tensor) -> Outputs:
    found = locator(images)
    return found.centres, found.kind.softmax(dim=1), found.visible.sigmoid(), found.focus


def _statistics(imssn: int, scorer: Scorer, images: Tensor, centres: Tensor) -> Outputs:
    _, statistics = scorer.encode_images(imssn, images, centres)
    assert statistics is not None
    return (statistics,)


def _scores(scorer: Scorer, statistics: Tensor, positions: Tensor, male: Tensor, included: Tensor) -> Outputs:
    scores = scorer.score(statistics[..., -scorer.config.channels :], positions, male, included)
    return scores.months, scores.weights, scores.on_joint


def _findings(inspector: Inspector, statistics: Tensor, trusted: Tensor) -> Outputs:
    findings = inspector(statistics, trusted)
    return findings.log_move.exp(), findings.fault_logits


_FUNCTIONS: Mapping[StepName, Callable[..., Outputs]] = {
    "finder": _poses,
    "locator": _landmarks,
    "digits": partial(_statistics, 0),
    "wrists": partial(_statistics, 1),
    "whole_hand": partial(_statistics, 0),
    "scorer": _scores,
    "inspector": _findings,
}


class Step(nn.Module):
    """Each input and output has one row for each image or hand."""

    def __init__(self, name: StepName, network: nn.Module) -> None:
        super().__init__()
        self.network, self._function = network, _FUNCTIONS[name]

    def forward(self, *inputs: Tensor) -> Outputs:
        return self._function(self.network, *inputs)
