"""The status bar: what is going on, what waits for the PACS, and which device scores."""

from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton, QWidget

from di_desktop.domain.messages import Message
from di_desktop.records.outbox import ParcelState
from di_desktop.ui import theme
from di_desktop.ui.actions import Actions
from di_desktop.ui.chores import Chores
from di_desktop.ui.desk import Desk
from di_desktop.ui.language import say, tr
from di_desktop.ui.widgets import Text, row
from di_desktop.ui.worklist.wording import dotted

_MESSAGE_MILLISECONDS = 8000


class ChoreProgress(QWidget):
    def __init__(self, chores: Chores, parent: QWidget) -> None:
        super().__init__(parent)
        self._chores = chores
        self.text, self._bar, self.stop = Text(wrap=False), QProgressBar(textVisible=False), _link(tr("Stop"))
        self._bar.setFixedWidth(120)
        self.stop.clicked.connect(chores.stop)
        self.setLayout(row(self.text, self._bar, self.stop))
        chores.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        chore = self._chores.current
        self.setVisible(chore is not None)
        if chore:
            self.text.setText(f"{say(chore.label)}  {chore.done} / {chore.total}" if chore.total else say(chore.label))
            self._bar.setRange(0, chore.total)
            self._bar.setValue(chore.done)
            self.stop.setEnabled(not chore.stop.is_set())


class StatusBar(QStatusBar):
    def __init__(self, desk: Desk, actions: Actions) -> None:
        super().__init__(sizeGripEnabled=False)
        self._desk = desk
        self.setContentsMargins(6, 0, 8, 0)
        self.activity, self.device, self.listening = (Text(tone="muted", wrap=False) for _ in range(3))
        self.outbox = _link("")
        self.outbox.clicked.connect(actions["outbox"].trigger)
        self._chores = desk.importing, desk.exporting, desk.exchange.fetching
        holder = QWidget()
        self.progress = [ChoreProgress(chores, holder) for chores in self._chores]
        holder.setLayout(row(*self.progress, self.activity, self.outbox, self.listening, self.device, spacing=16))
        holder.setFixedHeight(self.fontMetrics().height() + 6)  # or the image would jump as parts come and go
        self.addPermanentWidget(holder)
        actions.bind("stop", self._stop)
        for signal in (desk.scoring.changed, desk.opening.changed):
            signal.connect(self._refresh)
        desk.exchange.changed.connect(self._show_pacs)
        desk.news.announced.connect(self._announce)
        self._refresh()
        self._show_pacs()

    def _announce(self, message: Message) -> None:
        self.showMessage(say(message), _MESSAGE_MILLISECONDS)

    def _stop(self) -> None:
        for chores in self._chores:
            chores.stop()

    def _refresh(self) -> None:
        scoring = self._desk.scoring
        self.activity.put(tr("Opening…") if self._desk.opening.is_busy else tr("Scoring…") if scoring.is_busy else "")
        if scoring.device_name:
            device = tr("Networks on {device}", device=scoring.device_name)
            self.device.put(f"{say(scoring.notice)}  {device}", "warning" if scoring.notice else "muted")
        else:
            self.device.put("" if scoring.error else tr("Loading the networks…"))

    def _show_pacs(self) -> None:
        exchange = self._desk.exchange
        port = exchange.settings.pacs.listener.port
        self.listening.put(tr("Receiving on port {port}", port=port) if exchange.is_listening else "")
        held = sum(parcel.state is ParcelState.HELD for parcel in exchange.unsent)
        text = tr("Outbox: {waiting} waiting, {held} held", waiting=len(exchange.unsent) - held, held=held)
        removal = tr("To remove from the PACS: {count}", count=len(exchange.to_remove))
        self.outbox.setText(dotted(text if exchange.unsent else "", removal if exchange.to_remove else ""))
        self.outbox.setStyleSheet(f"color: {theme.DANGER if held or exchange.to_remove else theme.WARNING}")
        self.outbox.setVisible(bool(exchange.unsent or exchange.to_remove))


def _link(text: str) -> QToolButton:
    made = QToolButton()
    made.setObjectName("link")
    made.setText(text)
    return made
