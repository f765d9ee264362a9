"""Holds the networks, and scores the waiting records one at a time."""

import gc
from collections.abc import Callable
from typing import TYPE_CHECKING

from di_desktop.domain.errors import ProductError
from di_desktop.records.archive import Archive
from di_desktop.records.record import Record
from di_desktop.service.events import Event
from di_desktop.service.threads import Loop, explained
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.scoring import ScoringQueue

if TYPE_CHECKING:
    from di_desktop.analysis.analyser import Analyser

AnalyserMaker = Callable[[str], "Analyser"]


def load_analyser(device: str) -> "Analyser":
    from di_desktop.analysis.analyser import Analyser

    analyser = Analyser(device)
    gc.freeze()  # Each full collection would otherwise hold every thread while it walks torch's objects.
    return analyser


class Scorer:
    def __init__(self, archive: Archive, settings: Callable[[], Settings], make_analyser: AnalyserMaker) -> None:
        self.loaded: Event[[]] = Event()
        self.load_failed: Event[[ProductError]] = Event()
        self.scored: Event[[Record | None]] = Event()
        """It carries the record as now stored, or None for one that was deleted or signed meanwhile."""
        self.failed: Event[[ProductError]] = Event()
        self.loop = Loop(self._score_next, self.failed.emit)
        """A front end submits its own work with the networks here, and so goes ahead of the waiting records."""
        self.reserved: int | None = None
        """This record is left to a front end, which scores it from edits that may not be stored yet."""
        self.current: int | None = None
        """This record is being scored now."""
        self._queue, self._settings, self._make_analyser = ScoringQueue(archive), settings, make_analyser
        self._loaded: tuple[str, Analyser] | None = None

    @property
    def loaded_analyser(self) -> "Analyser | None":
        return self._loaded[1] if self._loaded else None

    @property
    def passed_over(self) -> frozenset[int]:
        """These records could not be scored. They wait for `retry`, so that they cannot hold up the rest."""
        return self._queue.failed

    def analyser(self) -> "Analyser":
        """Returns the networks, and loads them first if need be. Only calls on `loop` may use it."""
        device = self._settings().device
        if self._loaded is None or self._loaded[0] != device:
            self._loaded = device, self._make_analyser(device)
        return self._loaded[1]

    def load(self) -> None:
        """Loads the networks in the background. No waiting record is scored before that."""
        self.loop.submit(self._load)

    def retry(self) -> None:
        self._queue.retry_failed()
        self.load()

    def _load(self) -> None:
        try:
            self.analyser()
        except Exception as error:
            self.load_failed.emit(explained(error))
        else:
            self.loaded.emit()
            self.loop.wake()

    def _score_next(self) -> bool:
        if self._loaded is None or self._loaded[0] != self._settings().device:
            return False
        self.current = self._queue.next_record(self.reserved)
        if self.current is None:
            return False
        try:
            record = self._queue.score(self.current, self._loaded[1])
        except Exception as error:
            self.current = None
            self.failed.emit(explained(error))
        else:
            self.current = None
            self.scored.emit(record)
        return True
