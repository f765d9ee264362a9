"""The networks' parameters and arithmetic."""

from pathlib import Path

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from di_desktop.analysis.tiles import cut_tiles
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.geometry import Frame
from di_desktop.domain.plane import Plane
from di_desktop.domain.typical_hand import typical_placement
from di_desktop.networks.description import NetworkName, read_description, weights_path
from di_desktop.networks.finder import Finder
from di_desktop.networks.inspector import Inspector
from di_desktop.networks.locator import Locator
from di_desktop.networks.scorer import Scorer
from di_desktop.networks.views import FINDER_SIDE, LOCATOR_SIDE
from di_desktop.training.evaluation.table import table


def size(folder: Path) -> str:
    description = read_description(folder)
    hand = typical_placement(Frame.upright((0, 0), (0, -1), 1, mirrored=False)).hand
    stacks = cut_tiles(Plane(torch.zeros(1, 1).numpy()), hand.frame, hand.patches, description.scorer)
    context = torch.zeros(1, len(ROIS), 2), torch.ones(1).bool(), torch.ones(1, len(ROIS)).bool()
    networks: dict[NetworkName, tuple[nn.Module, tuple[object, ...]]] = {
        "finder": (Finder(), (torch.zeros(1, FINDER_SIDE, FINDER_SIDE),)),
        "locator": (Locator(), (torch.zeros(1, LOCATOR_SIDE, LOCATOR_SIDE),)),
        "scorer": (Scorer(description.scorer), ([torch.from_numpy(stack[None]) for stack in stacks], *context)),
    }
    if "inspector" in description.weights:
        count = Scorer(description.scorer).statistics_count
        networks["inspector"] = Inspector(count), (torch.zeros(1, len(ROIS), count), context[2])
    rows = []
    for name, (network, inputs) in networks.items():
        with FlopCounterMode(display=False) as counter:
            network.eval()(*inputs)
        parameters = sum(parameter.numel() for parameter in network.parameters())
        megabytes = weights_path(name, folder).stat().st_size / 1e6
        rows.append(
            [name, parameters / 1e6, counter.get_total_flops() / 2e9, megabytes, description.weights[name].images_seen]
        )
    header = ["network", "parameters, millions", "multiply-adds a pass, billions", "file, MB", "training images seen"]
    return table("Size", header, rows)
