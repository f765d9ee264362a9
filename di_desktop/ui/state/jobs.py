"""Runs long work that shows its progress and can be stopped: importing, exporting and fetching."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message
from di_desktop.ui.state.worker import Worker

Result = TypeVar("Result")


@dataclass(eq=False)
class Job:
    label: Message
    stop: Event = field(default_factory=Event)
    done: int = 0
    total: int = 0
    """It is 0 while it is not known."""

    def advance(self, done: int, total: int | None) -> None:
        self.done, self.total = done, total or 0


class Jobs(QObject):
    """Runs jobs one after another, on a thread of their own."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = Worker(self)
        self._jobs: list[Job] = []
        self._ticker = QTimer(self, interval=100)  # A signal for each of 5,000 files would flood the window.
        self._ticker.timeout.connect(self.changed)

    @property
    def current(self) -> Job | None:
        return self._jobs[0] if self._jobs else None

    def start(
        self,
        label: Message,
        work: Callable[[Job], Result],
        done: Callable[[Result], object],
        failed: Callable[[ProductError], object],
    ) -> None:
        self._jobs.append(job := Job(label))
        self._worker.run(partial(work, job), partial(self._end, job, done), partial(self._end, job, failed))
        self._ticker.start()
        self.changed.emit()

    def stop(self) -> None:
        """Asks every job to stop. Each still reports what it had done."""
        for job in self._jobs:
            job.stop.set()

    def close(self) -> None:
        self.stop()
        self._worker.close()

    def _end(self, job: Job, receiver: Callable[[Any], object], outcome: object) -> None:
        self._jobs.remove(job)
        if not self._jobs:
            self._ticker.stop()
        receiver(outcome)
        self.changed.emit()
