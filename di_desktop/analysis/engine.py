"""The networks on one device, from arrays to arrays, for any number of threads."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from di_desktop.analysis.batching import Arrays, Batcher
from di_desktop.analysis.devices import CPU, choose_device, images_at_once
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.plane import Pixels
from di_desktop.networks.description import Description, NetworkName
from di_desktop.networks.finder import Finder
from di_desktop.networks.inference import for_inference
from di_desktop.networks.inspector import Inspector
from di_desktop.networks.locator import Locator
from di_desktop.networks.scorer import Scorer
from di_desktop.networks.weights import load_weights

Result = TypeVar("Result")
Flags = NDArray[np.bool_]


class Engine:
    def __init__(self, device: str, folder: Path, description: Description) -> None:
        self._folder, self._description = folder, description
        # A batch rounds differently. On a CPU that would gain nothing, and make results depend on the threads' timing.
        self._batcher = Batcher(self._through, joins=lambda: self.images_at_once > 1)
        self.device = choose_device(device)
        self.notice: Message | None = None
        """Set once the CPU has taken over from a GPU."""
        self._on_any_device(lambda: self._load(self.device))

    @property
    def images_at_once(self) -> int:
        return images_at_once(self.device)

    def poses(self, images: Pixels) -> Arrays:
        """The parts of `Poses`, with the presence as a probability."""
        return self._batcher.run(self._poses, [images])

    def landmarks(self, images: Pixels) -> Arrays:
        """The centres, the probabilities of each kind and of each centre being visible, and the focus."""
        return self._batcher.run(self._landmarks, [images])

    def scores(self, positions: Pixels, male: Flags, included: Flags, tiles: Arrays) -> Arrays:
        """The raw scores, their weights, the logits of lying on the joint, and the tiles' statistics."""
        return self._batcher.run(self._scores, [positions, male, included, *tiles])

    def findings(self, statistics: Pixels, trusted: Flags) -> Arrays:
        """The months by which the image's faults may move its age, and the logits of each `Fault`."""
        return self._batcher.run(self._findings, [statistics, trusted])

    def _poses(self, images: Tensor) -> Iterable[Tensor]:
        poses = self._finder(images)
        return poses.presence.sigmoid(), *poses[1:]

    def _landmarks(self, images: Tensor) -> Iterable[Tensor]:
        found = self._locator(images)
        return found.centres, found.kind.softmax(dim=1), found.visible.sigmoid(), found.focus

    def _scores(self, positions: Tensor, male: Tensor, included: Tensor, *tiles: Tensor) -> Iterable[Tensor]:
        scores = self._scorer(tiles, positions, male, included)
        return scores.months, scores.weights, scores.on_joint, scores.statistics

    def _findings(self, statistics: Tensor, trusted: Tensor) -> Iterable[Tensor]:
        findings = self._inspector(statistics, trusted)
        return findings.log_move.exp(), findings.fault_logits

    def _through(self, forward: Callable[..., Iterable[Tensor]], inputs: Arrays) -> Arrays:
        def work() -> Arrays:
            outputs = forward(*(torch.from_numpy(array).to(self.device) for array in inputs))
            return [output.cpu().numpy() for output in outputs]

        return self._on_any_device(work)

    def _load(self, device: torch.device) -> None:
        finder, locator, scorer = Finder(), Locator(), Scorer(self._description.scorer)
        inspector = Inspector(scorer.statistics_count)
        networks: dict[NetworkName, nn.Module] = {"finder": finder, "locator": locator, "scorer": scorer}
        if "inspector" in self._description.weights:
            networks["inspector"] = inspector
        for name, network in networks.items():
            load_weights(network, name, self._description, self._folder)
            for_inference(network).to(device)
        # Last, so that a failure above never leaves untrained networks in use.
        self._finder, self._locator, self._scorer, self._inspector = finder, locator, scorer, inspector
        self.device = device

    def _on_any_device(self, work: Callable[[], Result]) -> Result:
        # TF32, CUDA's default for convolutions, would let ages differ from the CPU's.
        with torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            try:
                return work()
            except (RuntimeError, AssertionError):  # a build without CUDA asserts
                if self.device.type == "cpu":
                    raise
            self._load(CPU)
            self.notice = msg("The GPU failed or ran out of memory, so the CPU has taken over.")
            return work()
