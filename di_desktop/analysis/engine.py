"""The networks on one device, from arrays to arrays, for any number of threads."""

from pathlib import Path
from threading import Lock
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from di_desktop.analysis.batching import Arrays
from di_desktop.analysis.devices import choose_gpu, has_torch
from di_desktop.analysis.runtime import GraphRunner
from di_desktop.domain.errors import ModelError
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.plane import Pixels
from di_desktop.networks.description import Description
from di_desktop.networks.graphs import StepName, find_graphs

Flags = NDArray[np.bool_]
_GPU_FAILURES = RuntimeError, AssertionError, ImportError, OSError
"""A build of torch without CUDA asserts, and one whose libraries are missing does not import."""


class Runner(Protocol):
    name: str
    is_gpu: bool
    images_at_once: int

    def run(self, step: StepName, inputs: Arrays) -> Arrays: ...


class Engine:
    def __init__(self, device: str, folder: Path, description: Description) -> None:
        self._folder, self._description = folder, description
        self._taking_over = Lock()
        self.notice: Message | None = None
        """Set once the CPU has taken over from a GPU."""
        self.runner: Runner
        try:
            if gpu := choose_gpu(device):
                self.runner = self._in_torch(gpu)
                return
        except _GPU_FAILURES:
            self._take_over()
        else:
            self.runner = self._on_cpu()

    def poses(self, images: Pixels) -> Arrays:
        """The parts of `Poses`, with the presence as a probability."""
        return self._run("finder", images)

    def landmarks(self, images: Pixels) -> Arrays:
        """The centres, the probabilities of each kind and of each centre being visible, and the focus."""
        return self._run("locator", images)

    def statistics(self, encoder: StepName, tiles: Pixels, centres: Pixels) -> Pixels:
        """What the scorer and the inspector know of each tile at each of its centres."""
        return self._run(encoder, tiles, centres)[0]

    def scores(self, statistics: Pixels, positions: Pixels, male: Flags, included: Flags) -> Arrays:
        """The raw scores, their weights, and the logits of lying on the joint."""
        return self._run("scorer", statistics, positions, male, included)

    def findings(self, statistics: Pixels, trusted: Flags) -> Arrays:
        """The months by which the image's faults may move its age, and the logits of each `Fault`."""
        return self._run("inspector", statistics, trusted)

    def _run(self, step: StepName, *inputs: Pixels | Flags) -> Arrays:
        runner = self.runner
        try:
            return runner.run(step, inputs)
        except _GPU_FAILURES:
            if not runner.is_gpu:
                raise
        with self._taking_over:
            if self.runner is runner:
                self._take_over()
        return self.runner.run(step, inputs)

    def _take_over(self) -> None:
        self.runner = self._on_cpu()
        self.notice = msg("The GPU failed or ran out of memory, so the CPU has taken over.")

    def _on_cpu(self) -> Runner:
        if found := find_graphs(self._description.scorer, self._folder):
            return GraphRunner(self._folder, self._description, *found)
        if not has_torch():
            raise ModelError(
                msg(
                    "The model in {folder} has no graphs for its shape. Run di-train graphs where it was trained, "
                    "and copy graphs.json and the .onnx files here.",
                    folder=self._folder,
                )
            )
        return self._in_torch("cpu")

    def _in_torch(self, device: str) -> Runner:
        from di_desktop.analysis.torch_runner import TorchRunner

        return TorchRunner(device, self._folder, self._description)
