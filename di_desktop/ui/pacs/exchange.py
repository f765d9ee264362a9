"""The PACS in the background: the listener, the outbox, and the threads for searches and retrievals."""

from collections.abc import Callable, Sequence
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.messages import Message, msg
from di_desktop.pacs.connect import connect
from di_desktop.pacs.interface import FoundStudy, Pacs
from di_desktop.records.archive import Archive
from di_desktop.records.outbox import OutboxItem
from di_desktop.settings.preferences import Settings
from di_desktop.ui.chores import Chore, Chores
from di_desktop.ui.news import News
from di_desktop.ui.worker import Worker, explained
from di_desktop.workflow.studies.sending import send_due, to_remove, unsent

if TYPE_CHECKING:
    from di_desktop.pacs.dimse.listener import Listener

_MOST_HELD_BACK = 8
"""A study's FOR PROCESSING images wait in memory for its others."""


class Fetched(NamedTuple):
    studies: list[int]
    """In the archive, whether new or not."""
    problems: list[Message]
    was_stopped: bool = False


class Exchange(QObject):
    changed = Signal()
    """`settings`, `unsent`, `to_remove` or `is_listening`."""
    stored = Signal()
    """An image has arrived."""
    sent = Signal()
    """Objects have been tried."""
    _not_received = Signal(ProductError)

    def __init__(self, archive: Archive, news: News, parent: QObject) -> None:
        super().__init__(parent)
        self.settings = Settings()
        self.unsent: list[OutboxItem] = []
        self.to_remove: list[OutboxItem] = []
        self.is_sending = False
        self.asking, self.fetching = Worker(self), Chores(self)
        self._sending, self._switching = Worker(self), Worker(self)
        self._archive, self._news, self._closing = archive, news, Event()
        self._listener: Listener | None = None
        self._not_received.connect(self._tell_not_received)

    @property
    def is_listening(self) -> bool:
        return self._listener is not None

    def set_up(self, settings: Settings) -> None:
        before, self.settings = self.settings, settings
        if settings.pacs != before.pacs or not self.is_listening:
            self._switching.run(partial(self._listen, settings), lambda _: self.changed.emit(), self._not_listening)
        self.changed.emit()
        self.send()

    def pacs(self) -> Pacs:
        """Off the GUI thread only."""
        return connect(self.settings.pacs, self._listener)

    def send(self) -> None:
        """Whatever is due."""
        if not self.is_sending:
            self.is_sending = True
            self._sending.run(self._send, self._was_sent, self._was_not_sent)

    def fetch(self, found: Sequence[FoundStudy], done: Callable[[Fetched], object]) -> None:
        self.fetching.start(msg("Fetching from the PACS"), partial(self._fetch, found), done, self._news.fail)

    def close(self) -> None:
        self._closing.set()
        self.fetching.stop()
        for worker in (self._switching, self.fetching.worker, self.asking, self._sending):
            worker.close()
        self._listen(Settings())

    def _listen(self, settings: Settings) -> None:
        listener, self._listener = self._listener, None
        if listener:
            listener.stop()
        if settings.pacs.listener.enabled:
            from di_desktop.pacs.dimse.listener import Listener  # pynetdicom is slow to import

            listener = Listener(settings.pacs, self._receive)
            listener.start()
            self._listener = listener

    def _not_listening(self, error: ProductError) -> None:
        self._news.alert(msg("Images that are pushed to us are not being received. {cause}", cause=error.message))
        self.changed.emit()

    def _keep(self, content: bytes) -> int | None:
        from di_desktop.workflow.studies.importing import import_received

        arrival = import_received(self._archive, content, self.settings.undeclared_encoding)
        if arrival and arrival.is_new:
            self.stored.emit()
        return arrival.study if arrival else None

    def _receive(self, content: bytes) -> None:
        try:
            self._keep(content)
        except Exception as error:
            self._not_received.emit(explained(error))
            raise  # so that the sender is not told of success

    def _tell_not_received(self, error: ProductError) -> None:
        self._news.alert(msg("An image that was pushed to us was turned away. {cause}", cause=error.message))

    def _fetch(self, found: Sequence[FoundStudy], chore: Chore) -> Fetched:
        from di_desktop.workflow.studies.importing import is_raw

        fetched, pacs = Fetched([], []), self.pacs()
        raw: list[bytes] = []

        def receive(content: bytes) -> None:
            (raw.append if len(raw) < _MOST_HELD_BACK and is_raw(content) else keep)(content)

        def keep(content: bytes) -> None:
            try:
                fetched.studies.extend(filter(None, [self._keep(content)]))
            except RefusedError as error:  # no reason to do without the study's other images
                fetched.problems.append(error.message)

        try:
            for each in found:
                if chore.stop.is_set():
                    break
                if failed := pacs.retrieve(each.study.study_uid, receive, chore.advance, chore.stop).failed:
                    fetched.problems.append(msg("Files that the PACS could not send: {count}.", count=failed))
                while raw and not chore.stop.is_set():
                    keep(raw.pop(0))
        except ProductError as error:
            fetched.problems.append(error.message)
        return fetched._replace(was_stopped=chore.stop.is_set())

    def _send(self) -> tuple[int, list[OutboxItem], list[OutboxItem]]:
        is_due = self.settings.pacs.server and unsent(self._archive)
        tried = send_due(self._archive, self.pacs(), self._closing.is_set) if is_due else 0
        return tried, unsent(self._archive), to_remove(self._archive)

    def _was_sent(self, outcome: tuple[int, list[OutboxItem], list[OutboxItem]]) -> None:
        self.is_sending, (tried, waiting, wrong) = False, outcome
        if tried:
            self.sent.emit()
        if tried or (waiting, wrong) != (self.unsent, self.to_remove):
            self.unsent, self.to_remove = waiting, wrong
            self.changed.emit()

    def _was_not_sent(self, error: ProductError) -> None:
        self.is_sending = False
        self._news.alert(msg("The outbox is not being sent. {cause}", cause=error.message))
