"""Loads and saves the site's settings. The file holds only departures from the defaults."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.domain.standards import GREULICH_PYLE, Standard
from di_desktop.settings.database import parse_address
from di_desktop.settings.documents import DocumentSettings
from di_desktop.settings.files import write_atomically
from di_desktop.settings.folders import RESOURCES, settings_folder
from di_desktop.settings.pacs import PacsSettings
from di_desktop.settings.translation import Language


class Settings(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    window_language: Language = "en"
    report_language: Language = "en"
    paper: Literal["A4", "Letter"] = "A4"
    department: str = ""
    logo: str = ""
    """This is the path of a PNG or JPEG file."""
    undeclared_encoding: str = ""
    """This encoding, such as `GBK`, reads DICOM text that declares no character set or does not fit its own."""
    device: str = "auto"
    pacs: PacsSettings = PacsSettings()
    standard: Standard = GREULICH_PYLE
    """A new reading leads with its automatic age in this standard."""
    documents: DocumentSettings = DocumentSettings()
    database: str | None = None
    """This is the `postgresql://` URL of a shared archive. Without one, the archive is on this computer."""

    def __post_init__(self) -> None:
        if self.standard != GREULICH_PYLE and self.standard not in (known := known_standards()):
            raise ValueError(f"`standard` must be one of {', '.join(known)}, not {self.standard!r}")
        if self.database is not None:
            parse_address(self.database)


def known_standards() -> list[str]:
    """Returns the standards' keys. The registry lies in a higher layer, but each of its entries has an age table."""
    return [GREULICH_PYLE, *sorted(path.stem.removesuffix("_age") for path in RESOURCES.glob("tables/*_age.csv"))]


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


def save_changes(before: Settings, after: Settings) -> Settings:
    """Saves what differs between the two, keeps the rest as it is in the file, and returns the saved settings.

    It raises ProductError if the changes cannot work together with those that another window has saved.
    """
    settings = _merged(before, after, load_settings())
    save_settings(settings)
    return settings


def _merged(before: Any, after: Any, stored: Any) -> Any:
    if before == after:
        return stored
    if isinstance(after, msgspec.Struct) and type(before) is type(after) is type(stored):
        return type(after)(*map(_merged, *map(msgspec.structs.astuple, (before, after, stored))))
    return after


def save_settings(settings: Settings) -> None:
    write_atomically(settings_path(), msgspec.json.format(msgspec.json.encode(settings)))
