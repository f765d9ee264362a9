"""The worklist with its search, filters and order."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QToolButton, QWidget

from di_desktop.clinical.verdict import Category
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Sex
from di_desktop.records.record import State
from di_desktop.records.worklist import Order, Selection
from di_desktop.reports.wording import SEX_NAMES
from di_desktop.ui.actions import Actions
from di_desktop.ui.desk import Desk
from di_desktop.ui.fields import Choice, date_field
from di_desktop.ui.language import say, tr
from di_desktop.ui.widgets import Text, column, mask, row
from di_desktop.ui.worklist.view import StudyList
from di_desktop.ui.worklist.wording import STATE_NAMES

WIDTH = 310


class WorklistPane(QWidget):
    def __init__(self, desk: Desk, actions: Actions, parent: QWidget) -> None:
        super().__init__(parent)
        self.setMinimumWidth(WIDTH)
        self._desk, self._actions, now = desk, actions, desk.worklist.selection
        self.studies, self.count = StudyList(desk), Text(tone="muted")
        self.search = QLineEdit(now.text, placeholderText=tr("Name, ID, accession or date"), clearButtonEnabled=True)
        self.search.setAccessibleName(self.search.placeholderText())
        states = {frozenset(State): tr("All states"), frozenset(State) - {State.SIGNED, State.WITHDRAWN}: tr("To do")}
        self.states = Choice(states | {frozenset({each}): say(name) for each, name in STATE_NAMES.items()}, now.states)
        self.order = Choice(_order_names(), now.order)
        self.descending = _switch("↓", tr("Reverse the order"), now.is_descending)
        self.sex = Choice({None: tr("Either sex")} | {sex: say(SEX_NAMES[sex]) for sex in Sex}, now.sex)
        verdicts = {None: tr("Any verdict"), Category.DELAYED: tr("Delayed"), Category.NORMAL: tr("Normal")}
        self.verdict = Choice(verdicts | {Category.ADVANCED: tr("Advanced")}, now.verdict)
        self.since, self.until = date_field(), date_field()
        for field, day, name in ((self.since, now.since, tr("From date")), (self.until, now.until, tr("To date"))):
            field.put(day)
            field.setPlaceholderText(name)
        self._filters = QWidget()
        self._filters.setLayout(column(row(self.sex, self.verdict, spacing=6), row(self.since, self.until, spacing=6)))
        self.more = _switch(
            tr("Filter"), tr("By sex, verdict and date"), any((now.sex, now.verdict, now.since, now.until))
        )
        order = row(self.states, self.order, self.descending, spacing=6)
        head = column(row(self.search, self.more, spacing=6), order, self._filters, margin=8)
        self.count.setContentsMargins(11, 5, 8, 5)
        self.setLayout(column(head, self.studies, self.count, spacing=0))
        self._filters.setVisible(self.more.isChecked())

        for choice in (self.states, self.order, self.sex, self.verdict):
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            choice.currentIndexChanged.connect(self._select)
        for typed in (self.search, self.since, self.until):
            typed.textChanged.connect(self._select)
        self.descending.toggled.connect(self._select)
        self.more.toggled.connect(self._select)
        self.search.textEdited.connect(desk.opening.pass_turn)  # or the rest of a name would be commands on a new image
        self.search.returnPressed.connect(self._go_to_list)
        self.studies.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.studies.addActions([actions["export_studies"], actions["delete"]])
        self.studies.selectionModel().selectionChanged.connect(self._refresh)
        desk.worklist.refreshed.connect(self._refresh)
        desk.editor.changed.connect(self._mask)
        actions.bind("next_study", lambda: self._step(1))
        actions.bind("previous_study", lambda: self._step(-1))
        actions.bind("find", self._find)
        actions.bind_switch("worklist", self.setVisible, True)
        self._refresh()
        self._mask()

    @property
    def chosen(self) -> list[int]:
        """The studies that are seen to be selected, or else the open one."""
        on_screen = self._desk.editor.study
        return (self.studies.selected_studies if self.isVisible() else []) or ([on_screen] if on_screen else [])

    def _select(self) -> None:
        """A filter that is folded away does not apply."""
        self._filters.setVisible(self.more.isChecked())
        selection = Selection(
            self.search.text(), self.states.value, order=self.order.value, is_descending=self.descending.isChecked()
        )
        if self.more.isChecked():
            selection = replace(selection, sex=self.sex.value, verdict=self.verdict.value)
            selection = replace(selection, since=self.since.value, until=self.until.value)
        self._desk.worklist.select(selection)

    def _refresh(self) -> None:
        count, selected = len(self._desk.worklist.ids), len(self.studies.selected_studies)
        text = tr("Studies: {count}", count=count)
        self.count.setText(tr("Selected: {part} of {count}", part=selected, count=count) if selected > 1 else text)
        self._actions.refresh()

    def _mask(self) -> None:
        mask([self.search], self._desk.editor.is_identity_hidden)

    def _step(self, step: int) -> None:
        if study := self._desk.worklist.neighbour(self._desk.opening.wanted, step):
            self._desk.opening.open(study)
        else:
            self._desk.news.announced.emit(msg("There is no further study in the list."))

    def _find(self) -> None:
        self._actions["worklist"].setChecked(True)
        self.search.setFocus()
        self.search.selectAll()

    def _go_to_list(self) -> None:
        self.studies.setFocus()
        if self._desk.worklist.ids and not self.studies.selected_studies:
            self.studies.selectRow(0)


def _order_names() -> dict[Order, str]:
    return {
        Order.ARRIVAL: tr("By arrival"),
        Order.NAME: tr("By name"),
        Order.PATIENT_ID: tr("By ID"),
        Order.DATE: tr("By date"),
        Order.SEX: tr("By sex"),
        Order.CALENDAR_AGE: tr("By age"),
        Order.BONE_AGE: tr("By bone age"),
        Order.VERDICT: tr("By verdict"),
        Order.STATE: tr("By state"),
    }


def _switch(text: str, meaning: str, is_on: bool) -> QToolButton:
    made = QToolButton()
    made.setText(text)
    made.setToolTip(meaning)
    made.setAccessibleName(meaning)
    made.setCheckable(True)
    made.setChecked(is_on)
    return made
