"""Long work that shows its progress and can be stopped: importing, exporting and fetching."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message
from di_desktop.ui.worker import Worker

Result = TypeVar("Result")


@dataclass(eq=False)
class Chore:
    label: Message
    stop: Event = field(default_factory=Event)
    done: int = 0
    total: int = 0
    """0 while it is not known."""

    def advance(self, done: int, total: int | None) -> None:
        self.done, self.total = done, total or 0


class Chores(QObject):
    """One after another, on a thread of their own."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self._chores: list[Chore] = []
        self._ticker = QTimer(self, interval=100)  # a signal for each of 5,000 files would flood the window
        self._ticker.timeout.connect(self.changed)

    @property
    def current(self) -> Chore | None:
        return self._chores[0] if self._chores else None

    def start(
        self,
        label: Message,
        job: Callable[[Chore], Result],
        done: Callable[[Result], object],
        failed: Callable[[ProductError], object],
    ) -> None:
        self._chores.append(chore := Chore(label))
        self.worker.run(partial(job, chore), partial(self._end, chore, done), partial(self._end, chore, failed))
        self._ticker.start()
        self.changed.emit()

    def stop(self) -> None:
        """Each still reports what it had done."""
        for chore in self._chores:
            chore.stop.set()

    def _end(self, chore: Chore, receiver: Callable[[Any], object], outcome: object) -> None:
        self._chores.remove(chore)
        if not self._chores:
            self._ticker.stop()
        receiver(outcome)
        self.changed.emit()
