"""Runs the DICOM listener, and stores the images that reach us from the PACS."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from di_desktop.domain.errors import ProductError
from di_desktop.imaging.source import Source
from di_desktop.pacs.connect import connect
from di_desktop.pacs.interface import Pacs
from di_desktop.records.archive import Archive
from di_desktop.service.events import Event
from di_desktop.service.threads import Loop, explained
from di_desktop.settings.pacs import PacsSettings
from di_desktop.settings.preferences import Settings

if TYPE_CHECKING:
    from di_desktop.pacs.dimse.listener import Listener


class Receiver:
    def __init__(self, archive: Archive, settings: Callable[[], Settings]) -> None:
        self.stored: Event[[]] = Event()
        """A new image is in the archive."""
        self.turned_away: Event[[ProductError]] = Event()
        """A pushed image was not stored, and its sender was told so."""
        self.left_out: Event[[]] = Event()
        """A pushed image named none of the site's procedures. It was confirmed and dropped."""
        self.listening_changed: Event[[]] = Event()
        self.listening_failed: Event[[ProductError]] = Event()
        self.loop = Loop(self._follow_settings, self.listening_failed.emit)
        """Waking it starts, restarts or stops the listener, as the settings say."""
        self._archive, self._settings = archive, settings
        self._listening: tuple[PacsSettings, Listener] | None = None

    @property
    def port(self) -> int | None:
        """The listener has this port open. It is None while there is no listener."""
        listening = self._listening
        return listening[0].listener.port if listening else None

    def pacs(self) -> Pacs:
        """Returns a client of the PACS, whose C-MOVEs arrive at our listener. The first call is slow."""
        listening = self._listening
        return connect(self._settings().pacs, listening[1] if listening else None)

    def store(self, content: bytes) -> int | None:
        """Archives a fetched file, and returns its record's id or None if it is no image. It may raise ProductError."""
        from di_desktop.workflow.studies.importing import import_received  # pydicom is slow to import.

        settings = self._settings()
        arrival = import_received(self._archive, content, settings.undeclared_encoding, settings.standard)
        if arrival and arrival.is_new:
            self.stored.emit()
        return arrival.record_id if arrival else None

    def close(self) -> None:
        self.loop.close()
        self._stop_listening()

    def _follow_settings(self) -> None:
        settings = self._settings().pacs
        if self._listening and self._listening[0] == settings:
            return
        self._stop_listening()
        if settings.listener.enabled:
            from di_desktop.pacs.dimse.listener import Listener  # pynetdicom is slow to import.

            listener = Listener(
                settings, partial(self._receive, self._store_pushed), partial(self._receive, self.store)
            )
            listener.start()
            self._listening = settings, listener
            self.listening_changed.emit()

    def _stop_listening(self) -> None:
        listening, self._listening = self._listening, None
        if listening:
            listening[1].stop()
            self.listening_changed.emit()

    def _store_pushed(self, content: bytes) -> None:
        from di_desktop.workflow.studies.importing import OtherProcedureError, import_unattended  # slow to import

        try:
            arrival = import_unattended(self._archive, Source.of_bytes(content), self._settings())
        except OtherProcedureError:
            self.left_out.emit()
        else:
            if arrival and arrival.is_new:
                self.stored.emit()

    def _receive(self, store: Callable[[bytes], object], content: bytes) -> None:
        try:
            store(content)
        except Exception as error:
            self.turned_away.emit(explained(error))
            raise  # The sender must not be told of success.
