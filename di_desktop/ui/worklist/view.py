"""Draws the records as cards of four lines, so that the list fits beside the image on a laptop."""

from itertools import groupby

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QRect, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from di_desktop.records.record import State
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.wording import card_of, is_usual
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.opening import Opening
from di_desktop.ui.state.scoring import Scoring
from di_desktop.ui.state.worklist import Index, Worklist

_STATE_COLOURS = {
    State.WAITING: theme.MUTED,
    State.NEEDS_INPUT: theme.WARNING,
    State.REFUSED: theme.DANGER,
    State.DRAFT: theme.ACCENT,
    State.SUBMITTED: theme.WARNING,
    State.SIGNED: theme.GOOD,
    State.WITHDRAWN: theme.DANGER,
}
_PADDING = 5
_Flag = QItemSelectionModel.SelectionFlag


class _Cards(QStyledItemDelegate):
    def __init__(self, worklist: Worklist, editor: Editor, scoring: Scoring, parent: QTableView) -> None:
        super().__init__(parent)
        self._worklist, self._editor, self._scoring = worklist, editor, scoring

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (entry := self._worklist.entry(index.row())) is None:
            return
        box, editor = option.rect, self._editor
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(theme.SELECTED))
        if entry.id == editor.record_id:
            painter.fillRect(QRect(box.left(), box.top(), 3, box.height()), QColor(theme.ACCENT))
        painter.fillRect(QRect(box.left(), box.bottom(), box.width(), 1), QColor(theme.RAISED))
        card, height = card_of(entry, editor.is_identity_hidden), option.fontMetrics.height()
        is_stuck = entry.state is State.WAITING and entry.id in self._scoring.passed_over
        state = (tr("Not scored"), theme.DANGER) if is_stuck else (card.state, _STATE_COLOURS[entry.state])
        holder = self._worklist.holder_of(entry.id)
        holder = option.fontMetrics.elidedText(holder, Qt.TextElideMode.ElideRight, box.width() // 2)
        rows = (
            (card.who, theme.TEXT, *((card.state, theme.DANGER) if entry.is_returned else state)),
            (card.facts, theme.MUTED, "", ""),
            (card.ages, theme.TEXT, card.difference, theme.TEXT),
            (card.verdict, theme.MUTED if is_usual(entry.verdict) else theme.WARNING, holder, theme.ACCENT),
        )
        painter.save()
        for number, (left, left_colour, right, right_colour) in enumerate(rows):
            strip = QRect(box.left() + 11, box.top() + _PADDING + number * height, box.width() - 19, height)
            room = strip.width() - (option.fontMetrics.horizontalAdvance(right) + 8 if right else 0)
            font = QFont(option.font)
            painter.setFont(font)
            painter.setPen(QColor(right_colour))
            painter.drawText(strip, Qt.AlignmentFlag.AlignRight, right)
            font.setBold(number == 0)
            painter.setFont(font)
            painter.setPen(QColor(left_colour))
            painter.drawText(strip, 0, painter.fontMetrics().elidedText(left, Qt.TextElideMode.ElideRight, room))
        painter.restore()


class RecordList(QTableView):
    """Lists the cards in a table of one column. Qt's list would ask the model about every row at each change."""

    entered = Signal()
    """The reader pressed Enter, to go on with the image."""

    def __init__(self, worklist: Worklist, editor: Editor, opening: Opening, scoring: Scoring) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(tr("Worklist"))
        self._list, self._editor, self._opening = worklist, editor, opening
        self._kept: tuple[list[int], int | None, int | None, int] = [], None, None, 0
        self._to_reveal: int | None = None
        self.setModel(self._list)
        self.setItemDelegate(_Cards(worklist, editor, scoring, self))
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(4 * self.fontMetrics().height() + 2 * _PADDING + 1)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self._list.modelAboutToBeReset.connect(self._note_place)
        self._list.modelReset.connect(self._keep_place)
        self._list.refreshed.connect(self._repaint)
        editor.changed.connect(self._repaint)
        editor.opened.connect(self._follow)
        self._follow()

    @property
    def selected_ids(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = sorted((span.top(), span.bottom()) for span in map(selection.at, range(selection.count())))
        return list(dict.fromkeys(record_id for top, bottom in spans for record_id in self._list.ids[top : bottom + 1]))

    def keyboardSearch(self, search: str) -> None:
        """Does nothing, because letters are commands here."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex().row()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open_current()
            self.entered.emit()
            return
        super().keyPressEvent(event)
        if self.currentIndex().row() != before:
            self._open_current()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and self.indexAt(event.position().toPoint()).isValid():
            self._open_current()

    def _open_current(self) -> None:
        """Opens the selected record. Several are selected to export or delete them, so none opens then."""
        if len(chosen := self.selected_ids) == 1:
            self._opening.open(chosen[0])

    def _repaint(self) -> None:
        self.viewport().update()

    def _follow(self) -> None:
        self._to_reveal = self._editor.record_id
        self.clearSelection()
        self._reveal()

    def _reveal(self) -> None:
        """Selects the open record once it is listed. One that was just imported is open before that."""
        if (row := self._list.row_of(self._to_reveal)) is not None:
            self._to_reveal = None
            self.selectionModel().setCurrentIndex(self._list.index(row), _Flag.ClearAndSelect)
            self.scrollTo(self._list.index(row))

    def _id_at(self, row: int) -> int | None:
        return self._list.ids[row] if 0 <= row < len(self._list.ids) else None

    def _note_place(self) -> None:
        top, current = self.rowAt(0), self._id_at(self.currentIndex().row())
        self._kept = self.selected_ids, current, self._id_at(top), self.rowViewportPosition(top)

    def _keep_place(self) -> None:
        """Restores the selection and the scrolling, so that an arrival moves no card under the mouse."""
        selected, current, top, offset = self._kept
        rows = sorted(row for record_id in selected if (row := self._list.row_of(record_id)) is not None)
        selection = QItemSelection()
        for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            span = list(run)
            selection.select(self._list.index(span[0][1]), self._list.index(span[-1][1]))
        if (row := self._list.row_of(current)) is not None:
            self.selectionModel().setCurrentIndex(self._list.index(row), _Flag.NoUpdate)
        self.selectionModel().select(selection, _Flag.ClearAndSelect)
        self.updateGeometries()
        pitch = self.verticalHeader().defaultSectionSize()
        if (row := self._list.row_of(top)) is not None:
            self.verticalScrollBar().setValue(row * pitch - offset)
        else:
            self.scrollToTop()
        self._reveal()
