"""Collects what work in the background has to tell the reader. None of it takes the focus."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message
from di_desktop.records.errors import ConnectionLostError

_MOST_ALERTS = 20


class Alert(NamedTuple):
    message: Message
    details: tuple[tuple[str, Message], ...] = ()
    """They name each file or record, and say what became of it."""


class Notifications(QObject):
    announced = Signal(Message)
    """It carries good news, which may pass unread."""
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.alerts: list[Alert] = []
        """The newest comes last. Each stays until the reader dismisses it."""

    def alert(self, message: Message, details: Sequence[tuple[str, Message]] = ()) -> None:
        alert = Alert(message, tuple(details))
        self.alerts = [*(each for each in self.alerts if each != alert), alert][-_MOST_ALERTS:]
        self.changed.emit()

    def fail(self, error: ProductError) -> None:
        self.alert(error.message)

    def fail_unless_offline(self, error: ProductError) -> None:
        """Passes over a lost connection, which has a bar of its own for as long as it lasts."""
        if isinstance(error, ConnectionLostError):
            self.announced.emit(error.message)
        else:
            self.fail(error)

    def dismiss(self) -> None:
        del self.alerts[-1:]
        self.changed.emit()
