"""Builds the parts that outlive a window, connects them, and closes them."""

import gc
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from zlib import crc32

from PySide6.QtCore import QObject, QSettings, QTimer

from di_desktop.domain.messages import msg
from di_desktop.records.archive import Archive, open_archive
from di_desktop.service.scoring import AnalyserMaker, load_analyser
from di_desktop.service.service import POLL_SECONDS, Service
from di_desktop.settings.folders import settings_folder
from di_desktop.settings.preferences import Settings
from di_desktop.ui.state.department import Department
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.exporting import Exporting
from di_desktop.ui.state.importing import Importing
from di_desktop.ui.state.notifications import Notifications
from di_desktop.ui.state.opening import Opening
from di_desktop.ui.state.outbox import Outbox
from di_desktop.ui.state.pacs import PacsConnection
from di_desktop.ui.state.preferences import Preferences
from di_desktop.ui.state.queries import Queries
from di_desktop.ui.state.refitting import Refitting
from di_desktop.ui.state.saving import Saving
from di_desktop.ui.state.scoring import Scoring
from di_desktop.ui.state.worker import Worker
from di_desktop.ui.state.worklist import Worklist
from di_desktop.workflow.site.rules import follow_rules

_LAST_RECORD_KEY = "study"
"""The stored `window.ini` files have the open record under this key."""
_LOOK_AHEAD_MILLISECONDS = 80
"""This delay lets the open record be drawn before the next one is decoded."""


class Session(QObject):
    """Owns the parts. Only `app` and `MainWindow` see it, and every other part is handed the few that it needs."""

    def __init__(
        self, settings: Settings, make_analyser: AnalyserMaker = load_analyser, archive: Archive | None = None
    ) -> None:
        """Takes over an open archive, or opens the one that the settings name. Raises ProductError if it cannot."""
        super().__init__()
        self.archive = archive = archive or open_archive(settings)
        self.preferences = Preferences(settings, self, follow_rules(archive))
        self.service = service = Service(archive, self.preferences.settings, make_analyser)
        self.window_state = QSettings(str(settings_folder() / "window.ini"), QSettings.Format.IniFormat, self)
        """It keeps the layout and where the reader left off, and nothing of a patient."""
        self._last_record_key = _last_record_key(settings, archive)
        self.department = Department(archive, self.preferences, self)
        self.editor = editor = Editor(self, archive.user)
        self.notifications = notifications = Notifications(self)
        self.queries = Queries(archive, notifications, self)
        self.saving = Saving(editor, archive, self)
        self.opening = Opening(editor, archive, self.saving.drafts, self)
        self.worklist = Worklist(editor, archive, self)
        self.importing = Importing(archive, self.opening, self.preferences, notifications, self)
        self.exporting = Exporting(editor, archive, self.saving.drafts, notifications, self)
        self.scoring = Scoring(editor, service.scorer, self)
        self.pacs = PacsConnection(service.receiver, notifications, self)
        self.outbox = Outbox(service.sender, archive, notifications, self)
        self.refitting = Refitting(service.refitter, self.window_state, self)
        self.pdf_worker = Worker(self)
        """It writes the open record's PDF and renders its pages."""
        self._polling = QTimer(self, interval=round(1000 * POLL_SECONDS))
        """At each tick, failed saves are tried again and another window's changes are shown."""
        self._looking_ahead = QTimer(self, singleShot=True, interval=_LOOK_AHEAD_MILLISECONDS)
        self._connect()

    def start(self, paths: Sequence[Path]) -> None:
        """Opens the paths or the last record, and then starts the service, whose torch would delay the first image."""
        last = str(self.window_state.value(self._last_record_key))
        if paths:
            self.importing.add(paths)
        elif last.isdecimal():
            self.opening.reopen(int(last))
        self.worklist.refresh()
        self.department.start()
        self.opening.changed.connect(self._start_service)
        self.importing.changed.connect(self._start_service)
        self._start_service()

    def close(self) -> None:
        self._polling.stop()
        self.department.close()
        self.opening.cancel()
        for jobs in (self.importing, self.exporting, self.pacs.fetching):
            jobs.stop()
        self.saving.close()
        self.window_state.setValue(self._last_record_key, self.editor.record_id or "")
        self.window_state.sync()
        for part in (self.importing, self.exporting, self.pacs, self.service, self.worklist):
            part.close()
        for worker in (self.opening.worker, self.outbox.worker, self.queries, self.pdf_worker):
            worker.close()
        self.archive.close()

    def _connect(self) -> None:
        for stored in (self.saving.stored, self.scoring.stored, self.importing.stored, self.pacs.stored):
            stored.connect(self.worklist.refresh)
        for failed in (self.saving.failed, self.worklist.failed):
            failed.connect(self.notifications.fail)
        self.opening.failed.connect(self.notifications.fail_unless_offline)
        self.department.stirred.connect(self.worklist.refresh)
        self.department.stirred.connect(self.saving.refresh)
        self.editor.voided.connect(self._tell_voided)
        self.worklist.refreshed.connect(self._wake_scorer)
        self.preferences.changed.connect(self._apply_settings)
        self.saving.reframed.connect(self.opening.open)
        self.outbox.changed.connect(self.saving.sync)
        self.saving.worker.subscribe(self.service.fingerprinter.copy_found, self.saving.sync)
        self.editor.opened.connect(self._fingerprint)
        self.editor.opened.connect(self._looking_ahead.start)
        self.scoring.loaded.connect(self._import_pdf_writer)
        self._looking_ahead.timeout.connect(self._look_ahead)
        self._polling.timeout.connect(self._poll)

    def _start_service(self) -> None:
        is_first_image_due = self.opening.is_busy or (self.importing.current and not self.editor.case)
        if not (is_first_image_due or self._polling.isActive()):
            self._polling.start()
            self.service.start()

    def _apply_settings(self) -> None:
        self.service.apply(self.preferences.settings)

    def _tell_voided(self) -> None:
        self.notifications.alert(msg("Your edit has taken this report out of review. It must be submitted again."))

    def _wake_scorer(self) -> None:
        self.service.scorer.loop.wake()

    def _fingerprint(self) -> None:
        if self.editor.record and self.editor.radiograph:
            self.service.fingerprinter.take(self.editor.record, self.editor.radiograph)

    def _import_pdf_writer(self) -> None:
        """Imports the PDF writer in the background, so that the first signature does not wait for it.

        pyqtgraph must not be imported this way: PySide crashes if two threads load its classes.
        """
        self.pdf_worker.run(
            lambda: import_module("di_desktop.reports.pdf"), lambda _: gc.freeze(), self.notifications.fail
        )

    def _look_ahead(self) -> None:
        following = self.worklist.neighbour(self.editor.record_id, 1)
        if following and self.editor.case and not self.opening.is_busy:
            self.opening.look_ahead(following)

    def _poll(self) -> None:
        if not self.saving.is_busy:
            self.saving.sync()


def _last_record_key(settings: Settings, archive: Archive) -> str:
    """Gives each shared archive and login a key of its own, because an id names another child in another archive."""
    if archive.user is None:
        return _LAST_RECORD_KEY
    return f"{_LAST_RECORD_KEY}_{crc32(f'{settings.database} {archive.user.login}'.encode()):x}"
