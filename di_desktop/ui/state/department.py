"""Follows a shared archive: its changes, whoever made them, and the rules that it sets."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.records.archive import Archive
from di_desktop.records.department import Role
from di_desktop.records.watching import Watch
from di_desktop.service.threads import Loop
from di_desktop.ui.state.preferences import Preferences
from di_desktop.ui.state.worker import Task, Worker
from di_desktop.workflow.site.rules import Rules, follow_rules, set_rules
from di_desktop.workflow.studies.roles import has_role


class Department(QObject):
    """It does nothing for the embedded archive, which has no `user`."""

    stirred = Signal()
    """The archive has changed, or the connection to it has dropped or come back."""

    def __init__(self, archive: Archive, preferences: Preferences, parent: QObject) -> None:
        super().__init__(parent)
        self.user, self._archive, self._preferences = archive.user, archive, preferences
        self._loop = Loop(self._follow)
        self.worker = Worker(self, self._loop)
        self._watch: Watch | None = None

    def has_role(self, role: Role) -> bool:
        return has_role(self.user, role)

    def start(self) -> None:
        if self.user:
            self.worker.run(self._begin_watching, lambda _: None, lambda _: None)

    def set_rules(
        self, rules: Rules, shown: Rules, done: Callable[[], object], failed: Callable[[ProductError], object]
    ) -> Task:
        def work() -> None:
            set_rules(self._archive, rules, shown)
            self._follow()

        return self.worker.run(work, lambda _: done(), failed)

    def close(self) -> None:
        self.worker.close()
        if self._watch:
            self._watch.close()

    def _begin_watching(self) -> None:
        self._watch = self._archive.watch(self._stir, lambda error: self._stir())

    def _stir(self) -> None:
        self._loop.wake()
        self.worker.post(self.stirred.emit)

    def _follow(self) -> None:
        self.worker.post(partial(self._preferences.follow, follow_rules(self._archive)))
