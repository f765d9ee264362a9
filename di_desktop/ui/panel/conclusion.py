"""This page takes the final age and the reader's own text, and shows the result in full."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QButtonGroup, QPlainTextEdit, QRadioButton, QWidget

from di_desktop.domain.reading import FinalChoice, Reading
from di_desktop.domain.standards import GREULICH_PYLE, Origin
from di_desktop.reports.report import Report
from di_desktop.reports.wording import STANDARD_NAMES
from di_desktop.ui.common.fields import Choice, number_field, typed_months
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, column, row, scrolling, tip
from di_desktop.ui.panel.page import FieldList, Page
from di_desktop.ui.state.editor import Editor


class ConclusionPage(Page):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.automatic, self.own = QRadioButton(tr("As read")), QRadioButton(tr("My own:"))
        self.automatic.setToolTip(tip(tr("The networks’ age in this standard, with the stages that you confirm.")))
        origins = QButtonGroup(self)
        for radio in (self.automatic, self.own):
            origins.addButton(radio)
        origins.buttonClicked.connect(self._choose)
        self.years, self.months = number_field(tr("years")), number_field(tr("months"))
        self.standard = Choice({each: say(name) for each, name in STANDARD_NAMES.items()}, GREULICH_PYLE)
        self.standard.setAccessibleName(tr("Standard"))
        for field in (self.years, self.months):
            field.setFixedWidth(62)
            field.textEdited.connect(self._choose_own)
        self.standard.activated.connect(self._choose)
        self._final = QWidget()
        own_age = row(self.own, self.years, Text(tr("y")), self.months, Text(tr("m")), spacing=6)
        heading = row(Text(tr("Final age"), "heading", wrap=False), self.standard, None, spacing=12)
        self._final.setLayout(column(heading, row(self.automatic, own_age, None, spacing=20)))
        parts: list[QWidget] = [self._final]
        self.texts: dict[str, QPlainTextEdit] = {}
        for name, title, lines in (
            ("indication", tr("Indication"), 2),
            ("findings", tr("Findings"), 4),
            ("impression", tr("Impression"), 3),
        ):
            box = self.texts[name] = QPlainTextEdit(tabChangesFocus=True)
            box.setAccessibleName(title)
            box.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 18)
            box.textChanged.connect(partial(self._write, name))
            parts += [Text(title, "heading"), box]
        self._results, self._notes = FieldList(), Text(tone="muted")
        parts += [Text(tr("The result in full"), "heading"), self._results, self._notes]
        self.setLayout(column(scrolling(column(*parts, None, margin=12))))
        self.setFocusProxy(self.texts["findings"])
        editor.opened.connect(self._clear)

    def show_report(self, report: Report, reading: Reading) -> None:
        choice = reading.final
        (self.own if choice.origin is Origin.READER else self.automatic).setChecked(True)
        self.standard.put(choice.standard)
        if choice.origin is Origin.READER and choice.months != typed_months(self.years, self.months):
            years, months = (None, None) if choice.months is None else divmod(choice.months, 12)
            self.years.put(years)
            self.months.put(months)
        self._final.setEnabled(self.editor.is_editable)
        for name, box in self.texts.items():
            box.setReadOnly(not self.editor.is_editable)
            if box.toPlainText() != getattr(reading, name):
                with QSignalBlocker(box):
                    box.setPlainText(getattr(reading, name))
        self._results.put(report.results)
        self._notes.put("\n".join(map(say, (*report.changes, *report.signing, *report.notes))))

    def start(self) -> None:
        super().start()
        self.texts["findings"].moveCursor(QTextCursor.MoveOperation.End)

    def _choose_own(self) -> None:
        self.own.setChecked(True)
        self._choose()

    def _choose(self) -> None:
        if self.own.isChecked():
            months = typed_months(self.years, self.months)
            self.editor.edit("own age", final=FinalChoice(Origin.READER, self.standard.value, months))
        else:
            self.editor.edit(final=FinalChoice(Origin.NETWORKS, self.standard.value))

    def _write(self, name: str) -> None:
        self.editor.edit(name, **{name: self.texts[name].toPlainText()})

    def _clear(self) -> None:
        """Empties the fields and their own undo, so that nothing typed for one child is offered for the next."""
        self.years.put(None)
        self.months.put(None)
        for box in self.texts.values():
            with QSignalBlocker(box):
                box.setPlainText("")
