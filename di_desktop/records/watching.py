"""Tells a program that the archive has changed, whoever changed it."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing

from di_desktop.records.database import Database
from di_desktop.records.errors import ArchiveError

_INTERVAL_SECONDS = 0.25
_RETRY_SECONDS = 1.0

_log = logging.getLogger(__name__)


class Watch:
    """Calls `on_change` in a thread of its own, at most four times a second, until it is closed.

    It also calls when it begins to watch and when a lost connection is back, because it may have missed a change.
    """

    def __init__(
        self, database: Database, on_change: Callable[[], object], on_failure: Callable[[ArchiveError], object]
    ) -> None:
        self._database, self._on_change, self._on_failure = database, on_change, on_failure
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="archive watch", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join(_RETRY_SECONDS)  # An attempt to connect may take longer, and calls nobody afterwards.

    def _run(self) -> None:
        is_failing = False
        while not self._closed.is_set():
            try:
                with closing(self._database.changes()) as changes:
                    for has_changed in changes:
                        is_failing = False
                        if has_changed:
                            self._tell(self._on_change)
                        if self._closed.wait(_INTERVAL_SECONDS):
                            return
            except ArchiveError as error:
                if not is_failing:
                    self._tell(self._on_failure, error)
                is_failing = True
                self._closed.wait(_RETRY_SECONDS)

    def _tell(self, listener: Callable[..., object], *arguments: object) -> None:
        try:
            if not self._closed.is_set():
                listener(*arguments)
        except Exception:  # The next change must still be told.
            _log.exception("A listener to the archive failed.")
