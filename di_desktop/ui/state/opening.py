"""Brings a record from the archive to the screen, and decodes its image off the GUI thread."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication

from di_desktop.domain.errors import ProductError
from di_desktop.records.archive import Archive
from di_desktop.records.errors import DeletedError
from di_desktop.records.record import Record
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.worker import Task, Worker
from di_desktop.workflow.studies.case import Case
from di_desktop.workflow.studies.drafts import Drafts
from di_desktop.workflow.studies.editing import load
from di_desktop.workflow.studies.scoring import Image, image_of


class Opening(QObject):
    """Opens the record that was asked for last. A request that fails leaves the open record as it is."""

    changed = Signal()
    """`is_busy` or `wanted` has changed."""
    shown = Signal()
    """The record that was asked for is on screen, and every part of the window has taken it up."""
    diverted = Signal()
    """The record on its way was given up, for another or for none."""
    failed = Signal(ProductError)

    def __init__(self, editor: Editor, archive: Archive, drafts: Drafts, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self._editor, self._archive, self._drafts = editor, archive, drafts
        self._request: tuple[int, Task] | None = None
        self._turn = 0
        self._ahead: Image | None = None
        """Only the worker uses it."""
        self._looking_ahead: Task | None = None
        editor.touched.connect(self.ignore_arrivals)

    @property
    def is_busy(self) -> bool:
        return self._request is not None

    @property
    def wanted(self) -> int | None:
        """Returns the id of the record that is on screen, or on its way there."""
        return self._request[0] if self._request else self._editor.record_id

    def open(self, record_id: int) -> None:
        self._ask_for(record_id, self.failed.emit)

    def reopen(self, record_id: int) -> None:
        """Opens the record on which the last session ended, and says nothing if it has been deleted since."""
        self._ask_for(record_id, lambda error: None if isinstance(error, DeletedError) else self.failed.emit(error))

    def expect_arrival(self) -> Callable[[int], None]:
        """Returns a function that opens a record when it arrives, unless the reader has gone on to other work."""
        self.ignore_arrivals()
        turn = self._turn

        def keep(record_id: int) -> None:
            if turn == self._turn and not QApplication.activeModalWidget():
                self.open(record_id)

        return keep

    def look_ahead(self, record_id: int) -> None:
        """Decodes the record that is likely to be opened next."""
        read = partial(load, self._archive, record_id)
        self._looking_ahead = self.worker.run(lambda: self._image(read()), lambda _: None, lambda _: None)

    def cancel(self) -> None:
        for task in (self._request[1] if self._request else None, self._looking_ahead):
            if task:
                task.cancel()
        if self._request:
            self.diverted.emit()
        self._request = None
        self.changed.emit()

    def ignore_arrivals(self) -> None:
        """Keeps expected arrivals from opening, because the reader has gone on to other work."""
        self._turn += 1

    def _ask_for(self, record_id: int, tell: Callable[[ProductError], object]) -> None:
        self.ignore_arrivals()
        self.cancel()
        if record_id != self._editor.record_id or self._editor.radiograph is None:
            task = self.worker.run(partial(self._load, record_id), self._show, partial(self._failed, tell))
            self._request = record_id, task
            self.changed.emit()

    def _image(self, record: Record) -> Image:
        ahead = self._ahead
        if not (ahead and ahead.radiograph and (ahead.record.id, ahead.record.frame) == (record.id, record.frame)):
            self._ahead = ahead = image_of(self._archive, record)
        return ahead

    def _load(self, record_id: int) -> tuple[Image, Case]:
        case = self._drafts.case(record_id)
        image = self._image(case.record)
        return image, self._drafts.case(record_id) if image.problem else case

    def _show(self, loaded: tuple[Image, Case]) -> None:
        image, case = loaded
        self._request = None
        self._editor.open(image.radiograph, case, image.problem)
        self.changed.emit()
        self.shown.emit()

    def _failed(self, tell: Callable[[ProductError], object], error: ProductError) -> None:
        self.cancel()
        tell(error)
