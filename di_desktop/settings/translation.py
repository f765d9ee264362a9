"""Translates messages into the reader's language, by the gettext catalogues in `resources/translations`."""

from functools import cache
from typing import Literal

from di_desktop.domain.messages import Message
from di_desktop.settings.folders import RESOURCES

Language = Literal["en", "zh_CN"]
LANGUAGE_NAMES: dict[Language, str] = {"en": "English", "zh_CN": "简体中文"}


@cache
def catalogue(language: Language) -> dict[str, str]:
    entries: dict[str, str] = {}
    for path in sorted((RESOURCES / "translations" / language).glob("*.po")):
        from babel.messages.pofile import read_po  # English starts without it.

        with path.open("rb") as file:
            entries |= {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string}
    return entries


def translate(message: Message, language: Language) -> str:
    entries = catalogue(language)
    return message.render(lambda template: entries.get(template, template))
