"""Shows the worklist with its search, filters and order."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QToolButton, QWidget

from di_desktop.clinical.verdict import Category
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Sex
from di_desktop.records.record import State
from di_desktop.records.worklist import Order, Selection
from di_desktop.reports.wording import SEX_NAMES
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.fields import Choice, date_field
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, column, link_button, mask, row
from di_desktop.ui.common.wording import STATE_NAMES
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.notifications import Notifications
from di_desktop.ui.state.opening import Opening
from di_desktop.ui.state.scoring import Scoring
from di_desktop.ui.state.worklist import TO_REVIEW, Worklist
from di_desktop.ui.worklist.view import RecordList

WIDTH = 310


class WorklistPane(QWidget):
    def __init__(
        self,
        worklist: Worklist,
        editor: Editor,
        opening: Opening,
        scoring: Scoring,
        notifications: Notifications,
        actions: Actions,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setMinimumWidth(WIDTH)
        self._worklist, self._editor, self._opening = worklist, editor, opening
        self._notifications, self._actions, now = notifications, actions, worklist.selection
        self.records, self.count = RecordList(worklist, editor, opening, scoring), Text(tone="muted", wrap=False)
        self.search = QLineEdit(now.text, placeholderText=tr("Name, ID, accession or date"), clearButtonEnabled=True)
        self.search.setAccessibleName(self.search.placeholderText())
        states = {frozenset(State): tr("All states"), frozenset(State) - {State.SIGNED, State.WITHDRAWN}: tr("To do")}
        states |= {frozenset({each}): say(name) for each, name in STATE_NAMES.items()}
        if editor.user is None:
            del states[TO_REVIEW]
        self.states, self.to_review = Choice(states, now.states), link_button("")
        self.to_review.clicked.connect(self._list_reviews)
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
        self.setLayout(column(head, self.records, row(self.count, None, self.to_review), spacing=0))
        self._filters.setVisible(self.more.isChecked())

        for choice in (self.states, self.order, self.sex, self.verdict):
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            choice.currentIndexChanged.connect(self._select)
        for typed in (self.search, self.since, self.until):
            typed.textChanged.connect(self._select)
        self.descending.toggled.connect(self._select)
        self.more.toggled.connect(self._select)
        self.search.textEdited.connect(
            opening.ignore_arrivals
        )  # The rest of a name must not become commands on a new image.
        self.search.returnPressed.connect(self._go_to_list)
        self.records.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.records.addActions([actions["export_records"], actions["delete"]])
        self.records.selectionModel().selectionChanged.connect(self._refresh)
        worklist.refreshed.connect(self._refresh)
        editor.changed.connect(self._mask)
        actions.bind("next_record", lambda: self._step(1))
        actions.bind("previous_record", lambda: self._step(-1))
        actions.bind("find", self._find)
        actions.bind_switch("worklist", self.setVisible, True)
        self._refresh()
        self._mask()

    @property
    def chosen(self) -> list[int]:
        """Returns the records that are seen to be selected, or else the open one."""
        on_screen = self._editor.record_id
        return (self.records.selected_ids if self.isVisible() else []) or ([on_screen] if on_screen else [])

    def _select(self) -> None:
        """Searches as the fields say. A filter that is folded away does not apply."""
        self._filters.setVisible(self.more.isChecked())
        selection = Selection(
            self.search.text(), self.states.value, order=self.order.value, is_descending=self.descending.isChecked()
        )
        if self.more.isChecked():
            selection = replace(selection, sex=self.sex.value, verdict=self.verdict.value)
            selection = replace(selection, since=self.since.value, until=self.until.value)
        self._worklist.select(selection)

    def _refresh(self) -> None:
        count, selected = len(self._worklist.ids), len(self.records.selected_ids)
        text = tr("Studies: {count}", count=count)
        self.count.setText(tr("Selected: {part} of {count}", part=selected, count=count) if selected > 1 else text)
        self.to_review.setText(tr("Awaiting review: {count}", count=self._worklist.to_review))
        self.to_review.setVisible(self._worklist.to_review > 0)
        self._actions.refresh()

    def _list_reviews(self) -> None:
        self.search.clear()
        self.more.setChecked(False)
        self.states.put(TO_REVIEW)

    def _mask(self) -> None:
        mask([self.search], self._editor.is_identity_hidden)

    def _step(self, step: int) -> None:
        if record_id := self._worklist.neighbour(self._opening.wanted, step):
            self._opening.open(record_id)
        else:
            self._notifications.announced.emit(msg("There is no further study in the list."))

    def _find(self) -> None:
        self._actions["worklist"].setChecked(True)
        self.search.setFocus()
        self.search.selectAll()

    def _go_to_list(self) -> None:
        self.records.setFocus()
        if self._worklist.ids and not self.records.selected_ids:
            self.records.selectRow(0)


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
