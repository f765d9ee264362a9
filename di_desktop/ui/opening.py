"""From paths to an image in the editor, decoded off the GUI thread."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.messages import msg
from di_desktop.domain.radiograph import Radiograph
from di_desktop.ui.editor import Editor
from di_desktop.ui.worker import Task, Worker
from di_desktop.workflow.assess import new_reading

if TYPE_CHECKING:
    from di_desktop.imaging.source import Source


class Opening(QObject):
    """The last request wins. One that fails leaves the open study as it is."""

    changed = Signal()
    """`is_busy`."""
    failed = Signal(ProductError)
    frame_needed = Signal(object, ProductError)
    """The source, and its SeveralFramesError."""

    def __init__(self, editor: Editor, encoding: str, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.encoding = encoding
        self._editor = editor
        self._task: Task | None = None
        self._cancelled = Event()

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def open_paths(self, paths: Sequence[Path]) -> None:
        cancelled = Event()
        self._start(partial(_first_source, paths, self.encoding, cancelled.is_set), self.open_source, self._failed)
        self._cancelled = cancelled

    def open_source(self, source: "Source") -> None:
        self._start(partial(_decoded, source, self.encoding), self._show, partial(self._failed, source=source))

    def cancel(self) -> None:
        self._replace_task(None)

    def _replace_task(self, task: Task | None) -> None:
        if self._task:
            self._task.cancel()
        self._cancelled.set()
        self._task = task
        self.changed.emit()

    def _start(self, job: Callable[[], object], done: Callable[..., None], failed: Callable[..., None]) -> None:
        self._replace_task(self.worker.run(job, done, failed))

    def _show(self, radiograph: Radiograph) -> None:
        self._editor.open(radiograph, new_reading(radiograph))
        self.cancel()

    def _failed(self, error: ProductError, source: "Source | None" = None) -> None:
        from di_desktop.imaging.errors import SeveralFramesError

        self.cancel()
        if isinstance(error, SeveralFramesError):
            self.frame_needed.emit(source, error)
        else:
            self.failed.emit(ProductError(msg("The file was not opened. {cause}", cause=error.message)))


def _first_source(paths: Sequence[Path], encoding: str, is_cancelled: Callable[[], bool]) -> "Source":
    from di_desktop.imaging.listing import list_images

    listing = list_images(paths, encoding, is_cancelled=is_cancelled)
    if listing.images:
        return listing.images[0].source
    raise RefusedError(listing.refused[0].reason if listing.refused else msg("Cancelled."))


def _decoded(source: "Source", encoding: str) -> Radiograph:
    from di_desktop.imaging.reader import read_radiograph

    return read_radiograph(source, encoding)
