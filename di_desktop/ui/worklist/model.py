"""The studies that match the search. Only their ids are held; lines are read a page at a time as they are drawn."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt, QTimer, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.records.archive import Archive
from di_desktop.records.record import WorklistRow
from di_desktop.records.worklist import Selection
from di_desktop.ui.editor import Editor
from di_desktop.ui.worker import Task, Worker
from di_desktop.ui.worklist.wording import card_of, dotted
from di_desktop.workflow.studies.case import needing_check
from di_desktop.workflow.studies.editing import lines, search

Index = QModelIndex | QPersistentModelIndex
_PAGE = 20
_NEAR_PAGES = 2
_REFRESH_MILLISECONDS = 150


class Worklist(QAbstractListModel):
    refreshed = Signal()
    failed = Signal(ProductError)

    def __init__(self, editor: Editor, archive: Archive, parent: QObject) -> None:
        super().__init__(parent)
        self.worker, self.selection = Worker(self), Selection()
        self.ids: list[int] = []
        self._editor, self._archive = editor, archive
        self._rows: dict[int, int] = {}
        self._gap = 0
        """Where the open study stood before it stopped matching, as one does when it is signed."""
        self._task: Task | None = None
        self._to_check: set[int] = set()
        self._checking: dict[int, Task] = {}
        self._page = lru_cache(8)(self._read_page)
        self._soon = QTimer(self, singleShot=True, interval=_REFRESH_MILLISECONDS)
        self._soon.timeout.connect(self._search_unless_busy)

    @property
    def is_busy(self) -> bool:
        return self._task is not None or self._soon.isActive()

    def select(self, selection: Selection) -> None:
        self.selection = selection
        self._search(is_new=True)

    def refresh(self) -> None:
        """Many calls in a row cost one search."""
        if not self._soon.isActive():
            self._soon.start()

    def row_of(self, study: int | None) -> int | None:
        return None if study is None else self._rows.get(study)

    def neighbour(self, study: int | None, step: int) -> int | None:
        row = self.row_of(study)
        row = row + step if row is not None else self._gap + min(step, 0)
        return self.ids[row] if 0 <= row < len(self.ids) else None

    def line(self, row: int) -> WorklistRow | None:
        """None for a study that has just been deleted, or cannot be read."""
        line = self._page(row // _PAGE).get(self.ids[row])
        return replace(line, needs_check=True) if line and line.id in self._to_check else line

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role == Qt.ItemDataRole.AccessibleTextRole and (line := self.line(index.row())):
            return dotted(*card_of(line, self._editor.is_identity_hidden))
        return None

    def _read_page(self, page: int) -> dict[int, WorklistRow]:
        ids = self.ids[page * _PAGE : (page + 1) * _PAGE]
        self._check(page, ids)
        with suppress(ProductError):  # opening such a study says what is wrong
            return {line.id: line for line in lines(self._archive, ids)}
        return {}

    def _check(self, page: int, ids: list[int]) -> None:
        """Finds the page's studies that need a check. Those of pages long scrolled past are no longer waited for."""
        for stale in [each for each in self._checking if each == page or abs(each - page) > _NEAR_PAGES]:
            self._checking.pop(stale).cancel()
        job = partial(needing_check, self._archive, ids)
        self._checking[page] = self.worker.run(job, partial(self._mark, set(ids)), lambda _: None)

    def _mark(self, checked: set[int], found: set[int]) -> None:
        if found != self._to_check & checked:
            self._to_check = (self._to_check - checked) | found
            self.dataChanged.emit(self.index(0), self.index(self.rowCount() - 1))

    def _search_unless_busy(self) -> None:
        if self._task:
            self._soon.start()
        else:
            self._search(is_new=False)

    def _search(self, is_new: bool) -> None:
        if self._task:
            self._task.cancel()
        job = partial(search, self._archive, self.selection)
        self._task = self.worker.run(job, partial(self._show, is_new), self._failed)

    def _show(self, is_new: bool, ids: list[int]) -> None:
        self._task = None
        self._page.cache_clear()
        row = self.row_of(self._editor.study)
        self._gap = 0 if is_new else self._gap if row is None else row
        if ids != self.ids:
            self.beginResetModel()
            self.ids, self._rows = ids, dict(zip(ids, range(len(ids)), strict=True))
            self.endResetModel()
        self.refreshed.emit()

    def _failed(self, error: ProductError) -> None:
        self._task = None
        self.failed.emit(error)
