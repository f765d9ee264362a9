"""Finds the new and changed files of a folder tree by looking, which works on network shares too."""

# ruff: noqa: PTH116, PTH118, PTH120, PTH208
# Paths are plain strings here, because a hundred thousand Path objects are slow to make.

import os
import stat
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from pathlib import Path

from di_desktop.imaging.discovery.walk import is_content
from di_desktop.workflow.studies.watching import Stamp

_RECENT_COUNT = 100
"""So many of the folders and of the files that changed last are looked at each time."""
_TURN_COUNT = 1000
"""So many of the other folders and of the other files are looked at each time, in turn."""
_COARSE_SECONDS = 2.5
"""A file system's clock may tick this slowly, so a folder is listed again for so long after a change."""
_UNFINISHED_SUFFIXES = (".part", ".partial", ".filepart", ".tmp", ".crdownload")


@dataclass
class _Listing:
    lineage: tuple[str, ...]
    """The real paths from the root down to this folder, by which a loop of links is known."""
    stamp: Stamp | None = None
    changed_at: float = 0.0
    is_settled: bool = False
    names: set[str] = field(default_factory=set)


class _Turns:
    """Chooses the paths to look at, so that a look takes no longer however many there are."""

    def __init__(self, known: dict[str, _Listing] | dict[str, Stamp]) -> None:
        self._known, self._waiting = known, deque[str]()
        self._recent: dict[str, None] = {}

    def note(self, path: str) -> None:
        self._recent.pop(path, None)
        self._recent[path] = None
        if len(self._recent) > _RECENT_COUNT:
            del self._recent[next(iter(self._recent))]

    def take(self) -> list[str]:
        if not self._waiting:
            self._waiting.extend(self._known)
        turn = [self._waiting.popleft() for _ in range(min(_TURN_COUNT, len(self._waiting)))]
        return list(dict.fromkeys([*self._recent, *turn]))


class Folder:
    def __init__(self, root: Path, is_cancelled: Callable[[], bool] = lambda: False) -> None:
        self.unreadable: set[str] = set()
        """These folders could not be listed at their last look."""
        self._root, self._is_cancelled = str(root.absolute()), is_cancelled
        self._folders: dict[str, _Listing] = {self._root: _Listing((os.path.realpath(root),))}
        self._files: dict[str, Stamp] = {}
        self._folder_turns, self._file_turns = _Turns(self._folders), _Turns(self._files)

    def changes(self, also: Iterable[str] = ()) -> dict[str, Stamp | None]:
        """Returns the files that are new, changed or gone (None) since the last call. It looks at `also` for sure."""
        found: dict[str, Stamp | None] = {}
        folders, files = [self._root, *self.unreadable, *self._folder_turns.take()], [*also, *self._file_turns.take()]
        for path in dict.fromkeys(folders):
            if path in self._folders:
                self._look_into(path, found)
        for path in files:
            if path in self._files:
                self._look_at(path, found)
        present = (path for path, stamp in found.items() if stamp and path in self._files)
        for path in reversed(nlargest(_RECENT_COUNT, present, key=lambda path: self._files[path].changed_ns)):
            self._file_turns.note(path)
            for folder in self._folders_above(path):
                self._folder_turns.note(folder)
        return found

    def _look_into(self, folder: str, found: dict[str, Stamp | None]) -> None:
        listing, now = self._folders[folder], time.monotonic()
        try:
            stamp = Stamp.of(os.stat(folder))
            if stamp == listing.stamp and listing.is_settled:
                return
            names = set(os.listdir(folder))
        except OSError as error:
            if folder != self._root and isinstance(error, FileNotFoundError | NotADirectoryError):
                self._forget(folder, found)
            else:
                listing.stamp = None
                self.unreadable.add(folder)
            return
        self.unreadable.discard(folder)
        if stamp != listing.stamp:
            listing.stamp, listing.changed_at = stamp, now
            self._folder_turns.note(folder)
        listing.is_settled = now - listing.changed_at > _COARSE_SECONDS
        gone, new = listing.names - names, names if len(names) <= _RECENT_COUNT else names - listing.names
        listing.names = names
        for name in gone:
            self._forget(os.path.join(folder, name), found)
        for name in new:
            if is_content(name) and not name.lower().endswith(_UNFINISHED_SUFFIXES) and not self._is_cancelled():
                self._look_at(os.path.join(folder, name), found)

    def _look_at(self, path: str, found: dict[str, Stamp | None]) -> None:
        try:
            status = os.stat(path)
        except FileNotFoundError:
            self._forget(path, found)
            return
        except OSError:  # It is offered as a file all the same, so that reading it names the cause.
            if path not in self._files:
                self._files[path] = found[path] = Stamp(0, 0, 0)
            return
        if stat.S_ISREG(status.st_mode) and self._files.get(path) != (stamp := Stamp.of(status)):
            self._files[path] = found[path] = stamp
        elif stat.S_ISDIR(status.st_mode) and path not in self._folders:
            if self._files.pop(path, None):
                found[path] = None
            lineage = self._folders[os.path.dirname(path)].lineage
            if (real := os.path.realpath(path)) not in lineage:
                self._folders[path] = _Listing((*lineage, real))
                self._look_into(path, found)

    def _forget(self, path: str, found: dict[str, Stamp | None]) -> None:
        folder, name = os.path.split(path)
        if parent := self._folders.get(folder):
            parent.names.discard(name)  # It counts as new if it comes back.
        if self._files.pop(path, None):
            found[path] = None
        if listing := self._folders.pop(path, None):
            self.unreadable.discard(path)
            for each in listing.names:
                self._forget(os.path.join(path, each), found)

    def _folders_above(self, path: str) -> Iterator[str]:
        return (folder for folder in map(str, Path(path).parents) if folder in self._folders)
