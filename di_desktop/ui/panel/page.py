"""Provides what the panel's pages share."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from di_desktop.domain.reading import Reading
from di_desktop.reports.report import Field, Report
from di_desktop.ui.common.language import say
from di_desktop.ui.common.widgets import Text
from di_desktop.ui.state.editor import Editor


class Page(QWidget):
    """Shows a part of the report, and follows the editor only while it can be seen."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.editor = editor
        editor.changed.connect(self.refresh)
        editor.selected.connect(self.refresh)

    def show_report(self, report: Report, reading: Reading) -> None:
        raise NotImplementedError

    def start(self) -> None:
        """Puts the focus where the page's work starts, unless that field is locked."""
        if (first := self.focusProxy()) and first.isEnabled() and first.isVisible():
            first.setFocus()

    def refresh(self) -> None:
        if self.isVisible() and (report := self.editor.report) and self.editor.reading:
            self.show_report(report, self.editor.reading)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()


class FieldList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(12)
        self._grid.setVerticalSpacing(2)
        self._grid.setColumnStretch(1, 1)
        self._rows: list[tuple[Text, Text]] = []

    def put(self, fields: Iterable[Field]) -> None:
        texts = [(say(label), say(value)) for label, value in fields]
        while len(self._rows) < len(texts):
            cells = Text(tone="muted", wrap=False), Text()
            for place, cell in enumerate(cells):
                cell.setAlignment(Qt.AlignmentFlag.AlignTop)
                self._grid.addWidget(cell, len(self._rows), place)
            self._rows.append(cells)
        for number, cells in enumerate(self._rows):
            for cell, text in zip(cells, texts[number] if number < len(texts) else ("", ""), strict=True):
                cell.put(text)
