"""From the archive to the screen, decoded off the GUI thread."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication

from di_desktop.domain.errors import ProductError
from di_desktop.records.archive import Archive
from di_desktop.records.record import Record
from di_desktop.ui.editor import Editor
from di_desktop.ui.worker import Task, Worker
from di_desktop.workflow.studies.case import Case
from di_desktop.workflow.studies.drafts import Drafts
from di_desktop.workflow.studies.editing import load
from di_desktop.workflow.studies.scoring import Image, image_of


class Opening(QObject):
    """The last request wins. One that fails leaves the open study as it is."""

    changed = Signal()
    """`is_busy` or `wanted`."""
    shown = Signal()
    """The study that was asked for is on screen, and every part of the window has taken it up."""
    diverted = Signal()
    """The study on its way was given up, for another or for none."""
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
        editor.touched.connect(self.pass_turn)

    @property
    def is_busy(self) -> bool:
        return self._request is not None

    @property
    def wanted(self) -> int | None:
        """The study on screen, or on its way there."""
        return self._request[0] if self._request else self._editor.study

    def open(self, study: int) -> None:
        self.pass_turn()
        self.cancel()
        if study != self._editor.study or self._editor.radiograph is None:
            self._request = study, self.worker.run(partial(self._load, study), self._show, self._failed)
            self.changed.emit()

    def promise(self) -> Callable[[int], None]:
        """Opens a study that is still to arrive, unless the reader has gone on to other work by then."""
        self.pass_turn()
        turn = self._turn

        def keep(study: int) -> None:
            if turn == self._turn and not QApplication.activeModalWidget():
                self.open(study)

        return keep

    def look_ahead(self, study: int) -> None:
        """Decodes the study that is likely to be opened next."""
        job = partial(load, self._archive, study)
        self._looking_ahead = self.worker.run(lambda: self._image(job()), lambda _: None, lambda _: None)

    def cancel(self) -> None:
        for task in (self._request[1] if self._request else None, self._looking_ahead):
            if task:
                task.cancel()
        if self._request:
            self.diverted.emit()
        self._request = None
        self.changed.emit()

    def pass_turn(self) -> None:
        """The reader has gone on to other work, so no promised study opens."""
        self._turn += 1

    def _image(self, record: Record) -> Image:
        ahead = self._ahead
        if not (ahead and ahead.radiograph and (ahead.record.id, ahead.record.frame) == (record.id, record.frame)):
            self._ahead = ahead = image_of(self._archive, record)
        return ahead

    def _load(self, study: int) -> tuple[Image, Case]:
        case = self._drafts.case(study)
        image = self._image(case.record)
        return image, self._drafts.case(study) if image.problem else case

    def _show(self, loaded: tuple[Image, Case]) -> None:
        image, case = loaded
        self._request = None
        self._editor.open(image.radiograph, case, image.problem)
        self.changed.emit()
        self.shown.emit()

    def _failed(self, error: ProductError) -> None:
        self.cancel()
        self.failed.emit(error)
