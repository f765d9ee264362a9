"""Puts the loops together, and wakes them."""

import threading
from itertools import count

from di_desktop.records.archive import Archive
from di_desktop.service.fingerprinting import Fingerprinter
from di_desktop.service.receiving import Receiver
from di_desktop.service.refitting import Refitter
from di_desktop.service.scoring import AnalyserMaker, Scorer, load_analyser
from di_desktop.service.sending import OutboxSender
from di_desktop.settings.preferences import Settings

POLL_SECONDS = 3.0
"""The loops look this often for work that another process has left in the archive."""
_POLLS_BETWEEN_REFITS = 20


class Service:
    """Receives, scores and sends from `start` until `close`. Subscribe to its parts' events before you start it.

    All waiting work is in the archive, so a service that is killed loses none. The caller closes the archive.
    """

    def __init__(self, archive: Archive, settings: Settings, make_analyser: AnalyserMaker = load_analyser) -> None:
        self._settings, self._closing = settings, threading.Event()
        self.receiver = Receiver(archive, lambda: self._settings)
        self.scorer = Scorer(archive, lambda: self._settings, make_analyser)
        self.sender = OutboxSender(archive, lambda: self._settings, self.receiver.pacs)
        self.fingerprinter = Fingerprinter(archive, lambda: self._settings)
        self.refitter = Refitter(archive, self.scorer)
        self.receiver.stored.subscribe(self.scorer.loop.wake)
        self.scorer.loaded.subscribe(self.refitter.loop.wake)

    def start(self) -> None:
        """Starts the loops and returns at once. Call it only once."""
        self.scorer.load()
        self.receiver.loop.wake()
        self.sender.loop.wake()
        threading.Thread(target=self._poll, daemon=True).start()

    def apply(self, settings: Settings) -> None:
        """Goes on with other settings, and restarts the listener or reloads the networks where they ask for it."""
        before, self._settings = self._settings, settings
        self.receiver.loop.wake()
        self.sender.loop.wake()
        if settings.device != before.device:
            self.scorer.load()

    def close(self) -> None:
        """Stops the loops, and waits for the image or the report that each is working on."""
        self._closing.set()
        self.receiver.close()
        for part in (self.refitter, self.fingerprinter, self.scorer, self.sender):
            part.loop.close()

    def _poll(self) -> None:
        for number in count(1):
            if self._closing.wait(POLL_SECONDS):
                return
            if not self.scorer.loop.is_busy:  # Scoring fingerprints the images that it decodes.
                self.fingerprinter.loop.wake()
            if number % _POLLS_BETWEEN_REFITS == 0:
                self.refitter.loop.wake()
            self.scorer.loop.wake()
            self.sender.loop.wake()
