"""Sets up Windows' Python under Wine, in build/wine/, so that Linux can build and test for Windows."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from environment import ROOT, Environment, install_system_packages

HOME = ROOT / "build" / "wine"
PYTHON, PREFIX = HOME / "python", HOME / "prefix"
PACKAGES = ["wine", "wine64", "binutils-mingw-w64-x86-64", "iproute2"]
QT = "PySide6-Essentials==6.8.3"
"""Later ones need Windows' own ICU, which Wine 8 lacks."""
RANDOM_NUMBERS = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
"""Libraries written in Rust call this function, which Wine 8 has only under its older name."""
RUNTIME = "ucrtbase,concrt140,msvcp140,msvcp140_1,msvcp140_2,msvcp140_atomic_wait,vcruntime140,vcruntime140_1"
"""Microsoft's C and C++ runtime is used, as on Windows. ONNX Runtime crashes on Wine's own."""
VARIABLES = {
    "WINEPREFIX": str(PREFIX),
    "WINEPATH": f"Z:{PYTHON};Z:{PYTHON}/Library/bin".replace("/", "\\"),
    # Wine downloads neither Mono nor Gecko, and leaves the desktop's menu alone.
    "WINEDLLOVERRIDES": f"{RUNTIME}=n,b;mscoree=;mshtml=;winemenubuilder.exe=",
    "WINEDEBUG": "-all",
    "KMP_AFFINITY": "disabled",
    "LC_ALL": "C.UTF-8",
}


class WineEnvironment(Environment):
    platform = "win32"
    makensis = ("makensis", "-XTarget amd64-unicode")  # A 64-bit Wine cannot run the usual 32-bit installer.

    def __init__(self, folder: Path = HOME / "venv") -> None:
        if sys.platform != "linux":
            sys.exit("--wine is for Linux.")
        install_system_packages(PACKAGES)
        super().__init__(folder)

    def run(self, program: str, *arguments: object, prefix: Sequence[str] = ()) -> int:
        return _wine(self.programs / f"{program}.exe", *arguments, prefix=prefix)

    def create(self) -> None:
        if not (PYTHON / "python.exe").exists():
            if not shutil.which("micromamba"):
                sys.exit("Windows' Python comes from conda-forge. Install micromamba, and put it on the PATH.")
            options = ["--yes", "--prefix", PYTHON, "--platform", "win-64", "--override-channels", "-c", "conda-forge"]
            subprocess.run(["micromamba", "create", *options, "python=3.11"], check=True)
        if _wine("winecfg", "-v", "win10"):
            sys.exit("Wine does not start.")
        _add_what_windows_has()
        if _wine(PYTHON / "python.exe", "-m", "venv", self.folder):
            sys.exit("Windows' Python does not run under this Wine.")

    def has_gpu(self) -> bool:
        return False

    def pip(self, *arguments: object) -> bool:
        (pins := HOME / "pins.txt").write_text(QT)
        return super().pip("--no-compile", "--constraint", pins, *arguments)


def _add_what_windows_has() -> None:
    system, exports = PREFIX / "drive_c" / "windows" / "system32", HOME / "bcryptprimitives.def"
    exports.write_text(RANDOM_NUMBERS)
    link = ["x86_64-w64-mingw32-ld", "--shared", "--entry=0", exports, "-o", system / "bcryptprimitives.dll"]
    subprocess.run(link, check=True)
    (system / "ucrtbase.dll").unlink()
    shutil.copy(PYTHON / "ucrtbase.dll", system)


def _wine(*command: object, prefix: Sequence[str] = ()) -> int:
    """Runs a program in a Wine server of its own, which thereby has the network and the display of `prefix`."""
    variables = os.environ | VARIABLES
    # Windows' Python cannot use Linux's standard streams, unless they are pipes.
    relay = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
    streams = {"stdin": subprocess.DEVNULL, "stdout": relay.stdin, "stderr": relay.stdin}
    with relay:
        try:
            return subprocess.call([*prefix, "wine", *map(str, command)], cwd=ROOT, env=variables, **streams)
        finally:
            subprocess.call(["wineserver", "--kill"], env=variables)
