"""Holds the settings that the window works with."""

from PySide6.QtCore import QObject, Signal

from di_desktop.settings.preferences import Settings, save_changes


class Preferences(QObject):
    changed = Signal()
    language_changed = Signal()

    def __init__(self, settings: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self.settings = settings

    def adopt(self, edited: Settings) -> None:
        """Saves what differs from the present settings, and goes on with the saved ones.

        It raises OSError or ProductError if they cannot be saved.
        """
        before, self.settings = self.settings, save_changes(self.settings, edited)
        self.changed.emit()
        if self.settings.window_language != before.window_language:
            self.language_changed.emit()
