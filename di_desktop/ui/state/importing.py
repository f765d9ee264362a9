"""Imports files, folders, discs and zips. The first image opens, and the rest join the worklist."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.messages import msg
from di_desktop.records.archive import Archive
from di_desktop.ui.state.jobs import Job, Jobs
from di_desktop.ui.state.notifications import Notifications
from di_desktop.ui.state.opening import Opening
from di_desktop.ui.state.preferences import Preferences

if TYPE_CHECKING:
    from di_desktop.workflow.studies.importing import Arrival, Imported


class Importing(Jobs):
    stored = Signal()

    def __init__(
        self,
        archive: Archive,
        opening: Opening,
        preferences: Preferences,
        notifications: Notifications,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._archive, self._opening = archive, opening
        self._preferences, self._notifications = preferences, notifications

    def add(self, paths: Sequence[Path]) -> None:
        encoding = self._preferences.settings.undeclared_encoding
        work = partial(self._import, paths, encoding, self._opening.expect_arrival())
        self.start(msg("Looking for radiographs"), work, self._tell, self._notifications.fail)

    def _import(self, paths: Sequence[Path], encoding: str, take_first: Callable[[int], None], job: Job) -> "Imported":
        from di_desktop.workflow.studies.importing import import_paths  # pydicom is slow to import.

        copying = msg("Copying into the archive")

        def arrived(arrival: "Arrival") -> None:
            if job.label is not copying:
                job.label = copying
                self._worker.post(partial(take_first, arrival.record_id))
            if arrival.is_new:
                self.stored.emit()

        return import_paths(self._archive, paths, encoding, job.advance, job.stop.is_set, arrived)

    def _tell(self, imported: "Imported") -> None:
        new = sum(arrival.is_new for arrival in imported.arrivals)
        if known := len(imported.arrivals) - new:
            self._notifications.announced.emit(
                msg("Images added: {new}. Already there: {known}.", new=new, known=known)
            )
        elif new or not imported.refused:
            self._notifications.announced.emit(msg("Images added: {new}.", new=new))
        refused = [(str(omission.source), omission.reason) for omission in imported.refused]
        if len(refused) == 1 and not imported.arrivals:
            self._notifications.alert(msg("The file was not opened. {cause}", cause=refused[0][1]))
        elif refused:
            self._notifications.alert(msg("Files that could not be opened: {count}.", count=len(refused)), refused)
        if imported.left_out:
            cause = imported.failure or msg("Cancelled.")
            self._notifications.alert(msg("Images not added: {count}. {cause}", count=imported.left_out, cause=cause))
