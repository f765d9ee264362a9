"""Work off the GUI thread, with its outcome delivered on it."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg

Result = TypeVar("Result")


def explained(error: BaseException) -> ProductError:
    """What to tell the reader. An unexpected error's own text is left out, because it may name a child."""
    if isinstance(error, ProductError):
        return error
    logging.getLogger(__name__).error("unexpected", exc_info=error)
    kind = type(error).__name__
    return ProductError(msg("An unexpected error ({kind}) stopped the last step. Your edits are kept.", kind=kind))


@dataclass
class Task:
    done: Callable[[Any], object]
    failed: Callable[[ProductError], object]
    is_cancelled: bool = False

    def cancel(self) -> None:
        """It does not start, or if it has, nobody hears of its outcome."""
        self.is_cancelled = True


class Worker(QObject):
    """One thread that takes its jobs in order."""

    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._is_closed = False
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self, job: Callable[[], Result], done: Callable[[Result], object], failed: Callable[[ProductError], object]
    ) -> Task:
        task = Task(done, failed)
        if not self._is_closed:
            self._thread.submit(self._work, job, task)
        return task

    def close(self) -> None:
        """Waits for the jobs that were not cancelled, so that no export is left half written."""
        self._is_closed = True
        self._thread.shutdown()

    def _work(self, job: Callable[[], object], task: Task) -> None:
        if task.is_cancelled:
            return
        try:
            self._ended.emit(task, task.done, [job()])
        except Exception as error:
            self._ended.emit(task, task.failed, [explained(error)])

    def _deliver(self, task: Task, receiver: Callable[[Any], object], boxed: list[Any]) -> None:
        if not (task.is_cancelled or self._is_closed):
            receiver(boxed[0])
