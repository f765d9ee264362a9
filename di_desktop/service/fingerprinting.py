"""Fingerprints the archived images, so that one which is filed under two patients is noticed."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from di_desktop.domain.radiograph import Radiograph
from di_desktop.records.archive import Archive
from di_desktop.records.record import Record
from di_desktop.service.events import Event
from di_desktop.service.threads import Loop
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.fingerprints import catch_up, fingerprint
from di_desktop.workflow.studies.headers import refresh_header


class Fingerprinter:
    """Takes a few images at each wake. A failure is passed over, because signing tries again and reports it."""

    def __init__(self, archive: Archive, settings: Callable[[], Settings]) -> None:
        self.copy_found: Event[[]] = Event()
        """An image has turned out to be in the archive twice, or a draft's header reads otherwise now."""
        self.loop = Loop(self._catch_up)
        self._archive, self._settings = archive, settings

    def take(self, record: Record, radiograph: Radiograph) -> None:
        """Fingerprints a record whose image the caller has just decoded."""
        self.loop.submit(partial(self._take, record.id, None if record.frame else radiograph))

    def _take(self, record_id: int, first_frame: Radiograph | None) -> None:
        with suppress(Exception):  # The image stays pending, so the loop comes to it.
            is_changed = refresh_header(self._archive, record_id, self._settings().undeclared_encoding)
            if fingerprint(self._archive, record_id, first_frame) or is_changed:
                self.copy_found.emit()

    def _catch_up(self) -> None:
        if catch_up(self._archive, is_cancelled=self.loop.is_closed, encoding=self._settings().undeclared_encoding):
            self.copy_found.emit()
