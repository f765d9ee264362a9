"""Follows the service's sending, and passes on what the reader decides about the outbox."""

from collections.abc import Iterable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.records.archive import Archive
from di_desktop.records.errors import ConnectionLostError
from di_desktop.records.outbox import OutboxItem
from di_desktop.service.sending import OutboxSender
from di_desktop.ui.state.notifications import Notifications
from di_desktop.ui.state.worker import Worker
from di_desktop.workflow.studies.sending import mark_removed, retry


class Outbox(QObject):
    changed = Signal()
    """Objects have been tried, or `unsent` or `to_remove` has changed."""

    def __init__(self, sender: OutboxSender, archive: Archive, notifications: Notifications, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self._sender, self._archive, self._notifications = sender, archive, notifications
        self.worker.subscribe(sender.changed, self.changed.emit)
        self.worker.subscribe(sender.failed, self._tell_not_sent)

    @property
    def unsent(self) -> Sequence[OutboxItem]:
        return self._sender.unsent

    @property
    def to_remove(self) -> Sequence[OutboxItem]:
        return self._sender.to_remove

    def send(self) -> None:
        """Has the service send what is due now, and not at its next look."""
        self._sender.loop.wake()

    def retry(self, record_ids: Iterable[int]) -> None:
        self.worker.run(partial(retry, self._archive, record_ids), lambda _: self.send(), self._notifications.fail)

    def mark_removed(self, items: Iterable[OutboxItem]) -> None:
        self.worker.run(partial(mark_removed, self._archive, items), lambda _: self.send(), self._notifications.fail)

    def _tell_not_sent(self, error: ProductError) -> None:
        if not isinstance(error, ConnectionLostError):
            self._notifications.alert(msg("The outbox is not being sent. {cause}", cause=error.message))
