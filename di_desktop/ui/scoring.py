"""The one place that holds the networks. They score one image at a time, and the open study's newest state first."""

import gc
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.records.archive import Archive
from di_desktop.records.record import Record
from di_desktop.ui.editor import Editor
from di_desktop.ui.worker import Worker
from di_desktop.workflow.assess import Status, analyse, standing, with_result
from di_desktop.workflow.studies.scoring import ScoringQueue

if TYPE_CHECKING:
    from di_desktop.analysis.analyser import Analyser

AnalyserMaker = Callable[[str], "Analyser"]


def load_analyser(device: str) -> "Analyser":
    from di_desktop.analysis.analyser import Analyser

    analyser = Analyser(device)
    gc.freeze()  # or each full collection would hold the window while it walks torch's objects
    return analyser


class Scoring(QObject):
    changed = Signal()
    """`is_busy`, `error`, `background_error`, `device_name` or `notice`."""
    loaded = Signal()
    stored = Signal()
    """A study in the background has its result, or has been passed over."""

    def __init__(
        self, editor: Editor, archive: Archive, device: str, make_analyser: AnalyserMaker, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        """The networks' thread."""
        self.is_running = False
        """On any study."""
        self.background_error: ProductError | None = None
        """Why the latest of the studies that are `passed_over` was not scored."""
        self._editor, self._device, self._make_analyser = editor, device, make_analyser
        self._queue, self._may_be_waiting = ScoringQueue(archive), True
        self._loaded: tuple[str, Analyser] | None = None
        self._failure: tuple[Reading, ProductError] | None = None
        self._load_error: ProductError | None = None
        editor.changed.connect(self._catch_up)
        editor.opened.connect(self._look_again)

    @property
    def device_name(self) -> str:
        """Empty until the networks are loaded."""
        return self._loaded[1].device_name if self._loaded else ""

    @property
    def is_outdated(self) -> bool:
        """Other weights than those loaded scored the open study."""
        assessment = self._editor.reading.assessment if self._editor.reading else None
        return bool(assessment and self._loaded and assessment.model_version != self._loaded[1].model_version)

    @property
    def notice(self) -> Message | None:
        return self._loaded[1].notice if self._loaded else None

    @property
    def error(self) -> ProductError | None:
        """Why the open reading could not be scored."""
        is_current = self._failure and self._failure[0] is self._editor.reading
        return self._failure[1] if self._failure and is_current else self._load_error

    @property
    def passed_over(self) -> frozenset[int]:
        """Scoring them in the background has failed. They wait for `retry`, or to be opened."""
        return self._queue.failed

    @property
    def is_pending(self) -> bool:
        return self._editor.reading is not None and standing(self._editor.reading).status is Status.WAITING

    @property
    def is_busy(self) -> bool:
        """The open study's result is on its way."""
        return self.is_pending and self._editor.is_editable and not self.error

    def analyser(self) -> "Analyser":
        """Only for jobs on `worker`."""
        device = self._device
        if self._loaded is None or self._loaded[0] != device:
            self._loaded = device, self._make_analyser(device)
        return self._loaded[1]

    def load(self, device: str) -> None:
        """Ahead of the first image."""
        self._device, self._load_error = device, None
        self.worker.run(self.analyser, self._ready, self._not_ready)

    def retry(self) -> None:
        self._failure = self.background_error = None
        self._queue.retry_failed()
        self.load(self._device)
        self.wake()

    def dismiss_background_error(self) -> None:
        self.background_error = None
        self.changed.emit()

    def wake(self) -> None:
        """Studies may be waiting in the archive."""
        self._look_again()
        self._catch_up()

    def _look_again(self) -> None:
        self._may_be_waiting = True

    def _ready(self, analyser: "Analyser") -> None:
        self.loaded.emit()
        self.wake()

    def _not_ready(self, error: ProductError) -> None:
        self._load_error = error
        self.changed.emit()

    def _catch_up(self) -> None:
        radiograph, reading = self._editor.radiograph, self._editor.reading
        if self.is_running:
            pass
        elif radiograph and reading and self.is_busy:
            self._run(
                lambda: analyse(reading, radiograph, self.analyser()),
                partial(self._absorb, radiograph, reading),
                partial(self._fail, reading),
            )
        elif self._may_be_waiting and self._loaded and self._loaded[0] == self._device:
            self._may_be_waiting = False
            self._run(partial(self._score_waiting, self._editor.study), self._scored, self._not_scored)
        self.changed.emit()

    def _run(self, job: Callable[[], object], done: Callable[[Any], None], failed: Callable[[Any], None]) -> None:
        def end(receiver: Callable[[Any], None], outcome: object) -> None:
            try:
                receiver(outcome)
            finally:
                self.is_running = False
            self._catch_up()

        self.is_running = True
        self.worker.run(job, partial(end, done), partial(end, failed))

    def _absorb(self, radiograph: Radiograph, start: Reading, result: Reading) -> None:
        if radiograph is self._editor.radiograph:
            self._editor.absorb(partial(with_result, start=start, result=result))

    def _fail(self, reading: Reading, error: ProductError) -> None:
        self._failure = reading, error

    def _score_waiting(self, on_screen: int | None) -> tuple[int | None, Record | None]:
        study = self._queue.next_study(on_screen)
        return study, self._queue.score(study, self.analyser()) if study else None

    def _scored(self, outcome: tuple[int | None, Record | None]) -> None:
        study, record = outcome
        shown = self._editor.record
        if record and shown and (record.id, record.frame) == (shown.id, shown.frame) and self.is_busy:
            self._editor.absorb(partial(with_result, start=record.reading, result=record.reading))  # opened meanwhile
        if study:
            self._look_again()
            self.stored.emit()

    def _not_scored(self, error: ProductError) -> None:
        self.background_error = error
        self.stored.emit()
