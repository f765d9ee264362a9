"""Runs work off the GUI thread, and delivers its outcome and the service's events on that thread."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ParamSpec, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.service.events import Event
from di_desktop.service.threads import CallQueue, explained

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


@dataclass(eq=False)
class Task:
    is_cancelled: bool = False

    def cancel(self) -> None:
        """Keeps the task from starting or, if it has started, from reporting its outcome."""
        self.is_cancelled = True


class Worker(QObject):
    """Makes calls in order on a thread of its own, or on the `thread` that it is given."""

    _posted = Signal(object)

    def __init__(self, parent: QObject, thread: CallQueue | None = None) -> None:
        super().__init__(parent)
        self._thread, self._undelivered = thread or CallQueue(), 0
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return self._undelivered > 0

    def run(
        self, call: Callable[[], Result], done: Callable[[Result], object], failed: Callable[[ProductError], object]
    ) -> Task:
        task = Task()

        def work() -> None:
            try:
                self.post(partial(self._end, task, done, None if task.is_cancelled else call()))
            except Exception as error:
                self.post(partial(self._end, task, failed, explained(error)))

        self._undelivered += 1
        self._thread.submit(work)
        return task

    def post(self, call: Callable[[], object]) -> None:
        """Makes the call on the GUI thread, unless the worker has been closed by then. Any thread may use it."""
        self._posted.emit(call)

    def subscribe(self, event: Event[Arguments], receiver: Callable[Arguments, object]) -> None:
        """Passes one of the service's events to `receiver` on the GUI thread, for as long as the service lives."""
        event.subscribe(lambda *arguments, **keywords: self.post(partial(receiver, *arguments, **keywords)))

    def close(self) -> None:
        """Waits for the tasks that were not cancelled, so that no export is left half written."""
        self._thread.close()

    def _end(self, task: Task, receiver: Callable[[Any], object], outcome: object) -> None:
        self._undelivered -= 1
        if not task.is_cancelled:
            receiver(outcome)

    def _deliver(self, call: Callable[[], object]) -> None:
        if not self._thread.is_closed():
            call()
