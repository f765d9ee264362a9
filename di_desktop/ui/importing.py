"""Files, folders, discs and zips into the archive. The first image opens, and the rest join the worklist."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal

from di_desktop.domain.messages import msg
from di_desktop.records.archive import Archive
from di_desktop.ui.chores import Chore, Chores
from di_desktop.ui.news import News

if TYPE_CHECKING:
    from di_desktop.workflow.studies.importing import Arrival, Imported


class Importing(Chores):
    stored = Signal()
    _first_arrived = Signal(object, int)

    def __init__(self, archive: Archive, news: News, parent: QObject) -> None:
        super().__init__(parent)
        self._archive, self._news = archive, news
        self._first_arrived.connect(self._hand_over, Qt.ConnectionType.QueuedConnection)

    def add(self, paths: Sequence[Path], encoding: str, take_first: Callable[[int], None]) -> None:
        job = partial(self._import, paths, encoding, take_first)
        self.start(msg("Looking for radiographs"), job, self._tell, self._news.fail)

    def _import(
        self, paths: Sequence[Path], encoding: str, take_first: Callable[[int], None], chore: Chore
    ) -> "Imported":
        from di_desktop.workflow.studies.importing import import_paths  # pydicom is slow to import

        copying = msg("Copying into the archive")

        def arrived(arrival: "Arrival") -> None:
            if chore.label is not copying:
                chore.label = copying
                self._first_arrived.emit(take_first, arrival.study)
            if arrival.is_new:
                self.stored.emit()

        return import_paths(self._archive, paths, encoding, chore.advance, chore.stop.is_set, arrived)

    def _hand_over(self, take_first: Callable[[int], None], study: int) -> None:
        take_first(study)

    def _tell(self, imported: "Imported") -> None:
        new = sum(arrival.is_new for arrival in imported.arrivals)
        if known := len(imported.arrivals) - new:
            self._news.announced.emit(msg("Images added: {new}. Already there: {known}.", new=new, known=known))
        elif new or not imported.refused:
            self._news.announced.emit(msg("Images added: {new}.", new=new))
        refused = [(str(omission.source), omission.reason) for omission in imported.refused]
        if len(refused) == 1 and not imported.arrivals:
            self._news.alert(msg("The file was not opened. {cause}", cause=refused[0][1]))
        elif refused:
            self._news.alert(msg("Files that could not be opened: {count}.", count=len(refused)), refused)
        if imported.left_out:
            cause = imported.failure or msg("Cancelled.")
            self._news.alert(msg("Images not added: {count}. {cause}", count=imported.left_out, cause=cause))
