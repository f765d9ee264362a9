"""Reads the archive for dialogs and commands, which must not wait for it on the GUI thread."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject

from di_desktop.records.archive import Archive
from di_desktop.ui.state.notifications import Notifications
from di_desktop.ui.state.worker import Task, Worker

Result = TypeVar("Result")


class Queries(Worker):
    def __init__(self, archive: Archive, notifications: Notifications, parent: QObject) -> None:
        super().__init__(parent)
        self._archive, self._notifications = archive, notifications

    def ask(self, query: Callable[[Archive], Result], done: Callable[[Result], object]) -> Task:
        """Runs the query and passes its answer to `done`. A failure becomes an alert."""
        return self.run(partial(query, self._archive), done, self._notifications.fail)
