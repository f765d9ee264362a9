"""Sets up a virtual environment and, on Linux, the system's libraries. It needs only Python's standard library."""

from __future__ import annotations  # An old Python must get as far as being told that it is too old.

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TORCH = "torch==2.13.0"
TORCH_INDEX = "https://download.pytorch.org/whl/"
LONGEST_IN_TORCH = 167
"""The length of the longest path in torch's wheel."""
LONGEST_ON_WINDOWS = 259
QT_PACKAGES = [
    *("libgl1", "libegl1", "libglib2.0-0", "libfontconfig1", "libdbus-1-3", "libxkbcommon0", "libxkbcommon-x11-0"),
    *("libxcb-cursor0", "libxcb-icccm4", "libxcb-keysyms1", "libxcb-shape0"),
]


class Environment:
    """A virtual environment of the Python that runs this."""

    platform = sys.platform
    makensis = ("makensis",)

    def __init__(self, folder: Path = ROOT / ".venv") -> None:
        self.folder = shallow_place(folder, Path.home()) if limits_paths() else folder
        self.programs = self.folder / ("Scripts" if self.platform == "win32" else "bin")

    def run(self, program: str, *arguments: object, prefix: Sequence[str] = ()) -> int:
        """Runs one of the environment's programs."""
        return subprocess.call([*prefix, str(self.programs / program), *map(str, arguments)], cwd=ROOT)

    def install(self, extra: str = "", *, for_gpu: bool = False) -> None:
        """Installs the checkout with its libraries, and torch's build for a GPU if one is here or is asked for."""
        stamp = self.folder / f"installed-{extra or 'base'}"
        wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
        if stamp.exists() and stamp.read_text() == wanted:
            return
        if not any(self.programs.glob("pip*")):
            self.create()
        if not (self._install_torch(for_gpu or self.has_gpu()) and self.pip("-e", f".[{extra}]" if extra else ".")):
            sys.exit("The installation failed; pip's message above says why.")
        stamp.write_text(wanted)

    def create(self) -> None:
        venv.create(self.folder, with_pip=True, symlinks=self.platform != "win32")

    def has_gpu(self) -> bool:
        return _succeeds("nvidia-smi", "-L")

    def pip(self, *arguments: object) -> bool:
        return self.run("python", "-m", "pip", "install", "--disable-pip-version-check", *arguments) == 0

    def _install_torch(self, for_gpu: bool) -> bool:
        if self.platform == "linux" and not for_gpu:
            # PyPI's build for Linux brings gigabytes of CUDA. A site's own index may have the small one.
            print("Looking for torch's CPU build, first in pip's own index.", flush=True)
            return self.pip(f"{TORCH}+cpu") or self.pip(TORCH, "--index-url", TORCH_INDEX + "cpu")
        if self.platform == "win32" and for_gpu:
            return self.pip(TORCH, "--index-url", TORCH_INDEX + "cu130")
        return self.pip(TORCH)


def limits_paths() -> bool:
    """Tells whether this is a Windows whose administrator has not allowed long paths."""
    if sys.platform != "win32":
        return False
    import winreg

    try:
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, r"SYSTEM\CurrentControlSet\Control\FileSystem") as key:
            return not winreg.QueryValueEx(key, "LongPathsEnabled")[0]
    except OSError:
        return True


def has_room_for_torch(folder: Path) -> bool:
    return len(str(folder)) + 1 + LONGEST_IN_TORCH <= LONGEST_ON_WINDOWS


def shallow_place(folder: Path, home: Path) -> Path:
    """Returns the folder or, if torch's paths would be too long for Windows there, one near the user's home."""
    if has_room_for_torch(folder / "Lib" / "site-packages"):
        return folder
    other = home / ".di-desktop" / hashlib.sha256(bytes(folder)).hexdigest()[:8]
    if not has_room_for_torch(other / "Lib" / "site-packages"):
        sys.exit(f"Torch's paths are too long for Windows in {folder}. Move the checkout to a place like C:\\di.")
    print(f"Torch's paths are too long for Windows in {folder}, so the environment is in {other}.", flush=True)
    return other


def own_network() -> list[str]:
    """Returns the prefix that lets a command see loopback alone, or nothing where the system forbids that."""
    prefix = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    return prefix if _succeeds(*prefix, "true") else []


def _succeeds(*command: str) -> bool:
    return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).returncode == 0


def missing_system_packages(packages: list[str]) -> list[str]:
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return []
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(query, capture_output=True, text=True, check=True).stdout.replace(",", " ").splitlines()
    installed = {name for line in lines if line.startswith("installed") for name in line.split()}
    return [package for package in packages if package not in installed]


def as_root(*command: str) -> bool:
    prefix = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    return bool(shutil.which((prefix or command)[0])) and subprocess.call([*prefix, *command]) == 0


def install_system_packages(packages: list[str]) -> None:
    """Installs the packages on Debian and its relatives. Without the right to, it prints the line that does."""
    if missing := missing_system_packages(packages):
        install = ["apt-get", "install", "--yes", "--no-install-recommends", *missing]
        as_root("apt-get", "update")
        if not as_root("env", "DEBIAN_FRONTEND=noninteractive", *install):
            print(
                f"Some system packages are missing. Install them with:\n\n    sudo {shlex.join(install)}\n", flush=True
            )
