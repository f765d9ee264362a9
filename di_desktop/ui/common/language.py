"""Puts messages into the window's language."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QTranslator

from di_desktop.domain.messages import Message, msg
from di_desktop.settings.translation import Language, translate

_language: Language = "en"


def set_language(language: Language) -> None:
    """Sets the language of the widgets made from now on, Qt's own buttons and dialogs among them."""
    global _language
    _language = language
    application = QCoreApplication.instance()
    assert application is not None
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    if translator.load(f"qtbase_{language}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        application.installTranslator(translator)


def say(message: Message | None) -> str:
    return "" if message is None else translate(message, _language)


def tr(template: str, /, **values: object) -> str:
    return say(msg(template, **values))
