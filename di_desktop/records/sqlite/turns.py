"""Keeps two programs on one computer from doing the same background work."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from di_desktop.records.department import Task
from di_desktop.records.sqlite.scratch import locked

_LOCKS_PER_TASK = 16
"""Records share so many lock files. One whose file is taken only waits a little longer."""


@contextmanager
def first_free(folder: Path, task: Task, record_ids: Sequence[int]) -> Iterator[int | None]:
    """Locks the first record that is free, and gives its id."""
    with ExitStack() as held:
        yield next((each for each in record_ids if _lock(held, folder / f"turn-{task}-{each % _LOCKS_PER_TASK}")), None)


def _lock(held: ExitStack, path: Path) -> bool:
    """Returns False if another has the lock. Where the disk allows none, the work goes on: it is safe to repeat."""
    try:
        held.enter_context(locked(path))
    except sqlite3.Error as error:
        return error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY
    return True
