"""Sets up `.venv/` and, on Linux, the system's libraries. It needs nothing but Python's standard library."""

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
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
TORCH = "torch==2.13.0"
TORCH_INDEX = "https://download.pytorch.org/whl/"
QT_PACKAGES = [
    *("libgl1", "libegl1", "libglib2.0-0", "libfontconfig1", "libdbus-1-3", "libxkbcommon0", "libxkbcommon-x11-0"),
    *("libxcb-cursor0", "libxcb-icccm4", "libxcb-keysyms1", "libxcb-shape0"),
]


def run(program: str, *arguments: object, prefix: Sequence[str] = ()) -> int:
    """Runs one of the environment's programs."""
    return subprocess.call([*prefix, str(PROGRAMS / program), *map(str, arguments)], cwd=ROOT)


def own_network() -> list[str]:
    """Returns the prefix that lets a command see loopback alone, or nothing where the system forbids that."""
    prefix = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    works = shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0
    return prefix if works else []


def _pip(*arguments: str) -> bool:
    return run("python", "-m", "pip", "install", "--disable-pip-version-check", *arguments) == 0


def _install_torch() -> bool:
    has_gpu = shutil.which("nvidia-smi") and subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode == 0
    if sys.platform == "linux" and not has_gpu:
        # PyPI's build for Linux brings gigabytes of CUDA. A site's own index may have the small one.
        print("Looking for torch's CPU build, first in pip's own index.", flush=True)
        return _pip(f"{TORCH}+cpu") or _pip(TORCH, "--index-url", TORCH_INDEX + "cpu")
    if sys.platform == "win32" and has_gpu:
        return _pip(TORCH, "--index-url", TORCH_INDEX + "cu130")
    return _pip(TORCH)


def install_python_packages(extra: str = "") -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Doctor Imitator needs Python 3.11 or later.")
    stamp = VENV / f"installed-{extra or 'base'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")
    if not (_install_torch() and _pip("--editable", f".[{extra}]" if extra else ".")):
        sys.exit("The installation failed; pip's message above says why.")
    stamp.write_text(wanted)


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
