"""Follows the service's listener, and searches and fetches from the PACS for the window."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.pacs.interface import FoundStudy, Pacs
from di_desktop.service.fetching import Fetched, fetch
from di_desktop.service.receiving import Receiver
from di_desktop.ui.state.jobs import Job, Jobs
from di_desktop.ui.state.notifications import Notifications
from di_desktop.ui.state.worker import Task, Worker

Result = TypeVar("Result")


class PacsConnection(QObject):
    changed = Signal()
    """`listening_port` has changed."""
    stored = Signal()
    """An image has arrived."""

    def __init__(self, receiver: Receiver, notifications: Notifications, parent: QObject) -> None:
        super().__init__(parent)
        self.worker, self.fetching = Worker(self), Jobs(self)
        self._receiver, self._notifications = receiver, notifications
        self.worker.subscribe(receiver.stored, self.stored.emit)
        self.worker.subscribe(receiver.listening_changed, self.changed.emit)
        self.worker.subscribe(receiver.listening_failed, self._tell_not_listening)
        self.worker.subscribe(receiver.turned_away, self._tell_turned_away)
        self.worker.subscribe(receiver.left_out, self._tell_left_out)

    @property
    def listening_port(self) -> int | None:
        return self._receiver.port

    def ask(
        self,
        question: Callable[[Pacs], Result],
        done: Callable[[Result], object],
        failed: Callable[[ProductError], object],
    ) -> Task:
        return self.worker.run(lambda: question(self._receiver.pacs()), done, failed)

    def fetch(self, found: Sequence[FoundStudy], done: Callable[[Fetched], object]) -> None:
        def work(job: Job) -> Fetched:
            return fetch(self._receiver, found, job.advance, job.stop)

        self.fetching.start(msg("Fetching from the PACS"), work, done, self._notifications.fail)

    def close(self) -> None:
        self.fetching.close()
        self.worker.close()

    def _tell_not_listening(self, error: ProductError) -> None:
        text = msg("Images that are pushed to us are not being received. {cause}", cause=error.message)
        self._notifications.alert(text)

    def _tell_left_out(self) -> None:
        text = msg("A pushed image was left out, because it names none of this site's procedures. You can fetch it.")
        self._notifications.announced.emit(text)

    def _tell_turned_away(self, error: ProductError) -> None:
        self._notifications.alert(msg("An image that was pushed to us was turned away. {cause}", cause=error.message))
