"""Says which computers and Pythons the libraries have builds for. An old Python must be able to run this."""

import platform
import sys
import sysconfig

PYTHONS = ("3.11", "3.12", "3.13")
OLDEST_MACOS = 14
OLDEST_GLIBC = {"linux-x86_64": "2.28", "linux-aarch64": "2.31"}


def _numbers(version):
    return tuple(int(part) for part in version.split(".")[:2])


def obstacle(python, build, macos, libc):
    """Returns why the installation would fail, or None. `build` is Python's name for its system and processor."""
    if python not in PYTHONS:
        return (
            f"Doctor Imitator needs Python {PYTHONS[0]} to {PYTHONS[-1]}, and this is {python}. Install one of those."
        )
    if build.startswith("win") and build != "win-amd64":
        return "On Windows, Doctor Imitator needs the 64-bit Python for Intel and AMD processors. Install that one."
    if build.startswith("macosx") and not build.endswith("arm64"):
        return "On a Mac, Doctor Imitator needs Apple silicon, and a Python that was built for it."
    if build.startswith("macosx") and _numbers(macos) < (OLDEST_MACOS,):
        return f"Doctor Imitator needs macOS {OLDEST_MACOS} or later, and this is {macos}."
    if build.startswith("linux") and build not in OLDEST_GLIBC:
        return "On Linux, Doctor Imitator needs a 64-bit Intel, AMD or Arm processor."
    if build.startswith("linux") and not (libc and _numbers(libc) >= _numbers(OLDEST_GLIBC[build])):
        return f"On Linux, Doctor Imitator needs glibc {OLDEST_GLIBC[build]} or later."
    return None


def require_support():
    # One Python may be built for both of the Mac's processors, so the one that it runs on counts.
    build = f"macosx-{platform.machine()}" if sys.platform == "darwin" else sysconfig.get_platform()
    python = ".".join(platform.python_version_tuple()[:2])
    found = obstacle(python, build, platform.mac_ver()[0], platform.libc_ver()[1])
    if found:
        sys.exit(found)
