"""Holds the settings that the window works with."""

from PySide6.QtCore import QObject, Signal

from di_desktop.settings.preferences import Settings, save_changes
from di_desktop.workflow.site.rules import Rules, under


class Preferences(QObject):
    changed = Signal()
    language_changed = Signal()

    def __init__(self, settings: Settings, parent: QObject, rules: Rules | None = None) -> None:
        super().__init__(parent)
        self.settings, self.rules = under(rules, settings), rules
        """Only a shared archive has rules. Its standard replaces this computer's."""

    @property
    def requires_review(self) -> bool:
        return self.rules is not None and self.rules.requires_review

    @property
    def has_pacs(self) -> bool:
        """Tells whether a signed report can be sent, by this window or by the department."""
        return self.settings.pacs.server is not None or (self.rules is not None and self.rules.has_pacs)

    def follow(self, rules: Rules | None) -> None:
        if rules != self.rules:
            self.settings, self.rules = under(rules, self.settings), rules
            self.changed.emit()

    def adopt(self, edited: Settings) -> None:
        """Saves what differs from the present settings, and goes on with the saved ones.

        It raises OSError or ProductError if they cannot be saved.
        """
        before, self.settings = self.settings, under(self.rules, save_changes(self.settings, under(self.rules, edited)))
        self.changed.emit()
        if self.settings.window_language != before.window_language:
            self.language_changed.emit()
