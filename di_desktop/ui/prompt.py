"""The bar above the image, which asks for what is missing without blocking the window."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.domain.patient import Sex
from di_desktop.reports.wording import SEX_NAMES
from di_desktop.ui.actions import Actions
from di_desktop.ui.desk import Desk
from di_desktop.ui.language import say, tr
from di_desktop.ui.viewer.placing import Placing
from di_desktop.ui.widgets import Text, button, row
from di_desktop.workflow.assess import Status, choose_hand, standing


class Question(NamedTuple):
    text: str
    answers: dict[str, Callable[[], object]]


class Prompt(QWidget):
    def __init__(
        self, desk: Desk, placing: Placing, actions: Actions, ask_for_own_age: Callable[[], None], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setObjectName("prompt")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._desk, self._editor, self._placing = desk, desk.editor, placing
        self._actions, self._ask_for_own_age = actions, ask_for_own_age
        self._error: ProductError | None = None
        self.text, self._row = Text(), row()
        self.answers: dict[str, QPushButton] = {}
        self._question: Question | None = None
        layout = row(self.text, self._row, spacing=12)
        layout.setContentsMargins(14, 7, 8, 7)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        for signal in (self._editor.changed, desk.scoring.changed, placing.changed):
            signal.connect(self._refresh)
        self._editor.opened.connect(self._dismiss)
        desk.opening.failed.connect(self.show_error)
        self._refresh()

    def show_error(self, error: ProductError) -> None:
        """It stays until the reader dismisses it or opens another image."""
        self._error = error
        self._refresh()

    def _dismiss(self) -> None:
        self._error = None
        self._refresh()

    def _refresh(self) -> None:
        question = self._question = self._failure() or self._placing_step() or self._missing_input()
        names = list(question.answers) if question else []
        if names != list(self.answers):
            if self.isAncestorOf(self.window().focusWidget()) and (parent := self.parentWidget()):
                parent.setFocus()
            for old in self.answers.values():
                old.hide()
                old.deleteLater()
            self.answers = {name: button(name, partial(self._answer, name)) for name in names}
            for new in self.answers.values():
                self._row.addWidget(new)
        self.text.setText(question.text if question else "")
        self.setVisible(question is not None)

    def _answer(self, name: str) -> None:
        if self._question:
            self._question.answers[name]()

    def _failure(self) -> Question | None:
        if self._error:
            return Question(say(self._error.message), {tr("Dismiss"): self._dismiss})
        if error := self._desk.scoring.error:
            return Question(say(error.message), {tr("Try again"): self._desk.scoring.retry})
        return None

    def _placing_step(self) -> Question | None:
        placing = self._placing
        if placing.wanted:
            return Question(say(placing.wanted), {tr("Cancel"): placing.cancel})
        if placing.is_active:
            return Question(
                tr("Drag each ROI onto its joint, then score them."),
                {tr("Score the ROIs"): placing.finish, tr("Start again"): placing.start, tr("Cancel"): placing.cancel},
            )
        return None

    def _missing_input(self) -> Question | None:
        reading, report = self._editor.reading, self._editor.report
        if reading is None or report is None or not self._editor.is_editable:
            return None
        state = standing(reading)
        if state.status is Status.REFUSED and report.final is None:
            place, own_age = tr("Place the ROIs by hand"), tr("Enter an age")
            return Question(say(state.reason), {place: self._placing.start, own_age: self._ask_for_own_age})
        if reading.sex is None:
            answers: dict[str, Callable[[], object]] = {say(SEX_NAMES[sex]): partial(self._set_sex, sex) for sex in Sex}
            answers[tr("Sex and dates…")] = self._actions["patient"].trigger
            return Question(tr("The file does not give the patient’s sex. The bone age depends on it."), answers)
        if reading.location and reading.placement is None:
            return Question(tr("Which is the flat left hand?"), self._hands(len(reading.location.hands)))
        if reading.location and len(reading.location.hands) > 1:
            text = tr("There is more than one hand on this image. The one with the ROIs is being read.")
            return Question(text, {tr("Read the other hand"): self._actions["other_hand"].trigger})
        return None

    def _hands(self, count: int) -> dict[str, Callable[[], object]]:
        return {
            tr("Hand {number}", number=index + 1): partial(self._editor.apply, partial(choose_hand, index=index))
            for index in range(count)
        }

    def _set_sex(self, sex: Sex) -> None:
        if reading := self._editor.reading:
            self._editor.edit(patient=replace(reading.patient, sex=sex))
