"""Takes the files that appear in a watched folder into the archive."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.records.archive import Archive
from di_desktop.records.errors import ArchiveError
from di_desktop.records.outbox import PRELIMINARY_SECONDS
from di_desktop.service.events import Event
from di_desktop.service.folder import Folder
from di_desktop.service.threads import Loop, explained
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.watching import Stamp, take, unread

SETTLE_SECONDS = 0.9
"""A file is first read when it has not changed for so long."""
_RETRY_SECONDS = 10.0
_STEP_SECONDS = 1.0
"""After taking files for so long, it looks for newer ones."""
_BULK_COUNT = 100
"""Where more old files than this turn up together, an archive has been copied in."""
_UNREADABLE = msg("The watched folder, or something in it, cannot be read. Check the share and the permissions.")


@dataclass
class _Waiting:
    stamp: Stamp
    is_new: bool
    seen_at: float
    patience_seconds: float = SETTLE_SECONDS
    failure: ProductError | None = None
    is_resumed: bool = False


class Watcher:
    """Looks at the folder whenever its loop is woken. Its events name no file, because a name may be a patient's."""

    def __init__(self, archive: Archive, settings: Callable[[], Settings], root: Path) -> None:
        self.stored: Event[[]] = Event()
        self.turned_away: Event[[ProductError]] = Event()
        self.left_out: Event[[]] = Event()
        """An image named none of the site's procedures."""
        self.loop = Loop(self._step)
        self._archive, self._settings, self._folder = archive, settings, Folder(root, self.loop.is_closed)
        self._found: dict[str, Stamp] = {}
        """The archive has yet to be asked about these files."""
        self._waiting: dict[str, _Waiting] = {}

    @property
    def failure(self) -> ProductError | None:
        unreadable = ProductError(_UNREADABLE) if self._folder.unreadable else None
        failures = (each.failure for each in list(self._waiting.values()))
        return self.loop.failure or unreadable or next(filter(None, failures), None)

    def _step(self) -> bool:
        self._look()
        now = time.monotonic()
        ready = [path for path, file in self._waiting.items() if now - file.seen_at >= file.patience_seconds]
        # New files go in the order in which they came, and ahead of the old ones.
        for path in sorted(ready, key=lambda path: (not self._waiting[path].is_new, self._waiting[path].stamp[1:])):
            if self.loop.is_closed() or time.monotonic() > now + _STEP_SECONDS:
                return True
            self._take(path, self._waiting[path])
        return False

    def _look(self) -> None:
        stalled = [path for path, file in self._waiting.items() if file.patience_seconds > SETTLE_SECONDS]
        for path, stamp in self._folder.changes(stalled).items():
            self._waiting.pop(path, None)
            self._found.pop(path, None)
            if stamp:
                self._found[path] = stamp
        files, now = unread(self._archive, list(self._found.items()), self._settings()), time.monotonic()
        self._found.clear()
        since_ns = time.time_ns() - PRELIMINARY_SECONDS * 1e9
        old_count = sum(stamp.modified_ns < since_ns for _, stamp in files)
        is_bulk = bool(old_count) and old_count + self._old_count(since_ns) > _BULK_COUNT
        for path, stamp in files:
            self._waiting[path] = _Waiting(stamp, max(stamp.modified_ns, stamp.changed_ns) > since_ns, now)
        if is_bulk:
            for file in self._waiting.values():
                file.is_new &= file.stamp.modified_ns > since_ns

    def _old_count(self, since_ns: float) -> int:
        return sum(file.stamp.modified_ns < since_ns for file in self._waiting.values())

    def _take(self, path: str, file: _Waiting) -> None:
        still_seconds = time.monotonic() - file.seen_at
        try:
            taken = take(self._archive, path, file.stamp, still_seconds, file.is_new, self._settings(), file.is_resumed)
        except Exception as error:
            file.patience_seconds = still_seconds + _RETRY_SECONDS  # The other files go on meanwhile.
            file.is_resumed = isinstance(error, ArchiveError)
            if not isinstance(error, FileNotFoundError):
                file.failure = ProductError(_UNREADABLE) if isinstance(error, OSError) else explained(error)
            if file.is_resumed:
                raise
            return
        if taken.patience_seconds:
            file.patience_seconds, file.failure, file.is_resumed = taken.patience_seconds, None, False
            return
        del self._waiting[path]
        if taken.new_count:
            self.stored.emit()
        if taken.refusal:
            self.turned_away.emit(ProductError(taken.refusal))
        for _ in range(taken.other_procedures):
            self.left_out.emit()
