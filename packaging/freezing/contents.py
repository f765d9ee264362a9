"""What goes into the bundle and what stays out. docs/notices.md rests on these choices."""

import re
import shutil
import subprocess
import sysconfig
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement

CODECS = ["_htj2k", "_imcd", "_jpeg2k", "_jpeg8", "_jpegls", "_shared", "_shared_cython"]
"""imagecodecs imports them by name, where PyInstaller does not see it."""
UNWANTED_MODULES = ["di_desktop.training", "readline", "tkinter", "PySide6.QtNetwork", "PySide6.QtTest"]
"""readline is under the GPL."""
SYSTEM_LIBRARIES = [
    *("libbz2.*", "libcrypto.*", "libexpat.*", "libffi.*", "liblzma.*", "libsqlite3.*", "libssl.*", "libuuid.*"),
    *(f"libxcb-{name}.*" for name in ("cursor", "icccm", "image", "keysyms", "render-util", "shape", "util")),
]
"""Python's, and those of Qt's that a desktop may lack. The rest must be the desktop's own, to suit its drivers."""
LGPL_QT = {"Core", "DBus", "Gui", "OpenGL", "OpenGLWidgets", "PrintSupport", "Svg", "Widgets"}
LGPL_QT |= {"WaylandClient", "WlShellIntegration", "XcbQpa"}
_UNWANTED_FILES = re.compile(
    r"virtualkeyboard|DarkGarden"  # under the GPL
    r"|^pydicom/data/(charset|test)_files|^hypothesis"
    r"|eglfs|egldevice|libqgtk3|libqlinuxfb|libqvnc|qpdf|plugins/generic|Qt6Network|^torch/(test/|bin/(?!torch_shm))",
    re.IGNORECASE,
)


def dependencies() -> set[str]:
    """Returns the distributions that the product needs without its extras."""
    found, waiting = set(), ["di-desktop"]
    while waiting:
        if (package := distribution(waiting.pop())).name not in found:
            found.add(package.name)
            needs = map(Requirement, package.requires or ())
            waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return found


def strangers() -> list[str]:
    """Returns the modules that merely lie in the environment. Optional imports would draw them in unnoticed."""
    needed = dependencies()
    return [name for name, owners in packages_distributions().items() if name.isidentifier() and not needed & {*owners}]


def wanted(entries: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    kept = [entry for entry in entries if not _UNWANTED_FILES.search(Path(entry[0]).as_posix())]
    if others := {match[1] for name, *_ in kept if (match := re.search(r"Qt6([A-Z]\w+)\.(so|dll)", name))} - LGPL_QT:
        raise SystemExit(f"Some Qt modules are under the GPL alone. Look up {others}, and list or exclude each.")
    return kept


def licences(binaries: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    """Returns the licences that no distribution's metadata holds: Python's, Qt's and Debian's system libraries'."""
    texts = {name: Path("/usr/share/common-licenses", name) for name in ("LGPL-3", "GPL-3", "Apache-2.0")}
    texts["python"] = Path(sysconfig.get_path("stdlib"), "LICENSE.txt")
    system = [f"*/{Path(source).name}" for _, source, _ in binaries if source.startswith(("/lib/", "/usr/lib/"))]
    if system and shutil.which("dpkg-query"):
        owners = subprocess.run(["dpkg-query", "--search", *system], capture_output=True, text=True).stdout
        texts |= {name: Path("/usr/share/doc", name, "copyright") for name in re.findall(r"^[^:, ]+", owners, re.M)}
    return [(f"licences/{name}.txt", str(path), "DATA") for name, path in texts.items() if path.is_file()]
