import pytest
import torch

from di_desktop.analysis import devices
from di_desktop.analysis.analyser import Analyser


@pytest.mark.parametrize(
    ("driver", "cuda", "mps", "chosen"),
    [(True, True, False, "cuda"), (True, False, True, "mps"), (True, False, False, None), (False, True, True, None)],
)
def test_auto_prefers_a_gpu_and_asks_torch_only_where_there_is_a_driver(monkeypatch, driver, cuda, mps, chosen):
    monkeypatch.setattr(devices, "has_gpu_driver", lambda: driver)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.mps, "is_available", lambda: mps)
    assert (devices.choose_gpu("auto"), devices.choose_gpu("cpu")) == (chosen, None)


@pytest.mark.parametrize(
    ("system", "machine", "libraries", "found"),
    [
        ("linux", "x86_64", {"libcuda.so.1"}, True),
        ("linux", "aarch64", set(), False),
        ("win32", "AMD64", {"nvcuda.dll"}, True),
        ("win32", "AMD64", set(), False),
        ("darwin", "arm64", set(), True),
        ("darwin", "x86_64", set(), False),
    ],
)
def test_each_systems_driver_is_found(monkeypatch, system, machine, libraries, found):
    def load(name):
        if name not in libraries:
            raise OSError(name)

    with monkeypatch.context() as patch:
        patch.setattr(devices.sys, "platform", system)
        patch.setattr(devices.platform, "machine", lambda: machine)
        patch.setattr(devices.ctypes, "CDLL", load)
        assert devices.has_gpu_driver() == found


def test_the_cpu_takes_over_where_torch_does_not_load(monkeypatch):
    def broken():
        raise OSError("a library of CUDA's is missing")

    monkeypatch.setattr(devices, "has_gpu_driver", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", broken)
    analyser = Analyser("auto")
    assert (analyser.device_name, "CPU has taken over" in str(analyser.notice)) == ("CPU", True)
