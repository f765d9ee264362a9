"""Provides entry fields in which empty means unknown. None of them offers a value that nobody typed."""

import unicodedata
from collections.abc import Callable, Mapping
from datetime import date
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QScrollArea

from di_desktop.imaging.spellings import parse_date
from di_desktop.ui.common.language import tr

Value = TypeVar("Value")

_MOST_LINES = 14


class ValueField(QLineEdit, Generic[Value]):
    def __init__(self, parse: Callable[[str], Value | None], spell: Callable[[Value], str], hint: str = "") -> None:
        super().__init__(placeholderText=hint, maxLength=32)
        self._parse, self._spell = parse, spell
        self.editingFinished.connect(self._mark)

    @property
    def value(self) -> Value | None:
        return self._parse(self.text())

    @property
    def is_unreadable(self) -> bool:
        return self.value is None and bool(self.text().strip())

    def put(self, value: Value | None) -> None:
        self.setText("" if value is None else self._spell(value))
        self._mark()

    def _mark(self) -> None:
        if self.is_unreadable != bool(self.property("unreadable")):
            self.setProperty("unreadable", self.is_unreadable)
            self.style().unpolish(self)
            self.style().polish(self)


def date_field() -> ValueField[date]:
    return ValueField(parse_date, date.isoformat, tr("YYYY-MM-DD"))


def number_field(name: str) -> ValueField[float]:
    made = ValueField(_parse_number, lambda number: f"{round(number, 1):g}")
    made.setAccessibleName(name)
    return made


def typed_months(years_field: ValueField[float], months_field: ValueField[float]) -> float | None:
    """Returns the age that was typed. The years must be whole, since "10.6" could mean 10 y 6 m or 10 y 7 m."""
    years, months = years_field.value, months_field.value
    if years_field.is_unreadable or months_field.is_unreadable or (years, months) == (None, None):
        return None
    if years is not None and (not years.is_integer() or (years > 0 and (months or 0) >= 12)):
        return None
    return 12 * (years or 0) + (months or 0)


def _parse_number(text: str) -> float | None:
    """Reads a number with a decimal point or comma, also in the full-width digits of a Chinese keyboard."""
    text = unicodedata.normalize("NFKC", text).strip().replace(",", ".").replace("。", ".")
    return float(text) if text.replace(".", "", 1).isdecimal() else None


class GrowingBox(QPlainTextEdit):
    """Grows with its text, so that no line of a report is out of sight when it is signed."""

    def __init__(self, least_lines: int) -> None:
        super().__init__(tabChangesFocus=True)
        self._least_lines = least_lines
        self.document().contentsChanged.connect(self._fit)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()
        if self.hasFocus():
            for area in self.window().findChildren(QScrollArea):
                area.ensureWidgetVisible(self, 0, 0)  # An area that does not hold the box ignores this.

    def _fit(self) -> None:
        document, line = self.document(), self.fontMetrics().lineSpacing()
        blocks = map(document.findBlockByNumber, range(min(document.blockCount(), _MOST_LINES)))
        needed = round(sum(self.blockBoundingRect(block).height() for block in blocks))
        self.setFixedHeight(min(max(needed, self._least_lines * line), _MOST_LINES * line) + 18)


class Choice(QComboBox, Generic[Value]):
    """Keeps its values in Python, because Qt would turn an enum into a string."""

    def __init__(self, names: Mapping[Value, str], value: Value) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._values = list(names)
        self.addItems(list(names.values()))
        self.put(value)

    @property
    def value(self) -> Value:
        return self._values[self.currentIndex()]

    def put(self, value: Value) -> None:
        self.setCurrentIndex(self._values.index(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past it must not change a sex or a standard.
