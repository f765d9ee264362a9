"""Defines what the settings dialog asks of a page."""

from PySide6.QtWidgets import QWidget

from di_desktop.domain.messages import Message
from di_desktop.settings.preferences import Settings


class SettingsPage(QWidget):
    title: Message

    def applied_to(self, settings: Settings) -> Settings:
        """Returns the settings with this page's fields. Raises ProductError for an entry that cannot be used."""
        raise NotImplementedError

    def leave(self) -> None:
        """Stops the page's work when the dialog closes."""
