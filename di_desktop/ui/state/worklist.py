"""Holds the ids of the records that match the search, and reads their entries a page at a time as they are drawn."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt, QTimer, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.records.archive import Archive
from di_desktop.records.errors import ConnectionLostError
from di_desktop.records.record import State, WorklistRow
from di_desktop.records.worklist import Matches, Selection
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.wording import card_of, dotted
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.worker import Task, Worker
from di_desktop.workflow.studies.case import needing_check
from di_desktop.workflow.studies.claims import open_elsewhere
from di_desktop.workflow.studies.editing import matches, search, worklist_rows

Index = QModelIndex | QPersistentModelIndex
_PAGE = 20
_NEAR_PAGES = 2
_MOST_ENTRIES = 20 * _PAGE
_REFRESH_MILLISECONDS = 150
TO_REVIEW = frozenset({State.SUBMITTED})


class _Found(NamedTuple):
    matches: Matches
    open_elsewhere: dict[int, str]
    to_review: int


class Worklist(QAbstractListModel):
    refreshed = Signal()
    failed = Signal(ProductError)

    def __init__(self, editor: Editor, archive: Archive, parent: QObject) -> None:
        super().__init__(parent)
        self.selection = Selection()
        self.ids: list[int] = []
        self.open_elsewhere: dict[int, str] = {}
        """It says who has these records open in other windows."""
        self.to_review = 0
        self._editor, self._archive = editor, archive
        self._reader, self._checker = Worker(self), Worker(self)  # Checks are slow, and must not delay the cards.
        self._matches: Matches | None = None
        self._rows: dict[int, int] = {}
        self._gap = 0
        """The open record stood in this row before it stopped matching, as it may when it is signed."""
        self._entries: dict[int, WorklistRow | None] = {}
        self._fresh: set[int] = set()
        """These records' entries were read after the last search."""
        self._to_check: set[int] = set()
        self._searching: Task | None = None
        self._reading: dict[int, Task] = {}
        self._checking: dict[int, Task] = {}
        self._soon = QTimer(self, singleShot=True, interval=_REFRESH_MILLISECONDS)
        self._soon.timeout.connect(self._search_unless_busy)

    @property
    def is_busy(self) -> bool:
        return self.is_reading or self._searching is not None or self._soon.isActive()

    @property
    def is_reading(self) -> bool:
        """Tells whether entries that were asked for are still on their way."""
        return bool(self._reading)

    def select(self, selection: Selection) -> None:
        self.selection = selection
        self._search(is_new=True)

    def refresh(self) -> None:
        """Searches again shortly, so that many calls in a row cost one search."""
        if not self._soon.isActive():
            self._soon.start()

    def row_of(self, record_id: int | None) -> int | None:
        return None if record_id is None else self._rows.get(record_id)

    def neighbour(self, record_id: int | None, step: int) -> int | None:
        row = self.row_of(record_id)
        row = row + step if row is not None else self._gap + min(step, 0)
        return self.ids[row] if 0 <= row < len(self.ids) else None

    def entry(self, row: int) -> WorklistRow | None:
        """Returns the row's entry as last read, and has it read again if it may be out of date.

        It returns None until the first reading has come, and for a record that is deleted or cannot be read.
        """
        record_id = self.ids[row]
        if record_id not in self._fresh and row // _PAGE not in self._reading:
            self._read(row // _PAGE)
        entry = self._entries.get(record_id)
        return replace(entry, needs_check=True) if entry and record_id in self._to_check else entry

    def holder_of(self, record_id: int) -> str:
        name = self.open_elsewhere.get(record_id)
        return tr("Open: {name}", name=name) if name else ""

    def close(self) -> None:
        self._reader.close()
        self._checker.close()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role == Qt.ItemDataRole.AccessibleTextRole and (entry := self.entry(index.row())):
            return dotted(*card_of(entry, self._editor.is_identity_hidden), self.holder_of(entry.id))
        return None

    def _read(self, page: int) -> None:
        """Reads a page's entries and finds those that need a check. Pages long scrolled past are given up."""
        for tasks in (self._reading, self._checking):
            for stale in [each for each in tasks if each == page or abs(each - page) > _NEAR_PAGES]:
                tasks.pop(stale).cancel()
        ids = self.ids[page * _PAGE : (page + 1) * _PAGE]

        def read() -> list[WorklistRow]:
            with suppress(ProductError):  # Opening such a record says what is wrong.
                return worklist_rows(self._archive, ids)
            return []

        keep = partial(self._keep, page, ids)
        self._reading[page] = self._reader.run(read, keep, lambda _: keep([]))
        check = partial(needing_check, self._archive, ids)
        self._checking[page] = self._checker.run(check, partial(self._mark, set(ids)), lambda _: None)

    def _keep(self, page: int, ids: list[int], entries: list[WorklistRow]) -> None:
        del self._reading[page]
        others = [pair for pair in self._entries.items() if pair[0] not in ids][-_MOST_ENTRIES:]
        self._entries = dict(others) | dict.fromkeys(ids) | {entry.id: entry for entry in entries}
        self._fresh = self._fresh.union(ids).intersection(self._entries)
        self._redraw()

    def _mark(self, checked: set[int], found: set[int]) -> None:
        if found != self._to_check & checked:
            self._to_check = (self._to_check - checked) | found
            self._redraw()

    def _redraw(self) -> None:
        if self.ids:
            self.dataChanged.emit(self.index(0), self.index(self.rowCount() - 1))

    def _search_unless_busy(self) -> None:
        if self._searching:
            self._soon.start()
        else:
            self._search(is_new=False)

    def _search(self, is_new: bool) -> None:
        if self._searching:
            self._searching.cancel()
        query = partial(self._find, self.selection, self._matches)
        self._searching = self._reader.run(query, partial(self._show, is_new), self._failed)

    def _find(self, selection: Selection, before: Matches | None) -> _Found:
        archive = self._archive
        to_review = len(search(archive, Selection(states=TO_REVIEW))) if archive.user else 0
        return _Found(matches(archive, selection, before), open_elsewhere(archive), to_review)

    def _show(self, is_new: bool, found: _Found) -> None:
        self._matches, self.open_elsewhere, self.to_review = found
        self._searching, self._fresh = None, set()
        row = self.row_of(self._editor.record_id)
        self._gap = 0 if is_new else self._gap if row is None else row
        if (ids := found.matches.ids) != self.ids:
            self.beginResetModel()
            self.ids, self._rows = ids, dict(zip(ids, range(len(ids)), strict=True))
            self.endResetModel()
        self.refreshed.emit()

    def _failed(self, error: ProductError) -> None:
        self._searching = self._matches = None
        if not isinstance(error, ConnectionLostError):
            self.failed.emit(error)
