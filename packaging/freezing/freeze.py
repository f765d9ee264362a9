"""Builds the bundle from the wheel, so that the two hold the same files."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImageReader

from di_desktop.domain.identity import product_version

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


def finish(bundle: Path) -> None:
    for file in (ROOT / "LICENSE", ROOT / "docs" / "notices.md"):
        shutil.copy(file, bundle)
    if sys.platform == "linux":
        shutil.copytree(HERE / "linux", bundle, dirs_exist_ok=True)
        shutil.copy(ICON, bundle / "di-desktop.svg")
    if sys.platform == "win32":
        print(f"For the installer, run: iscc /DVersion={product_version()} {HERE / 'windows' / 'installer.iss'}")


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
    env=os.environ | {"PYTHONPATH": f"{SITE}{os.pathsep}{HERE}"},
)
finish(DIST / "di-desktop")
