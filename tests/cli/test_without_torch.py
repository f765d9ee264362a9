import subprocess
import sys

import pytest

from di_desktop.analysis.devices import has_gpu_driver
from di_desktop.settings.preferences import Settings, save_settings

START = """
import sys
import di_desktop
from di_desktop.cli.main import main
from di_desktop.settings.folders import SAMPLE
"""
ABSENT = """
import sys
from importlib.machinery import PathFinder

class WithoutTorch(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name == "torch" else super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = WithoutTorch
"""
WINDOW = """
from di_desktop.ui import app

class Watched(app.Shell):
    def __init__(self, session):
        super().__init__(session)
        self.editor = session.editor
        session.editor.changed.connect(self.leave)

    def leave(self):
        if self.editor.reading and self.editor.reading.assessment:
            QTimer.singleShot(0, self.window.close)

from PySide6.QtCore import QTimer
app.Shell = Watched
assert app.run([SAMPLE]) == 0
"""
CALLS = {
    "command": "assert main(['assess', str(SAMPLE), '--pdf', 'out', '--dicom', 'out']) == 0",
    "Python": "assert di_desktop.assess(SAMPLE)['status'] == 'ok'",
    "window": WINDOW,
}


def run(script, folder):
    return subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("call", CALLS)
def test_a_cpu_gives_an_age_without_importing_torch(call, tmp_path):
    if has_gpu_driver():
        save_settings(Settings(device="cpu"))
    ended = run(f"{START}{CALLS[call]}\nassert 'onnxruntime' in sys.modules and 'torch' not in sys.modules", tmp_path)
    assert ended.returncode == 0, ended.stderr


def test_telemetry_is_off_before_the_runtime_loads(tmp_path, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    watch = """
import os
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"])
sys.addaudithook(watch)
"""
    assert run(START + watch + CALLS["Python"], tmp_path).stdout == "1\n"


def test_doctor_passes_where_torch_is_absent(tmp_path):
    ended = run(f"{ABSENT}{START}sys.exit(main(['doctor']))", tmp_path)
    assert (ended.returncode, "Torch, which only a GPU needs, is left out" in ended.stdout) == (0, True), ended.stdout


@pytest.mark.parametrize(("options", "code"), [(["--device", "cuda"], 2), ([], 1)])
def test_a_gpu_that_is_asked_for_without_torch_is_refused_with_the_cause(tmp_path, options, code):
    save_settings(Settings(device="auto" if options else "mps"))
    ended = run(f"{ABSENT}{START}sys.exit(main(['assess', str(SAMPLE), *{options}]))", tmp_path)
    assert (ended.returncode, "has no torch, so it cannot use the GPU" in ended.stderr) == (code, True), ended.stderr
