"""Sets everything up, builds a bundle that needs no Python into dist/, with an installer for Windows, and tries it."""

import os
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

from environment import (
    QT_PACKAGES,
    ROOT,
    Environment,
    has_room_for_torch,
    install_system_packages,
    limits_paths,
    own_network,
)
from support import require_support
from wine import HOME, WineEnvironment

STEPS, DIST = ROOT / "packaging" / "freezing", ROOT / "dist"


def chosen_environment(under_wine: bool, for_gpu: bool) -> Environment:
    """The GPU edition has an environment of its own, because it needs another build of torch."""
    install_system_packages(["xauth", "xvfb", *(["nsis"] if under_wine else ["binutils", "iproute2", "libpq5"])])
    if under_wine:
        return WineEnvironment(HOME / "gpu") if for_gpu else WineEnvironment()
    install_system_packages(QT_PACKAGES)
    return Environment(ROOT / "build" / "gpu") if for_gpu else Environment()


def find_makensis(environment: Environment) -> list:
    name, *options = environment.makensis
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    program = shutil.which(name) or shutil.which(name, path=usual)
    if not program:
        sys.exit("The installer is made with NSIS 3. Install that first.")
    return [program, *options]


def make_installer(makensis: list, bundle: Path) -> Path:
    import tomllib

    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    installer = bundle.with_name(f"{bundle.name}-{version}-setup.exe")
    values = {"VERSION": version, "BUNDLE": bundle, "ICON": ROOT / "build" / "bundle" / "icon.ico", "OUTPUT": installer}
    defines = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.run(
        [*makensis, "-V2", "-INPUTCHARSET", "UTF8", *defines, STEPS / "windows" / "installer.nsi"], check=True
    )
    return installer


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true", help="the GPU edition, which holds torch")
    parser.add_argument("--wine", action="store_true", help="for Windows, on Linux")
    options = parser.parse_args()
    require_support()
    environment = chosen_environment(options.wine, options.gpu)
    for_windows, edition = environment.platform == "win32", ["--gpu"] * options.gpu
    bundle = DIST / ("di-desktop" + "-windows" * for_windows + "-gpu" * options.gpu)
    if options.gpu and limits_paths() and not has_room_for_torch(bundle / "_internal"):
        sys.exit(f"Torch's paths are too long for Windows in {bundle}. Move the checkout to a place like C:\\di.")
    makensis = find_makensis(environment) if for_windows else []
    environment.install("bundle", for_gpu=options.gpu)
    if environment.run("python", STEPS / "freeze.py", bundle.name, *edition):
        return 1
    made = make_installer(makensis, bundle) if for_windows else bundle
    display = ["xvfb-run", "--auto-servernum"] if shutil.which("xvfb-run") else []
    return environment.run("python", STEPS / "try_out.py", made.name, *edition, prefix=[*own_network(), *display])


sys.exit(main())
