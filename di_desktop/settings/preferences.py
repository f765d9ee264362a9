"""The site's settings. The file holds only departures from the defaults."""

from pathlib import Path
from typing import Literal

import msgspec

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.settings.files import write_atomically
from di_desktop.settings.folders import settings_folder
from di_desktop.settings.pacs import PacsSettings
from di_desktop.settings.translation import Language


class Settings(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    window_language: Language = "en"
    report_language: Language = "en"
    paper: Literal["A4", "Letter"] = "A4"
    department: str = ""
    logo: str = ""
    """The path of a PNG or JPEG file."""
    undeclared_encoding: str = ""
    """Such as `GBK`, for DICOM text that has no declared character set or does not fit the declared one."""
    device: str = "auto"
    pacs: PacsSettings = PacsSettings()


def settings_path() -> Path:
    return settings_folder() / "settings.json"


def load_settings() -> Settings:
    path = settings_path()
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Settings)
    except FileNotFoundError:
        return Settings()
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise ProductError(
            msg("The settings in {path} cannot be read ({cause}). Mend or delete that file.", path=path, cause=error)
        ) from error


def save_settings(settings: Settings) -> None:
    write_atomically(settings_path(), msgspec.json.format(msgspec.json.encode(settings)))
