"""Joining the calls that several threads make to one device into batches."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = Sequence[NDArray[Any]]
"""Each has one row for each image."""
Step = Callable[..., Any]


@dataclass(eq=False)
class _Call:
    step: Step
    inputs: Arrays
    outputs: Future[Arrays] = field(default_factory=Future)

    @property
    def kind(self) -> object:
        return self.step, [array.shape[1:] for array in self.inputs]


class Batcher:
    """Runs one call at a time. While `joins()`, like calls that arrived meanwhile run as one. None waits for more."""

    def __init__(self, execute: Callable[[Step, Arrays], Arrays], joins: Callable[[], bool]) -> None:
        self._execute, self._joins = execute, joins
        self._waiting: list[_Call] = []
        self._device = Lock()

    def run(self, step: Step, inputs: Arrays) -> Arrays:
        call = _Call(step, inputs)
        self._waiting.append(call)
        with self._device:
            if not call.outputs.done():
                candidates = self._waiting.copy() if self._joins() else [call]
                self._run_together([other for other in candidates if other.kind == call.kind])
        return call.outputs.result()

    def _run_together(self, calls: list[_Call]) -> None:
        for call in calls:
            self._waiting.remove(call)
        try:
            inputs = [np.concatenate(parts) for parts in zip(*(call.inputs for call in calls), strict=True)]
            outputs = self._execute(calls[0].step, inputs)
        except BaseException as error:  # The other callers must not wait for ever.
            for call in calls:
                call.outputs.set_exception(error)
            return
        start = 0
        for call in calls:
            stop = start + len(call.inputs[0])
            call.outputs.set_result([output[start:stop] for output in outputs])
            start = stop
