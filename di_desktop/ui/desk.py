"""What outlives a window: the settings, the archive, the open study and the threads that work on them."""

import gc
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from di_desktop.records.archive import Archive
from di_desktop.settings.folders import archive_folder, settings_folder
from di_desktop.settings.preferences import Settings, save_settings
from di_desktop.ui.chores import Chores
from di_desktop.ui.editor import Editor
from di_desktop.ui.fingerprinting import Fingerprinting
from di_desktop.ui.importing import Importing
from di_desktop.ui.news import News
from di_desktop.ui.opening import Opening
from di_desktop.ui.pacs.exchange import Exchange
from di_desktop.ui.saving import Saving
from di_desktop.ui.scoring import AnalyserMaker, Scoring, load_analyser
from di_desktop.ui.worker import Worker
from di_desktop.ui.worklist.model import Worklist
from di_desktop.workflow.studies.editing import confirmed_worksheets, lines

_ROUND_MILLISECONDS = 3000
"""How often failed saves are tried again, and another window's changes and the outbox are looked at."""
_GLANCE_MILLISECONDS = 80
"""The open study is drawn before the next is decoded."""


class Desk(QObject):
    language_changed = Signal()

    def __init__(self, settings: Settings, make_analyser: AnalyserMaker = load_analyser) -> None:
        """Raises ProductError where the archive cannot be opened."""
        super().__init__()
        self.settings = settings
        self.memory = QSettings(str(settings_folder() / "window.ini"), QSettings.Format.IniFormat, self)
        """The layout and where the reader left off. It holds nothing of a patient."""
        self.archive = archive = Archive(archive_folder())
        self.editor, self.news = Editor(self), News(self)
        self.saving = Saving(self.editor, archive, self)
        self.opening = Opening(self.editor, archive, self.saving.drafts, self)
        self.scoring = Scoring(self.editor, archive, settings.device, make_analyser, self)
        self.worklist = Worklist(self.editor, archive, self)
        self.importing, self.exporting = Importing(archive, self.news, self), Chores(self)
        self.exchange = Exchange(archive, self.news, self)
        self.fingerprinting = Fingerprinting(self.editor, archive, self)
        self.outputs = Worker(self)
        """The thread that writes the open study's PDF and renders its pages."""
        for stored in (self.saving.stored, self.scoring.stored, self.importing.stored, self.exchange.stored):
            stored.connect(self.worklist.refresh)
        for failed in (self.saving.failed, self.opening.failed, self.worklist.failed):
            failed.connect(self.news.fail)
        self.worklist.refreshed.connect(self.scoring.wake)
        self.saving.reframed.connect(self.opening.open)
        self.exchange.sent.connect(self.saving.sync)
        self.fingerprinting.found.connect(self.saving.sync)
        self._glance = QTimer(self, singleShot=True, interval=_GLANCE_MILLISECONDS)
        self._glance.timeout.connect(self._look_ahead)
        self.editor.opened.connect(self._glance.start)
        self.scoring.loaded.connect(self._import_ahead)
        self._rounds = QTimer(self, interval=_ROUND_MILLISECONDS)
        self._rounds.timeout.connect(self._go_round)

    def start(self, paths: Sequence[Path]) -> None:
        """Importing torch would delay the first image, so the networks and the PACS wait for it."""
        last = str(self.memory.value("study"))
        if paths:
            self.open_paths(paths)
        elif last.isdecimal() and lines(self.archive, [int(last)]):
            self.opening.open(int(last))
        self.worklist.refresh()
        self.opening.changed.connect(self._warm_up)
        self.importing.changed.connect(self._warm_up)
        self._warm_up()

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.importing.add(paths, self.settings.undeclared_encoding, self.opening.promise())

    def worksheets(self) -> list[int]:
        """For a site's own fits. It is called off the GUI thread."""
        self.saving.drafts.store()
        return confirmed_worksheets(self.archive)

    def adopt(self, settings: Settings) -> None:
        """Raises OSError where they cannot be saved."""
        save_settings(settings)
        before, self.settings = self.settings, settings
        self.exchange.set_up(settings)
        if settings.device != before.device:
            self.scoring.load(settings.device)
        if settings.window_language != before.window_language:
            self.language_changed.emit()

    def close(self) -> None:
        self._rounds.stop()
        self.opening.cancel()
        self.importing.stop()
        self.exporting.stop()
        self.saving.worker.close()
        self.saving.drafts.store()
        self.memory.setValue("study", self.editor.study or "")
        self.memory.sync()
        self.exchange.close()
        self.fingerprinting.close()
        for part in (self.opening, self.importing, self.exporting, self.scoring, self.worklist):
            part.worker.close()
        self.outputs.close()
        self.archive.close()

    def _warm_up(self) -> None:
        is_first_image_due = self.opening.is_busy or (self.importing.current and not self.editor.case)
        if not (is_first_image_due or self._rounds.isActive()):
            self._rounds.start()
            self.scoring.load(self.settings.device)
            self.exchange.set_up(self.settings)

    def _import_ahead(self) -> None:
        """Or the first signature would wait for it. Never pyqtgraph: PySide crashes if two threads load its classes."""
        self.outputs.run(lambda: import_module("di_desktop.reports.pdf"), lambda _: gc.freeze(), self.news.fail)

    def _look_ahead(self) -> None:
        if (
            not self.opening.is_busy
            and self.editor.case
            and (following := self.worklist.neighbour(self.editor.study, 1))
        ):
            self.opening.look_ahead(following)

    def _go_round(self) -> None:
        if not self.saving.is_busy:
            self.saving.sync()
        self.exchange.send()
        if not (self.scoring.is_running or self.importing.current):  # scoring fingerprints the images that it decodes
            self.fingerprinting.catch_up()
