"""The networks' graphs in ONNX Runtime, on the CPU and without torch."""

import os
from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import load

from di_desktop.analysis.batching import Arrays
from di_desktop.domain.errors import ModelError
from di_desktop.domain.messages import msg
from di_desktop.networks.description import Description, NetworkName, verified_weights
from di_desktop.networks.graphs import (
    Graphs,
    StepName,
    encoder_steps,
    graph_path,
    network_steps,
    shapes_digest,
    verified_graph,
)

# The runtime reports its use to its makers unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

onnxruntime.disable_telemetry_events()  # Its older builds for Windows heed only this.

MOST_THREADS = 4


def cpu_threads() -> int:
    """Counts the cores that this process may use, up to a few. `OMP_NUM_THREADS` lowers it, as it does for torch."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cv2.getNumberOfCPUs(), int(allowed) if allowed.isdecimal() else MOST_THREADS, MOST_THREADS))


class GraphRunner:
    """Several threads may run steps at once, and no result depends on the others."""

    name = "CPU"
    is_gpu = False

    def __init__(self, folder: Path, description: Description, graphs_folder: Path, graphs: Graphs) -> None:
        self.images_at_once = cpu_threads()
        self._sessions: dict[StepName, onnxruntime.InferenceSession] = {}
        networks: list[NetworkName] = ["finder", "locator", "scorer"]
        for network in dict.fromkeys([*networks, *description.weights]):
            weights = load(verified_weights(network, description, folder))
            shapes = shapes_digest({name: tensor.shape for name, tensor in weights.items()})
            for step in network_steps(network, description.scorer):
                content, graph = verified_graph(step, graphs, graphs_folder), graphs.steps[step]
                if graph.shapes != shapes:
                    raise _misfit(graph_path(step, graphs_folder))
                # The other steps' operations are too short to be worth waking a second thread.
                options = _options(cpu_threads() if step in encoder_steps(description.scorer) else 1)
                try:
                    arrays = [weights[name].astype(np.float32, copy=False) for name in graph.tensors]
                    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in arrays]
                    options.add_external_initializers(list(graph.tensors), values)
                    self._sessions[step] = onnxruntime.InferenceSession(
                        content, options, ["CPUExecutionProvider"], enable_fallback=False
                    )
                except Exception as error:  # The runtime's errors have no base of their own.
                    raise _misfit(graph_path(step, graphs_folder)) from error

    def run(self, step: StepName, inputs: Arrays) -> Arrays:
        session = self._sessions[step]
        return session.run(None, {own.name: array for own, array in zip(session.get_inputs(), inputs, strict=True)})


def _options(threads: int) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # A thread that waits by spinning takes a core from the decoders and the window.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.inter_op.allow_spinning", "0")
    return options


def _misfit(path: Path) -> ModelError:
    return ModelError(msg("The graph {path} does not belong to the weights. Run di-train graphs.", path=path))
