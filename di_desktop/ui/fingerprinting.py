"""Looks for the same image under another patient, off the GUI thread."""

from collections.abc import Callable
from functools import partial
from threading import Event

from PySide6.QtCore import QObject, Signal

from di_desktop.records.archive import Archive
from di_desktop.ui.editor import Editor
from di_desktop.ui.worker import Worker
from di_desktop.workflow.studies.fingerprints import catch_up, fingerprint


class Fingerprinting(QObject):
    """A failure is passed over: the image stays pending, and signing tries it again and tells the reader."""

    found = Signal()
    """An image has turned out to be in the archive twice."""

    def __init__(self, editor: Editor, archive: Archive, parent: QObject) -> None:
        super().__init__(parent)
        self._editor, self._archive, self._worker, self._closing = editor, archive, Worker(self), Event()
        self._jobs = 0
        editor.opened.connect(self._take_open_study)

    @property
    def is_busy(self) -> bool:
        return self._jobs > 0

    def catch_up(self) -> None:
        if not self.is_busy:
            self._run(partial(catch_up, self._archive, is_cancelled=self._closing.is_set))

    def close(self) -> None:
        self._closing.set()
        self._worker.close()

    def _take_open_study(self) -> None:
        record, radiograph = self._editor.record, self._editor.radiograph
        if record and radiograph:
            self._run(partial(fingerprint, self._archive, record.id, None if record.frame else radiograph))

    def _run(self, job: Callable[[], bool]) -> None:
        self._jobs += 1
        self._worker.run(job, self._end, lambda _: self._end(False))

    def _end(self, has_copy: bool) -> None:
        self._jobs -= 1
        if has_copy:
            self.found.emit()
