"""The bars above the image ask and warn without blocking the window or taking the focus."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from di_desktop.ui.common.widgets import Text, button, row

_LETTERS_BESIDE_TEXT = 24
"""Longer answers stand beneath the question, or they would squeeze it on a laptop."""


class Question(NamedTuple):
    text: str
    answers: dict[str, Callable[[], object]]


class Bar(QWidget):
    def __init__(self, name: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.text, self._row = Text(), row(None)
        self.answers: dict[str, QPushButton] = {}
        self._question: Question | None = None
        self._layout = row(self.text, self._row, spacing=6)
        self._layout.setContentsMargins(14, 7, 8, 7)
        self._layout.setStretch(0, 1)
        self.setLayout(self._layout)

    def question(self) -> Question | None:
        raise NotImplementedError

    def take_focus(self) -> bool:
        for answer in self.answers.values():
            answer.setFocus(Qt.FocusReason.TabFocusReason)
            return True
        return False

    def refresh(self) -> None:
        question = self._question = self.question()
        names = list(question.answers) if question else []
        if names != list(self.answers):
            self._offer(names)
        self.text.setText(question.text if question else "")
        self.setVisible(question is not None)

    def _offer(self, names: list[str]) -> None:
        if self.isAncestorOf(self.window().focusWidget()) and (parent := self.parentWidget()):
            parent.setFocus()
        for old in self.answers.values():
            old.hide()
            old.deleteLater()
        self.answers = {name: button(name, partial(self._answer, name)) for name in names}
        for new in self.answers.values():
            new.setAutoDefault(True)  # Enter then presses it.
            self._row.addWidget(new)
        is_long, direction = sum(map(len, names)) > _LETTERS_BESIDE_TEXT, self._layout.Direction
        self._layout.setDirection(direction.TopToBottom if is_long else direction.LeftToRight)

    def _answer(self, name: str) -> None:
        if self._question:
            self._question.answers[name]()
