"""Holds the networks, and scores the waiting records one at a time."""

import gc
import time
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
    gc.freeze()  # Each full collection would otherwise hold every thread while it walks the libraries' objects.
    return analyser


class Scorer:
    def __init__(
        self,
        archive: Archive,
        settings: Callable[[], Settings],
        make_analyser: AnalyserMaker,
        holder: str | None = None,
    ) -> None:
        """`holder` names a process that runs unattended: see `ScoringQueue`."""
        self.loaded: Event[[]] = Event()
        self.load_failed: Event[[ProductError]] = Event()
        self.scored: Event[[Record | None]] = Event()
        """It carries the record as now stored, or None for one that was deleted or signed meanwhile."""
        self.failed: Event[[ProductError]] = Event()
        self.loop = Loop(self._score_next, self.failed.emit)
        """A front end submits its own work with the networks here, and so goes ahead of the waiting records."""
        self.reserved: int | None = None
        """This record is left to a front end, which scores it from edits that may not be stored yet."""
        self.takes_suspects = True
        """Of a process's scorers, only one may: see `ScoringQueue.claim_next`."""
        self.current: int | None = None
        """This record is being scored now."""
        self.started_at = 0.0
        """`current` was begun at this monotonic time."""
        self.load_failure: ProductError | None = None
        self._queue = ScoringQueue(archive, settings, holder)
        self._settings, self._make_analyser = settings, make_analyser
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
            self.load_failure = explained(error)
            self.load_failed.emit(self.load_failure)
        else:
            self.load_failure = None
            self.loaded.emit()
            self.loop.wake()

    def _score_next(self) -> bool:
        if self._loaded is None or self._loaded[0] != self._settings().device:
            return False
        with self._queue.claim_next(self.reserved, self.takes_suspects) as record_id:
            if record_id is None:
                return False
            self.started_at, self.current = time.monotonic(), record_id
            try:
                record = self._queue.score(record_id, self._loaded[1])
            except Exception as error:
                self.current = None
                if record_id not in self.passed_over:  # The archive is away, so the next wake tries again.
                    raise
                self.failed.emit(explained(error))
            else:
                self.current = None
                self.scored.emit(record)
        return True
