"""Offers the saved phrases for a text box, and saves more."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QMenu, QPlainTextEdit, QToolButton

from di_desktop.domain.errors import ProductError
from di_desktop.settings.preferences import load_settings
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.widgets import show_error, tell
from di_desktop.ui.state.preferences import Preferences

_LONGEST_TITLE = 70


class PhraseButton(QToolButton):
    def __init__(self, box: QPlainTextEdit, preferences: Preferences) -> None:
        super().__init__()
        self._box, self._preferences = box, preferences
        self.setObjectName("link")
        self.setText(tr("Phrases"))
        self.setStyleSheet("QToolButton { padding-right: 14px } ::menu-indicator { subcontrol-position: right center }")
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setMenu(QMenu(self))
        self._removals = QMenu(tr("Remove a phrase"), self)
        self.menu().aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        menu, phrases = self.menu(), self._preferences.settings.documents.phrases
        menu.clear()
        self._removals.clear()
        for phrase in phrases:
            menu.addAction(_title(phrase), partial(self._insert, phrase))
            self._removals.addAction(_title(phrase), partial(self._store, phrase, False))
        menu.addSeparator()
        selected = self._box.textCursor().selection().toPlainText().strip()
        title = tr("Save the selected text as a phrase") if selected else tr("Select some text to save it as a phrase")
        menu.addAction(title, partial(self._store, selected, True)).setEnabled(bool(selected))
        if phrases:
            menu.addMenu(self._removals)

    def _insert(self, phrase: str) -> None:
        cursor = self._box.textCursor()
        if self._box.isReadOnly():
            return
        cursor.clearSelection()
        last = self._box.document().characterAt(cursor.position() - 1)
        cursor.insertText(f" {phrase}" if "!" <= last <= "~" else phrase)
        self._box.setTextCursor(cursor)
        self._box.setFocus()

    def _store(self, phrase: str, is_kept: bool) -> None:
        """Starts from the saved phrases, to which another window may have added."""
        settings = self._preferences.settings
        try:
            others = [each for each in load_settings().documents.phrases if each != phrase]
            phrases = (*others, phrase) if is_kept else tuple(others)
            self._preferences.adopt(replace(settings, documents=replace(settings.documents, phrases=phrases)))
        except ProductError as error:
            show_error(self, error)
        except OSError as error:
            tell(self, tr("The settings could not be saved ({cause}).", cause=error.strerror))


def _title(phrase: str) -> str:
    line = " ".join(phrase.split())
    return (line if len(line) <= _LONGEST_TITLE else f"{line[:_LONGEST_TITLE]}…").replace("&", "&&")
