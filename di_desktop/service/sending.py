"""Sends the outbox's due objects to the PACS."""

from collections.abc import Callable, Sequence

from di_desktop.domain.errors import ProductError
from di_desktop.pacs.interface import Pacs
from di_desktop.records.archive import Archive
from di_desktop.records.outbox import OutboxItem
from di_desktop.service.events import Event
from di_desktop.service.threads import Loop
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.sending import send_due, to_remove, unsent


class OutboxSender:
    def __init__(self, archive: Archive, settings: Callable[[], Settings], pacs: Callable[[], Pacs]) -> None:
        self.changed: Event[[]] = Event()
        """Objects have been tried, or `unsent` or `to_remove` has changed."""
        self.failed: Event[[ProductError]] = Event()
        self.loop = Loop(self._send, self.failed.emit)
        self.unsent: Sequence[OutboxItem] = []
        self.to_remove: Sequence[OutboxItem] = []
        """The PACS's administrator has yet to remove these."""
        self._archive, self._settings, self._pacs = archive, settings, pacs

    def _send(self) -> None:
        has_work = self._settings().pacs.server and unsent(self._archive)
        tried = send_due(self._archive, self._pacs(), self.loop.is_closed) if has_work else 0
        now = unsent(self._archive), to_remove(self._archive)
        if tried or now != (self.unsent, self.to_remove):
            self.unsent, self.to_remove = now
            self.changed.emit()
