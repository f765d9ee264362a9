"""Choosing where the networks run."""

import torch

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg

CPU = torch.device("cpu")
GPU_IMAGES_AT_ONCE = 16


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu")
    kind, _, number = name.partition(":")
    if kind not in ("cpu", "cuda", "mps") or not (number.isdecimal() or name == kind):
        raise ProductError(msg("There is no device called {name}. Choose auto, cpu, cuda or mps.", name=name))
    return torch.device(name)


def device_name(device: torch.device) -> str:
    if device.type == "cuda":
        return f"CUDA ({torch.cuda.get_device_name(device)})"
    return device.type.upper()


def images_at_once(device: torch.device) -> int:
    """One image keeps a CPU busy. A GPU would idle while the next is prepared, and runs a batch as fast as one."""
    return 1 if device.type == "cpu" else GPU_IMAGES_AT_ONCE
