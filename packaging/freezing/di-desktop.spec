# PyInstaller's recipe; freeze.py runs it, with the bundle's name and perhaps --gpu. The part for macOS is untried.

import sys
from importlib.metadata import version
from pathlib import Path

import contents
import licence_texts
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

work, folder_name = Path.cwd(), sys.argv[1]
needed = contents.dependencies(with_torch="--gpu" in sys.argv)
analysis = Analysis(
    ["entry.py"],
    pathex=[work / "site"],
    hiddenimports=[
        *collect_submodules("di_desktop", lambda name: not name.startswith("di_desktop.training")),
        *contents.HIDDEN_MODULES,
    ],
    datas=[
        *collect_data_files("di_desktop"),
        *collect_data_files("di_desktop.records", include_py_files=True, subdir="migrations"),  # Alembic reads files.
        *collect_data_files("highdicom"),
        *collect_data_files("imagecodecs", subdir="licenses"),
        *collect_data_files("onnxruntime", includes=["LICENSE", "ThirdPartyNotices.txt"]),
        *(entry for name in needed for entry in copy_metadata(name)),
    ],
    excludes=[*contents.UNWANTED_MODULES, *contents.strangers(needed)],
)
if sys.platform == "linux":
    analysis.exclude_system_libraries(contents.SYSTEM_LIBRARIES)
binaries, datas = contents.with_one_runtime(contents.wanted(analysis.binaries)), contents.wanted(analysis.datas)
modules = PYZ(analysis.pure)


def program(name, console):
    icon = str(work / "icon.ico") if sys.platform == "win32" else None
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


# On Windows a program has either a console or none, so the window gets one of its own.
programs = [program("di-desktop", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("Doctor Imitator", console=False))
folder = COLLECT(*programs, binaries, datas, licence_texts.missing_from(binaries), name=folder_name)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Doctor Imitator.app",
        icon=str(work / "icon.png"),
        bundle_identifier="org.doctorimitator.desktop",
        version=version("di-desktop"),
        info_plist={"NSHighResolutionCapable": True},
    )
