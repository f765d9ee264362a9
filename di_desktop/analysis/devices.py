"""Choosing where the networks run. Torch takes a second to import, so it is asked only where a GPU's driver is."""

import ctypes
import platform
import sys
from importlib.util import find_spec

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg

CUDA_DRIVERS = {"linux": "libcuda.so.1", "win32": "nvcuda.dll"}


def has_torch() -> bool:
    return find_spec("torch") is not None


def has_gpu_driver() -> bool:
    if sys.platform == "darwin":
        return platform.machine() == "arm64"
    try:
        ctypes.CDLL(CUDA_DRIVERS[sys.platform])
    except (OSError, KeyError):
        return False
    return True


def check_device(name: str) -> None:
    """Refuses a name that is no device, and a GPU where torch is not installed."""
    kind, _, number = name.partition(":")
    if name != "auto" and (kind not in ("cpu", "cuda", "mps") or not (number.isdecimal() or name == kind)):
        raise ProductError(msg("There is no device called {name}. Choose auto, cpu, cuda or mps.", name=name))
    if kind in ("cuda", "mps") and not has_torch():
        raise ProductError(
            msg(
                "This installation has no torch, so it cannot use the GPU ({name}). "
                "Choose the device auto or cpu, or install the GPU edition.",
                name=name,
            )
        )


def choose_gpu(name: str) -> str | None:
    """Returns torch's name for the GPU to try, or None for the CPU."""
    check_device(name)
    if name != "auto":
        return None if name.startswith("cpu") else name
    if not (has_gpu_driver() and has_torch()):
        return None
    from di_desktop.analysis.torch_runner import usable_gpu

    return usable_gpu()
