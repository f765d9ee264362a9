"""Exporting the networks as ONNX graphs that hold no weights."""

import logging
import warnings
from hashlib import sha256
from pathlib import Path

import onnx_ir as ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from onnxscript.optimizer import optimize
from torch import Tensor, nn
from torch.export import Dim

from di_desktop.domain.anatomy import ROIS
from di_desktop.networks.description import ScorerConfig, read_description
from di_desktop.networks.graphs import (
    EDITION,
    Graph,
    Graphs,
    StepName,
    find_graphs,
    network_steps,
    shapes_digest,
    verified_graph,
    write_graphs,
)
from di_desktop.networks.scorer import Scorer
from di_desktop.networks.steps import Step, untrained_networks
from di_desktop.networks.views import FINDER_SIDE, LOCATOR_SIDE

OPSET, IR_VERSION = 20, 10
"""The oldest ONNX Runtime that the product accepts reads these."""


def make_graphs(folder: Path) -> None:
    """Exports the graphs for the weights in a model folder."""
    # The exporter warns of each optional library that is missing, and of torch's own outdated calls.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", ".*LeafSpec", FutureWarning)
    config = read_description(folder).scorer
    steps: dict[StepName, Graph] = {}
    contents: dict[StepName, bytes] = {}
    for name, network in untrained_networks(config).items():
        shapes = shapes_digest({key: tensor.shape for key, tensor in network.state_dict().items()})
        for step in network_steps(name, config):
            contents[step], tensors = _exported(step, network, example_inputs(step, config))
            steps[step] = Graph(sha256(contents[step]).hexdigest(), shapes, tensors)
    write_graphs(Graphs(EDITION, config, steps), contents, folder)


def provide_graphs(folder: Path, source: Path) -> None:
    """Gives a model folder the graphs of `source` or the shipped ones where they fit, because exporting is slow."""
    if found := find_graphs(read_description(folder).scorer, source):
        home, graphs = found
        write_graphs(graphs, {step: verified_graph(step, graphs, home) for step in graphs.steps}, folder)
    else:
        make_graphs(folder)


def example_inputs(step: StepName, config: ScorerConfig, rows: int = 2) -> tuple[Tensor, ...]:
    def images(side: int) -> Tensor:
        return torch.randn(rows, side, side)

    positions, middles = torch.rand(rows, len(ROIS), 2) - 0.5, torch.zeros(rows, 1, 2)
    statistics = torch.rand(rows, len(ROIS), Scorer.count_statistics(config))
    male, included = torch.arange(rows) % 2 == 0, torch.rand(rows, len(ROIS)) < 0.85
    inputs: dict[StepName, tuple[Tensor, ...]] = {
        "finder": (images(FINDER_SIDE),),
        "locator": (images(LOCATOR_SIDE),),
        "digits": (images(config.digit_side), middles),
        "wrists": (images(config.wrist_side), middles),
        "whole_hand": (images(config.whole_image_side), positions),
        "scorer": (statistics, positions, male, included),
        "inspector": (statistics, included),
    }
    return inputs[step]


def _exported(step: StepName, network: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[bytes, tuple[str, ...]]:
    """Returns the graph, and the names of the weights that it needs."""
    free = dict.fromkeys((0, 1, 2) if step == "finder" else (0,), Dim.DYNAMIC)
    program = torch.onnx.export(
        Step(step, network).eval(),
        inputs,
        dynamic_shapes=(tuple(free for _ in inputs),),
        opset_version=OPSET,
        optimize=False,
        verbose=False,
    )
    assert program is not None
    model, graph = program.model, program.model.graph
    # While they are inputs, the optimiser cannot fold the weights' present values into the graph.
    names = {f"network.{name}": name for name in network.state_dict()}
    weights = [graph.initializers.pop(name) for name in list(graph.initializers) if name in names]
    for weight in weights:
        weight.name, weight.const_value = names[str(weight.name)], None
        graph.inputs.append(weight)
    optimize(model)
    for weight in weights:
        graph.inputs.remove(weight)
    needed = [weight for weight in weights if weight.uses()]
    for weight in needed:
        assert weight.name and weight.dtype and weight.shape is not None
        weight.const_value = ir.ExternalTensor(
            "weights", None, None, weight.dtype, shape=weight.shape, name=weight.name
        )
        graph.register_initializer(weight)
    # The exporter's notes hold the paths of this computer.
    ClearMetadataAndDocStringPass()(model)
    model.ir_version = IR_VERSION
    proto = ir.to_proto(model)
    del proto.graph.value_info[:]
    return proto.SerializeToString(), tuple(str(weight.name) for weight in needed)
