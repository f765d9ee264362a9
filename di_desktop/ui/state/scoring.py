"""Has the open record scored on the service's networks, ahead of the records that wait in the archive."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.records.errors import ConnectionLostError
from di_desktop.records.record import Record
from di_desktop.service.scoring import Scorer
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.worker import Worker
from di_desktop.workflow.assess import Status, analyse, standing, with_result

if TYPE_CHECKING:
    from di_desktop.analysis.analyser import Analyser

Outcome = TypeVar("Outcome")


class Scoring(QObject):
    changed = Signal()
    """`is_busy`, `error`, `background_error`, `device_name` or `notice` has changed."""
    loaded = Signal()
    stored = Signal()
    """A record in the background has its result, or has been passed over."""

    def __init__(self, editor: Editor, scorer: Scorer, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self, scorer.loop)
        """It runs on the networks' thread."""
        self.background_error: ProductError | None = None
        """This is why the latest of the records that are `passed_over` was not scored."""
        self._editor, self._scorer, self._is_running = editor, scorer, False
        self._failure: tuple[Reading, ProductError] | None = None
        self._load_error: ProductError | None = None
        self.worker.subscribe(scorer.loaded, self._ready)
        self.worker.subscribe(scorer.load_failed, self._not_ready)
        self.worker.subscribe(scorer.scored, self._scored)
        self.worker.subscribe(scorer.failed, self._not_scored)
        editor.opened.connect(self._reserve)
        editor.changed.connect(self._reserve)
        editor.changed.connect(self._catch_up)

    @property
    def device_name(self) -> str:
        """Names the device, and is empty until the networks are loaded."""
        analyser = self._scorer.loaded_analyser
        return analyser.device_name if analyser else ""

    @property
    def notice(self) -> Message | None:
        analyser = self._scorer.loaded_analyser
        return analyser.notice if analyser else None

    @property
    def is_outdated(self) -> bool:
        """Tells whether the open record was scored by other weights than the loaded ones."""
        reading, analyser = self._editor.reading, self._scorer.loaded_analyser
        return bool(
            reading and reading.assessment and analyser and reading.assessment.model_version != analyser.model_version
        )

    @property
    def error(self) -> ProductError | None:
        """Tells why the open reading could not be scored."""
        is_current = self._failure and self._failure[0] is self._editor.reading
        return self._failure[1] if self._failure and is_current else self._load_error

    @property
    def passed_over(self) -> frozenset[int]:
        """These records failed in the background. They wait for `retry`, or to be opened."""
        return self._scorer.passed_over

    @property
    def is_pending(self) -> bool:
        return self._editor.reading is not None and standing(self._editor.reading).status is Status.WAITING

    @property
    def is_busy(self) -> bool:
        """Tells whether the open record's result is on its way."""
        return self.is_pending and self._editor.is_editable and not self.error

    def analyser(self) -> "Analyser":
        """Returns the networks. Only tasks on `worker` may use it."""
        return self._scorer.analyser()

    def retry(self) -> None:
        self._failure = self.background_error = self._load_error = None
        self._scorer.retry()
        self._catch_up()

    def dismiss_background_error(self) -> None:
        self.background_error = None
        self.changed.emit()

    def _reserve(self) -> None:
        reserved = self._editor.record_id if self._editor.may_change else None
        if reserved != self._scorer.reserved:
            self._scorer.reserved = reserved
            self._scorer.loop.wake()  # The record that has left the screen may be waiting.

    def _ready(self) -> None:
        self._load_error = None
        self.loaded.emit()
        self._catch_up()

    def _not_ready(self, error: ProductError) -> None:
        self._load_error = error
        self.changed.emit()

    def _catch_up(self) -> None:
        """Scores the open reading's newest state, unless a run on it is under way here or in the background."""
        radiograph, reading = self._editor.radiograph, self._editor.reading
        is_under_way = self._is_running or self._scorer.current == self._editor.record_id
        if radiograph and reading and self.is_busy and not is_under_way:
            self._is_running = True
            self.worker.run(
                lambda: analyse(reading, radiograph, self.analyser()),
                partial(self._end, partial(self._absorb, radiograph, reading)),
                partial(self._end, partial(self._fail, reading)),
            )
        self.changed.emit()

    def _end(self, receiver: Callable[[Outcome], None], outcome: Outcome) -> None:
        try:
            receiver(outcome)
        finally:
            self._is_running = False
        self._catch_up()

    def _absorb(self, radiograph: Radiograph, start: Reading, result: Reading) -> None:
        if radiograph is self._editor.radiograph:
            self._editor.absorb(partial(with_result, start=start, result=result))

    def _fail(self, reading: Reading, error: ProductError) -> None:
        self._failure = reading, error

    def _scored(self, record: Record | None) -> None:
        """Takes over the result of a record that was opened while the service scored it."""
        shown = self._editor.record
        if record and shown and (record.id, record.frame) == (shown.id, shown.frame) and self.is_busy:
            self._editor.absorb(partial(with_result, start=record.reading, result=record.reading))
        self.stored.emit()
        self._catch_up()

    def _not_scored(self, error: ProductError) -> None:
        if not isinstance(error, ConnectionLostError):
            self.background_error = error
            self.stored.emit()
        self._catch_up()
