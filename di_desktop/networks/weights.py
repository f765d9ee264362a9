"""Networks to and from safetensors."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import torch
from safetensors.torch import load, save
from torch import nn

from di_desktop.networks.description import (
    Description,
    NetworkName,
    Weights,
    verified_weights,
    weights_path,
)


def load_weights(network: nn.Module, name: NetworkName, description: Description, folder: Path) -> None:
    network.load_state_dict(load(verified_weights(name, description, folder)))


def save_weights(
    network: nn.Module, name: NetworkName, images_seen: int, description: Description, folder: Path
) -> Description:
    """Kernels go in half precision, which halves the file and moves no age."""
    tensors = {
        key: tensor.to("cpu", torch.float16 if tensor.ndim > 2 else tensor.dtype).contiguous()
        for key, tensor in network.state_dict().items()
    }
    content = save(tensors)
    weights_path(name, folder).write_bytes(content)
    return replace(description, weights=description.weights | {name: Weights(sha256(content).hexdigest(), images_seen)})
