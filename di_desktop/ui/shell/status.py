"""The status bar shows what is going on, what waits for the PACS, which device scores, and who is logged in."""

from collections.abc import Sequence

from PySide6.QtWidgets import QStatusBar, QWidget

from di_desktop.domain.messages import Message, msg
from di_desktop.records.department import Role, User
from di_desktop.records.outbox import OutboxState
from di_desktop.ui.common import theme
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, link_button, row
from di_desktop.ui.common.wording import dotted
from di_desktop.ui.dialogs.progress import JobProgress
from di_desktop.ui.state.jobs import Jobs
from di_desktop.ui.state.notifications import Notifications
from di_desktop.ui.state.opening import Opening
from di_desktop.ui.state.outbox import Outbox
from di_desktop.ui.state.pacs import PacsConnection
from di_desktop.ui.state.scoring import Scoring

_MESSAGE_MILLISECONDS = 8000
_ROLE_NAMES = {
    Role.READER: msg("Reader"),
    Role.REVIEWER: msg("Reviewer"),
    Role.ADMINISTRATOR: msg("Administrator"),
    Role.SERVICE: msg("Service"),
}


def _described(user: User) -> str:
    roles = user.roles - {Role.READER} if Role.REVIEWER in user.roles else user.roles
    return dotted(user.name, *(say(name) for role, name in _ROLE_NAMES.items() if role in roles))


class StatusBar(QStatusBar):
    def __init__(
        self,
        opening: Opening,
        scoring: Scoring,
        pacs: PacsConnection,
        outbox: Outbox,
        jobs: Sequence[Jobs],
        notifications: Notifications,
        actions: Actions,
        user: User | None,
    ) -> None:
        super().__init__(sizeGripEnabled=False)
        self._opening, self._scoring, self._pacs, self._outbox, self._jobs = opening, scoring, pacs, outbox, jobs
        self.setContentsMargins(6, 0, 8, 0)
        self.activity, self.device, self.listening = (Text(tone="muted", wrap=False) for _ in range(3))
        self.outbox = link_button("")
        self.outbox.clicked.connect(actions["outbox"].trigger)
        self.user = Text(_described(user) if user else "", wrap=False)
        holder = QWidget()
        self.progress = [JobProgress(each, holder) for each in jobs]
        parts = *self.progress, self.activity, self.outbox, self.listening, self.device, self.user
        holder.setLayout(row(*parts, spacing=16))
        self.user.setVisible(user is not None)
        holder.setFixedHeight(self.fontMetrics().height() + 6)  # The image must not jump as parts come and go.
        self.addPermanentWidget(holder)
        actions.bind("stop", self._stop)
        for signal in (scoring.changed, opening.changed):
            signal.connect(self._refresh)
        for signal in (pacs.changed, outbox.changed):
            signal.connect(self._show_pacs)
        notifications.announced.connect(self._announce)
        self._refresh()
        self._show_pacs()

    def _announce(self, message: Message) -> None:
        self.showMessage(say(message), _MESSAGE_MILLISECONDS)

    def _stop(self) -> None:
        for jobs in self._jobs:
            jobs.stop()

    def _refresh(self) -> None:
        scoring = self._scoring
        self.activity.put(tr("Opening…") if self._opening.is_busy else tr("Scoring…") if scoring.is_busy else "")
        if scoring.device_name:
            device = tr("AI on {device}", device=scoring.device_name)
            self.device.put(f"{say(scoring.notice)}  {device}", "warning" if scoring.notice else "muted")
        else:
            self.device.put("" if scoring.error else tr("Loading the AI…"))

    def _show_pacs(self) -> None:
        outbox, port = self._outbox, self._pacs.listening_port
        self.listening.put(tr("Receiving on port {port}", port=port) if port else "")
        held = sum(item.state is OutboxState.HELD for item in outbox.unsent)
        text = tr("Outbox: {waiting} waiting, {held} held", waiting=len(outbox.unsent) - held, held=held)
        removal = tr("To remove from the PACS: {count}", count=len(outbox.to_remove))
        self.outbox.setText(dotted(text if outbox.unsent else "", removal if outbox.to_remove else ""))
        self.outbox.setStyleSheet(f"color: {theme.DANGER if held or outbox.to_remove else theme.WARNING}")
        self.outbox.setVisible(bool(outbox.unsent or outbox.to_remove))
