"""What the settings dialog asks of a page."""

from PySide6.QtWidgets import QWidget

from di_desktop.domain.messages import Message
from di_desktop.settings.preferences import Settings
from di_desktop.ui.desk import Desk


class SettingsPage(QWidget):
    title: Message

    def __init__(self, desk: Desk) -> None:
        super().__init__()

    def applied_to(self, settings: Settings) -> Settings:
        """With this page's fields. Raises ProductError for an entry that cannot be used."""
        raise NotImplementedError

    def leave(self) -> None:
        """The dialog is closing."""
