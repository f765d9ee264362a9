"""Holds the parts of the report's page that concern its impression and the family."""

from dataclasses import replace
from typing import Any

from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCheckBox, QWidget

from di_desktop.domain.reading import Reading
from di_desktop.reports.family import leaves_out_adult_height
from di_desktop.reports.impression import still_holding
from di_desktop.reports.report import Report
from di_desktop.reports.wording import duration_text
from di_desktop.ui.common.fields import Choice, GrowingBox
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, column, link_button, row, tip
from di_desktop.ui.state.editor import Editor

NEXT_CHECKS_MONTHS = (3, 4, 6, 9, 12, 18, 24)


class ImpressionBox(GrowingBox):
    """Passes Undo and Redo on to the editor, which takes back a draft together with the record of its figures."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(5)
        self._editor = editor

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Undo) and not self.document().isUndoAvailable():
            self._editor.undo()
        elif event.matches(QKeySequence.StandardKey.Redo) and not self.document().isRedoAvailable():
            self._editor.redo()
        else:
            super().keyPressEvent(event)


class StaleNotice(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self.holds = editor, link_button(tr("It still holds"))
        self.holds.clicked.connect(self._confirm)
        layout = row(Text(tr("Out of date: the figures have changed."), "warning"), self.holds)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def _confirm(self) -> None:
        if report := self._editor.report:
            self._editor.apply(lambda reading: still_holding(reading, report))


class FamilyChoices(QWidget):
    """Takes what the reader decides for the family's page, which signing freezes."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        spans = {months: tr("In about {time}", time=duration_text(months)) for months in NEXT_CHECKS_MONTHS}
        self.next_check: Choice[int | None] = Choice({None: tr("Not stated")} | spans, None)
        self.next_check.setAccessibleName(tr("Next check"))
        self.next_check.activated.connect(lambda: self._edit(next_check_months=self.next_check.value))
        self.adult_height = QCheckBox()
        why = tr("It is left out under treatment and with an abnormal bone age, where it can mislead.")
        self.adult_height.setToolTip(tip(why))
        self.adult_height.clicked.connect(lambda is_ticked: self._edit(adds_adult_height=is_ticked))
        heading = Text(tr("Next check"), "heading", wrap=False)
        self.setLayout(column(row(heading, self.next_check, None, spacing=12), self.adult_height))

    def put(self, report: Report) -> None:
        self.setEnabled(self._editor.is_editable)
        self.next_check.put(report.next_check_months if report.next_check_months in NEXT_CHECKS_MONTHS else None)
        self.adult_height.setVisible(leaves_out_adult_height(report))
        self.adult_height.setChecked(report.adds_adult_height)
        heights = say(report.growth.adult_range) if report.growth else ""
        self.adult_height.setText(tr("Tell the family the adult height ({range})", range=heights))

    def _edit(self, **fields: Any) -> None:
        def edited(reading: Reading) -> Reading:
            return replace(reading, conclusion=replace(reading.conclusion, **fields))

        self._editor.apply(edited)
