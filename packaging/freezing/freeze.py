"""Builds the bundle from the wheel, so that the two hold the same files. Its arguments go to di-desktop.spec."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImageReader

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WORK, DIST = ROOT / "build" / "bundle", ROOT / "dist"
SITE = WORK / "site"
ICON = ROOT / "resources" / "icons" / "app.svg"


def python(*arguments: object, **options) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, cwd=WORK, **options)


def draw_icon() -> None:
    """Draws the icon, from which PyInstaller makes the formats of Windows and macOS."""
    reader = QImageReader(str(ICON))
    reader.setScaledSize(reader.size() * 16)
    reader.read().save(str(WORK / "icon.png"))
    Image.open(WORK / "icon.png").save(WORK / "icon.ico")


def strip_symbols(folder: Path) -> None:
    """Takes 50 MB of debugging symbols out of Python and its modules. The wheels' own libraries may not survive it."""
    modules = [path for name in ("libpython*", "*.cpython-*.so", "*.abi3.so") for path in folder.rglob(name)]
    subprocess.run(
        ["strip", "--strip-unneeded", *(path for path in modules if b".debug_info" in path.read_bytes())], check=True
    )


def finish(bundle: Path) -> None:
    for file in (ROOT / "LICENSE", ROOT / "docs" / "notices.md"):
        shutil.copy(file, bundle)
    if sys.platform == "linux":
        strip_symbols(bundle / "_internal")
        shutil.copytree(HERE / "linux", bundle, dirs_exist_ok=True)
        shutil.copy(ICON, bundle / "di-desktop.svg")


shutil.rmtree(WORK, ignore_errors=True)
WORK.mkdir(parents=True)
draw_icon()
python(ROOT / "packaging" / "build_wheel.py", WORK)
options = ["--quiet", "--no-deps", "--no-index", "--no-compile", "--find-links", WORK, "--target", SITE]
python("-m", "pip", "install", *options, "di-desktop")
options = ["--noconfirm", "--log-level", "WARN", "--workpath", WORK, "--distpath", DIST]
python(
    "-m",
    "PyInstaller",
    *options,
    HERE / "di-desktop.spec",
    "--",
    *sys.argv[1:],
    env=os.environ | {"PYTHONPATH": f"{SITE}{os.pathsep}{HERE}"},
)
finish(DIST / sys.argv[1])
