"""Runs the loops with nobody to watch them: whatever fails is tried again, and the heartbeat says what is failing."""

import os
import platform
import threading
import time
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path
from uuid import uuid4

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.records.archive import Archive
from di_desktop.records.errors import ArchiveError
from di_desktop.records.health import HEARTBEAT_SECONDS, Health, Problem
from di_desktop.service.events import Event
from di_desktop.service.receiving import Receiver
from di_desktop.service.scoring import AnalyserMaker, Scorer, load_analyser
from di_desktop.service.sending import OutboxSender
from di_desktop.service.threads import Loop
from di_desktop.service.watching import Watcher
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.site.rules import follow_site

TICK_SECONDS = 1.0
RETRY_TICKS = 30
"""A model that did not load, and an image that could not be scored, are tried again this often."""
STUCK_SECONDS = 600.0
SCORER_COUNT = min(3, os.cpu_count() or 1)
"""One image is decoded or stored while the networks read another."""


class UnattendedService:
    """Receives, scores and sends between `start` and `close`. The caller closes the archive.

    It leaves the fingerprinting of old images to the windows, so that it decodes nothing without counting the attempt.
    """

    def __init__(
        self,
        archive: Archive,
        settings: Settings,
        folder: Path | None = None,
        make_analyser: AnalyserMaker = load_analyser,
    ) -> None:
        self.told: Event[[Message]] = Event()
        """It carries a line for the administrator, which never names a patient."""
        self._archive, self._own_settings, self._settings = archive, settings, follow_site(archive, settings)
        self._id, self._closing = uuid4().hex, threading.Event()
        self.receiver = Receiver(archive, lambda: self._settings)
        shared = cache(make_analyser)
        self.scorers = [Scorer(archive, lambda: self._settings, shared, self._id) for _ in range(SCORER_COUNT)]
        self.sender = OutboxSender(archive, lambda: self._settings, self.receiver.pacs, keeps_lists=False)
        self.watcher = Watcher(archive, lambda: self._settings, folder) if folder else None
        self._heart = Loop(self._beat)
        self._ticker = threading.Thread(target=self._tick, daemon=True)
        self._turned_away, self._left_out, self._is_loaded = 0, 0, False
        self._scoring_failure: ProductError | None = None
        self._problems: dict[Problem, Message] = {}
        self._last_beat: tuple[float, Health] | None = None
        self._subscribe()

    @property
    def is_stuck(self) -> bool:
        """One image has held the scoring for so long that only the end of the process can free it."""
        return any(each.current and time.monotonic() - each.started_at > STUCK_SECONDS for each in self.scorers)

    def start(self) -> None:
        self.scorers[0].load()
        self._ticker.start()

    def close(self) -> None:
        """Stops the loops, and waits for the file, the image and the report in hand."""
        self._closing.set()
        if self._ticker.is_alive():
            self._ticker.join()
        loops = [part.loop for part in (*self.scorers, self.sender, self.watcher) if part] + [self._heart]
        for loop in loops:
            loop.stop()
        self.receiver.close()
        for loop in loops:
            loop.close()
        with suppress(ArchiveError):
            self._archive.write(lambda store: store.services.leave(self._id))

    def _subscribe(self) -> None:
        sources: list[Receiver | Watcher] = [self.receiver, self.watcher] if self.watcher else [self.receiver]
        for source in sources:
            for scorer in self.scorers:
                source.stored.subscribe(scorer.loop.wake)
            source.turned_away.subscribe(self._note_turned_away)
            source.left_out.subscribe(self._note_left_out)
        self.receiver.listening_changed.subscribe(self._tell_port)
        self.scorers[0].loaded.subscribe(self._note_loaded)
        for scorer in self.scorers:
            scorer.takes_suspects = scorer is self.scorers[0]
            scorer.failed.subscribe(lambda error: setattr(self, "_scoring_failure", error))
            if self._settings.pacs.send_preliminary:
                scorer.scored.subscribe(lambda _: self.sender.loop.wake())

    def _tick(self) -> None:
        for number in count(1):
            for scorer in self.scorers:
                if number % RETRY_TICKS == 0 and (scorer.load_failure or scorer.passed_over):
                    scorer.retry()
            for part in (self.receiver, self.watcher, *self.scorers, self.sender):
                if part:
                    part.loop.wake()
            self._tell_problems()
            self._heart.wake()
            if self._closing.wait(TICK_SECONDS):
                return

    def _beat(self) -> None:
        self._settings = follow_site(self._archive, self._own_settings)
        counts, has_pacs = (self._turned_away, self._left_out), self._settings.pacs.server is not None
        health = Health(platform.node(), self.receiver.port, tuple(self._problems), *counts, has_pacs)
        last, now = self._last_beat, time.monotonic()
        if last is None or last[1] != health or now - last[0] >= HEARTBEAT_SECONDS:
            self._archive.write(lambda store: store.services.beat(self._id, health))
            self._last_beat = now, health

    def _tell_problems(self) -> None:
        """Tells of each problem once when it begins and once when it ends."""
        has_passed_over = any(each.passed_over for each in self.scorers)
        failures = {
            Problem.ARCHIVE: self._heart.failure,
            Problem.MODEL: self.scorers[0].load_failure,
            Problem.LISTENER: self.receiver.loop.failure,
            Problem.FOLDER: self.watcher.failure if self.watcher else None,
            Problem.SCORING: self._scoring_failure if has_passed_over else self.scorers[0].loop.failure,
            Problem.SENDING: self.sender.loop.failure or self.sender.undelivered,
        }
        before, now = self._problems, {problem: error.message for problem, error in failures.items() if error}
        self._problems = now
        for problem in failures:
            if problem in now and now[problem] != before.get(problem):
                self.told.emit(msg("Failing ({part}), and tried again: {cause}", part=problem, cause=now[problem]))
            elif problem in before and problem not in now:
                self.told.emit(msg("Working again ({part}).", part=problem))

    def _note_loaded(self) -> None:
        if not self._is_loaded:
            self._is_loaded = True
            for scorer in self.scorers[1:]:
                scorer.load()
            self.told.emit(msg("The model is loaded."))

    def _tell_port(self) -> None:
        if port := self.receiver.port:
            self.told.emit(msg("Receiving on port {port}.", port=port))

    def _note_turned_away(self, error: ProductError) -> None:
        self._turned_away += 1
        cause = error.message if isinstance(error, ArchiveError) else _without_values(error.message)
        self.told.emit(msg("A file was not kept. {cause}", cause=cause))

    def _note_left_out(self) -> None:
        self._left_out += 1
        self.told.emit(msg("An image was left out, because it names none of pacs.procedures."))


def _without_values(message: Message) -> Message:
    """Leaves out what a refusal quotes from a file, which may be anything."""
    return Message(message.template, tuple((name, "…") for name, _ in message.values))
