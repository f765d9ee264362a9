"""Sends the outbox's due objects to the PACS."""

from collections.abc import Callable, Sequence

from di_desktop.domain.errors import ProductError
from di_desktop.pacs.interface import Outcome, Pacs
from di_desktop.records.archive import Archive
from di_desktop.records.outbox import OutboxItem
from di_desktop.service.events import Event
from di_desktop.service.threads import Loop
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.sending import has_due, has_queued, send_due, to_remove, unsent


class OutboxSender:
    def __init__(
        self, archive: Archive, settings: Callable[[], Settings], pacs: Callable[[], Pacs], keeps_lists: bool = True
    ) -> None:
        """Without `keeps_lists`, `unsent` and `to_remove` stay empty, which saves reading them at each wake."""
        self.changed: Event[[]] = Event()
        """Objects have been tried, or `unsent` or `to_remove` has changed."""
        self.failed: Event[[ProductError]] = Event()
        self.loop = Loop(self._send, self.failed.emit)
        self.unsent: Sequence[OutboxItem] = []
        self.to_remove: Sequence[OutboxItem] = []
        """The PACS's administrator has yet to remove these."""
        self.undelivered: ProductError | None = None
        """This is why the last object that was tried did not arrive, while any object is still queued."""
        self._archive, self._settings, self._pacs, self._keeps_lists = archive, settings, pacs, keeps_lists
        self._unstored: dict[OutboxItem, Outcome] = {}

    def _send(self) -> None:
        has_work = self._settings().pacs.server and (self._unstored or has_due(self._archive))
        tried = (
            send_due(self._archive, self._pacs(), self.loop.is_closed, heard=self._hear, unstored=self._unstored)
            if has_work
            else 0
        )
        if self.undelivered and not has_queued(self._archive):
            self.undelivered = None
        now = (unsent(self._archive), to_remove(self._archive)) if self._keeps_lists else ([], [])
        if tried or now != (self.unsent, self.to_remove):
            self.unsent, self.to_remove = now
            self.changed.emit()

    def _hear(self, outcomes: Sequence[Outcome]) -> None:
        self.undelivered = next((ProductError(each.cause) for each in outcomes if each.cause), None)
