"""Provides the small pieces that every part of the window uses. Whatever text they are given stays text."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, Qt
from PySide6.QtGui import QImage, QPalette, QPolygonF
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from di_desktop.domain.errors import ProductError
from di_desktop.domain.geometry import Points
from di_desktop.domain.identity import PRODUCT_NAME
from di_desktop.ui.common.language import say, tr

Tone = Literal["plain", "muted", "warning", "danger", "good", "heading", "figure"]
Part = QWidget | QLayout | None
"""None is a stretch."""

_AGE = re.compile(r"\d+ y \d+ m\b|(?:\d+ 岁 )?\d+ 个月|\d (?:months?|years?|cm|kg)\b")
_JOINED = str.maketrans({" ": "\xa0", "个": "个\u2060"})


class Text(QLabel):
    def __init__(self, text: str = "", tone: Tone = "plain", wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setProperty("tone", tone)
        self.setText(text)

    def setText(self, text: str) -> None:
        """Shows the text with each figure tied to its unit, so that no line breaks within an age."""
        self._text = text
        super().setText(_AGE.sub(lambda found: found[0].translate(_JOINED), text) if self.wordWrap() else text)

    def text(self) -> str:
        return self._text

    def put(self, text: str, tone: Tone | None = None) -> None:
        """Sets the text, and hides the label while that is empty."""
        self.setText(text)
        self.setVisible(bool(text))
        if tone not in (None, self.property("tone")):
            self.setProperty("tone", tone)
            self.style().unpolish(self)
            self.style().polish(self)


class Dialog(QDialog):
    """This is the base of our dialogs. Show one with `present`."""

    def __init__(self, parent: QWidget, title: str, least_width: int = 0) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(least_width)


class OwnColours(QStyledItemDelegate):
    """Keeps a cell's colour while its row is selected, for a list in which the colour has a meaning."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> None:
        super().initStyleOption(option, index)
        option.palette.setBrush(QPalette.ColorRole.HighlightedText, option.palette.text())


def tip(text: str) -> str:
    """Escapes a text for a tooltip, which has no plain-text mode."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def button(text: str, pressed: Callable[[], object]) -> QPushButton:
    made = QPushButton(text.replace("&", "&&"))
    made.setAutoDefault(False)
    made.clicked.connect(lambda: pressed())
    return made


def link_button(text: str) -> QToolButton:
    made = QToolButton()
    made.setObjectName("link")
    made.setText(text)
    return made


def mask(fields: Iterable[QLineEdit], is_hidden: bool) -> None:
    for field in fields:
        field.setEchoMode(QLineEdit.EchoMode.Password if is_hidden else QLineEdit.EchoMode.Normal)


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def _filled(layout: QBoxLayout, parts: Sequence[Part], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part, stretch=isinstance(part, QAbstractItemView))
    return layout


def form(*fields: tuple[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout()
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setHorizontalSpacing(12)
    for name, field in fields:
        layout.addRow(name, field)
        if isinstance(field, Text):  # A form gives it room for more lines than it has.
            field.setAlignment(Qt.AlignmentFlag.AlignTop)
        if isinstance(field, QWidget):
            field.setAccessibleName(name)
    return layout


def scrolling(layout: QLayout) -> QScrollArea:
    content, area = QWidget(), QScrollArea()
    content.setLayout(layout)
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def table(*headings: str, stretched: int = 0) -> QTreeWidget:
    made = QTreeWidget()
    made.setHeaderLabels(headings)
    made.setRootIsDecorated(False)
    made.setUniformRowHeights(True)
    made.setAllColumnsShowFocus(True)
    made.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    header = made.header()
    header.setSectionsMovable(False)
    header.setStretchLastSection(False)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(stretched, QHeaderView.ResizeMode.Stretch)
    return made


def ok_and_cancel(dialog: QDialog) -> QDialogButtonBox:
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    box.accepted.connect(dialog.accept)
    box.rejected.connect(dialog.reject)
    return box


def present(dialog: QDialog) -> None:
    """Shows a dialog modally, without a nested event loop."""
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setModal(True)
    dialog.show()


def tell(parent: QWidget | None, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.NoIcon) -> QMessageBox:
    box = QMessageBox(icon, PRODUCT_NAME, "", QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    present(box)
    return box


def show_error(parent: QWidget | None, error: ProductError) -> QMessageBox:
    return tell(parent, say(error.message), QMessageBox.Icon.Warning)


def confirm(parent: QWidget, text: str, verb: str, go_on: Callable[[], object]) -> QMessageBox:
    """Asks before `go_on` is called. Enter and Escape both cancel."""
    box = QMessageBox(QMessageBox.Icon.Warning, PRODUCT_NAME, "", QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: go_on())
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    present(box)
    return box


def show_text(parent: QWidget, heading: str, text: str) -> None:
    """Shows a long text, which can be copied."""
    dialog = Dialog(parent, PRODUCT_NAME)
    box, close = QPlainTextEdit(text, readOnly=True), button(tr("Close"), dialog.accept)
    dialog.setLayout(column(Text(heading), box, row(None, close), margin=14, spacing=10))
    dialog.resize(720, 420)
    present(dialog)


def grey_image(greys: NDArray[np.uint8]) -> QImage:
    greys = np.ascontiguousarray(greys)
    height, width = greys.shape
    return QImage(greys.data, width, height, width, QImage.Format.Format_Grayscale8).copy()


def polygon(points: Points) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])
