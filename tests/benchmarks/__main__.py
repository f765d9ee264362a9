"""Times the product beside its peers, and prints a Markdown table: python -m tests.benchmarks"""

import os
import platform
from argparse import ArgumentParser
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from di_desktop.networks.description import shipped_version
from di_desktop.settings.folders import HOME_VARIABLE
from di_desktop.settings.preferences import Settings, save_settings
from tests.benchmarks import atlas, audit, gpu, peers, reading, service, shared_search, window
from tests.benchmarks.figures import FULL, QUICK
from tests.benchmarks.radiographs import studies

parser = ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
parser.add_argument("--quick", action="store_true", help="only to see that it runs; its figures mean little")
effort = QUICK if parser.parse_args().quick else FULL

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
peers.check_against_the_published()
processor = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
print(
    f"{processor}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}, "
    f"ONNX Runtime {version('onnxruntime')}, weights {shipped_version()}. "
    f"The peers run in torch {torch.__version__} with {torch.get_num_threads()} threads.\n"
)
print("| what | measured | target | met |\n| --- | --- | --- | --- |")
with TemporaryDirectory() as scratch:
    os.environ[HOME_VARIABLE] = scratch
    save_settings(Settings(device="cpu"))
    deeplasia = reading.peer("Deeplasia's three networks", peers.deeplasia(), effort)
    bonet = reading.peer("BoNet's trunk", peers.bonet(), effort)
    reading.files(Path(scratch, "batch"), effort, deeplasia)
    (path,) = studies(Path(scratch, "one"), 1)
    reading.steps(path, effort, bonet)
    reading.calls(path, effort, deeplasia)
    gpu.rows(Path(scratch, "gpu"), path, effort)
    window.start(effort)
    window.day(effort)
    atlas.rows(effort)
    service.rows(effort)
    shared_search.rows(effort)
    audit.rows(effort)
