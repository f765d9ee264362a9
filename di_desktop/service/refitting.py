"""Prepares a site's CHN fits for a new scorer while the networks have nothing else to do."""

import time

from di_desktop.records.archive import Archive
from di_desktop.service.events import Event
from di_desktop.service.scoring import Scorer
from di_desktop.service.threads import Loop

_PAUSE_SECONDS = 0.1


class Refitter:
    """Adopts nothing. A failure is passed over, because the next wake tries again and the site can refit by hand."""

    def __init__(self, archive: Archive, scorer: Scorer) -> None:
        self.changed: Event[[]] = Event()
        """`awaited_version` has changed, or a proposal has been prepared."""
        self.awaited_version: str | None = None
        """The site's fits give no estimates until they are refitted for this scorer. It is None if none wait."""
        self.loop = Loop(self._prepare)
        self._archive, self._scorer = archive, scorer

    def _prepare(self) -> None:
        if (analyser := self._scorer.loaded_analyser) is None:
            return
        from di_desktop.workflow.site import refitting  # pydicom is slow to import.

        version = analyser.model_version
        is_due = refitting.is_due(version)
        awaited = version if is_due or refitting.prepared(version) else None
        if awaited != self.awaited_version:
            self.awaited_version = awaited
            self.changed.emit()
        if is_due and refitting.prepare(self._archive, analyser, self._wait_until_idle):
            self.changed.emit()

    def _wait_until_idle(self) -> bool:
        """Waits for the scorer, and returns whether to give up. Giving up for each arrival would lose the work."""
        while self._scorer.loop.is_busy and not self.loop.is_closed():
            time.sleep(_PAUSE_SECONDS)
        return self.loop.is_closed()
