"""What goes into the bundle and what stays out. docs/notices.md rests on these choices."""

import re
import sys
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement

CODECS = ["_htj2k", "_imcd", "_jpeg2k", "_jpeg8", "_jpegls", "_shared", "_shared_cython"]
HIDDEN_MODULES = [
    *(f"imagecodecs.{name}" for name in CODECS),
    *("psycopg_binary.pq", "psycopg_binary._psycopg", "sqlalchemy.dialects.postgresql.psycopg"),
]
"""Their libraries import them by name, where PyInstaller does not see it."""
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
    r"|eglfs|egldevice|libqgtk3|libqlinuxfb|libqvnc|qpdf|plugins/generic|Qt6Network|^torch/(test/|bin/(?!torch_shm))"
    r"|opencv_videoio_ffmpeg|opengl32sw|qdirect2d|^onnxruntime/capi/(lib)?onnxruntime\.(so|dll|.*dylib)"  # never loaded
    r"|^babel/locale-data/(?!(root|en|zh)[._])|^PySide6/(Qt/)?translations/(?!qtbase_zh_CN)"  # other languages
    r"|(^|/)(ucrtbase|api-ms-win-[\w-]+)\.dll",  # part of Windows 10
    re.IGNORECASE,
)


def dependencies(with_torch: bool) -> set[str]:
    """Returns the distributions that the product needs without its own extras."""
    found, seen, waiting = set(), set(), [Requirement("di-desktop")]
    while waiting:
        if (wanted := waiting.pop()) not in seen and (with_torch or wanted.name != "torch"):
            seen.add(wanted)
            found.add((package := distribution(wanted.name)).name)
            for need in map(Requirement, package.requires or ()):
                if not need.marker or any(need.marker.evaluate({"extra": extra}) for extra in ("", *wanted.extras)):
                    waiting.append(need)
    return found


def strangers(needed: set[str]) -> list[str]:
    """Returns the modules that merely lie in the environment. Optional imports would draw them in unnoticed."""
    return [name for name, owners in packages_distributions().items() if name.isidentifier() and not needed & {*owners}]


def wanted(entries: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    kept = [entry for entry in entries if not _UNWANTED_FILES.search(Path(entry[0]).as_posix())]
    if others := {match[1] for name, *_ in kept if (match := re.search(r"Qt6([A-Z]\w+)\.(so|dll)", name))} - LGPL_QT:
        raise SystemExit(f"Some Qt modules are under the GPL alone. Look up {others}, and list or exclude each.")
    return kept


def with_one_runtime(binaries: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    """Takes Microsoft's C++ runtime from a Python that has it. Qt's copy may be older than the other libraries need."""
    python = Path(sys.base_prefix)
    if not (python / "msvcp140.dll").exists():
        return binaries
    own = {path.name.lower(): str(path) for name in ("msvcp140*", "vcruntime140*") for path in python.glob(name)}
    return [(name, own.get(Path(name).name.lower(), source), kind) for name, source, kind in binaries]
