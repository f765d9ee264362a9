"""`graphs.json`: which exported graphs a model folder holds, and for weights of what shape. It needs no torch.

A graph holds no weights, so it serves all weights of its shape.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal

import msgspec

from di_desktop.domain.errors import damaged_model
from di_desktop.networks.description import NetworkName, ScorerConfig
from di_desktop.settings.folders import MODELS

StepName = Literal["finder", "locator", "digits", "wrists", "whole_hand", "scorer", "inspector"]
"""The scorer runs in steps, so that a tile that has not changed need not be encoded again."""
INDEX_FILE = "graphs.json"
EDITION = 1
"""Raise it when a step computes something else from the same weights. Sites' earlier graphs are then passed over."""


@dataclass(frozen=True)
class Graph:
    sha256: str
    shapes: str
    """The `shapes_digest` of its network's weights."""
    tensors: tuple[str, ...]
    """The weights that it must be given."""


@dataclass(frozen=True)
class Graphs:
    edition: int
    scorer: ScorerConfig
    steps: dict[StepName, Graph]


def encoder_steps(config: ScorerConfig) -> tuple[StepName, ...]:
    """Names the step of each of the scorer's ImSSNs."""
    return ("whole_hand",) if config.whole_image else ("digits", "wrists")


def network_steps(network: NetworkName, config: ScorerConfig) -> tuple[StepName, ...]:
    return (*encoder_steps(config), network) if network == "scorer" else (network,)


def shapes_digest(shapes: Mapping[str, Sequence[int]]) -> str:
    return sha256(msgspec.json.encode({name: list(shapes[name]) for name in sorted(shapes)})).hexdigest()


def graph_path(step: StepName, folder: Path) -> Path:
    return folder / f"{step}.onnx"


def find_graphs(config: ScorerConfig, folder: Path) -> tuple[Path, Graphs] | None:
    """Returns the folder's own graphs if they were made for this scorer, or else the shipped ones if those were."""
    for path in (folder / INDEX_FILE, MODELS / INDEX_FILE):
        try:
            graphs = msgspec.json.decode(path.read_bytes(), type=Graphs)
        except FileNotFoundError:
            continue
        except (OSError, msgspec.DecodeError) as error:
            raise damaged_model(path) from error
        if (graphs.edition, graphs.scorer) == (EDITION, config):
            return path.parent, graphs
    return None


def verified_graph(step: StepName, graphs: Graphs, folder: Path) -> bytes:
    path = graph_path(step, folder)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise damaged_model(path) from error
    if step not in graphs.steps or sha256(content).hexdigest() != graphs.steps[step].sha256:
        raise damaged_model(path)
    return content


def write_graphs(graphs: Graphs, contents: Mapping[StepName, bytes], folder: Path) -> None:
    for step, content in contents.items():
        graph_path(step, folder).write_bytes(content)
    (folder / INDEX_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(graphs)) + b"\n")
