"""The wheel, installed away from the checkout. It borrows this environment's libraries, but not its product."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest
from pypdf import PdfReader

from di_desktop.settings.preferences import Settings, save_settings
from tests.records.older import unpack

ROOT = Path(__file__).parents[2]
NO_NETWORK = """
import os, sys

def forbid(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        print("the network was used:", event, file=sys.stderr, flush=True)
        os._exit(9)

sys.addaudithook(forbid)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, ROOT / "packaging" / "build_wheel.py", folder], check=True)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "骨龄 bone age"
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    programs, site = Path(paths["scripts"]), Path(paths["purelib"])
    pip = [sys.executable, "-m", "pip", "--python", folder, "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, wheel], check=True)
    # A folder that is added in this way has its own .pth files ignored, and with them the editable checkout.
    (site / "libraries.pth").write_text(f"{sysconfig.get_path('purelib')}\nimport no_network\n")
    (site / "no_network.py").write_text(NO_NETWORK)
    return programs / "di-desktop", site / "di_desktop"


def run(program, *arguments, stream="stdout"):
    environment = os.environ | {"PYTHONPATH": "", "PYTHONIOENCODING": "utf-8"}
    ended = subprocess.run(
        [program, *arguments], cwd=program.parent, env=environment, capture_output=True, encoding="utf-8", timeout=300
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return getattr(ended, stream)


def test_it_holds_every_module_resource_and_weight_and_nothing_else(wheel):
    places = {"di_desktop": "di_desktop", "resources": "di_desktop/resources", "models": "di_desktop/models"}
    expected = {
        f"{place}/{path.relative_to(ROOT / folder).as_posix()}"
        for folder, place in places.items()
        for path in (ROOT / folder).rglob("*.*")
        if path.suffix != ".pyc"
    }
    with ZipFile(wheel) as archive:
        names = set(archive.namelist())
    metadata = {name for name in names if ".dist-info/" in name}
    assert names - metadata == expected
    assert {"LICENSE", "notices.md"} <= {Path(name).name for name in metadata}


def test_without_a_network_it_reads_the_sample_and_writes_its_pdf(installed, tmp_path):
    program, package = installed
    save_settings(Settings(report_language="zh_CN"))
    result = json.loads(run(program, "assess", package / "resources" / "sample.dcm", "--json", "--pdf", tmp_path))
    assert result["bone_age_months"] == pytest.approx(132, abs=24)
    text = "".join(page.extract_text() for page in PdfReader(result["pdf"]).pages)
    assert "骨龄" in text
    assert str(result["bone_age_months"]) in text


def test_it_finds_its_migrations(installed, tmp_path):
    assert "has been restored" in run(installed[0], "restore", unpack(1, tmp_path), stream="stderr")


def test_its_doctor_finds_all_well_and_in_the_installed_folder(installed):
    program, package = installed
    assert str(package / "resources" / "fonts") in run(program, "doctor")
