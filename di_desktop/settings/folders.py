"""Names the folders that hold the product's own files and the user's."""

import os
from importlib import import_module
from pathlib import Path

from platformdirs import PlatformDirs

HOME_VARIABLE = "DI_DESKTOP_HOME"
_PLATFORM = PlatformDirs("di-desktop", appauthor=False)

RESOURCES = Path(import_module("di_desktop.resources").__path__[0])
MODELS = Path(import_module("di_desktop.models").__path__[0])
SAMPLE = RESOURCES / "sample.dcm"


def _folder(name: str, usual: Path) -> Path:
    home = os.environ.get(HOME_VARIABLE)
    return Path(home) / name if home else usual


def settings_folder() -> Path:
    return _folder("settings", _PLATFORM.user_config_path)


def archive_folder() -> Path:
    return _folder("archive", _PLATFORM.user_data_path / "archive")


def log_folder() -> Path:
    return _folder("logs", _PLATFORM.user_log_path)
