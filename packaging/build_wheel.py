"""Builds the wheel into the folder given, or into dist/. Run it with the environment's Python; it needs no network."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from environment import ROOT

FOLDERS = ("di_desktop", "docs", "models", "resources")
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def build_wheel(folder: Path) -> None:
    """Builds from a copy, because setuptools would otherwise pack deleted modules that linger in build/."""
    with TemporaryDirectory() as copy:
        for name in FOLDERS:
            shutil.copytree(ROOT / name, Path(copy, name), ignore=shutil.ignore_patterns("__pycache__"))
        for file in filter(Path.is_file, ROOT.iterdir()):
            shutil.copy(file, copy)
        options = ["--no-deps", "--no-index", "--no-build-isolation", "--wheel-dir", folder]
        subprocess.run([*PIP, "wheel", *options, copy], check=True)


if __name__ == "__main__":
    build_wheel(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist")
