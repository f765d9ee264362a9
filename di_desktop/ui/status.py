"""The status bar: what is going on, and on which device."""

from PySide6.QtWidgets import QProgressBar, QStatusBar

from di_desktop.ui.desk import Desk
from di_desktop.ui.language import say, tr
from di_desktop.ui.widgets import Text

_MESSAGE_MILLISECONDS = 6000


class StatusBar(QStatusBar):
    def __init__(self, desk: Desk) -> None:
        super().__init__(sizeGripEnabled=False)
        self._desk = desk
        self.setContentsMargins(6, 0, 8, 0)
        self.activity, self.device = Text(tone="muted", wrap=False), Text(tone="muted", wrap=False)
        self._progress = QProgressBar(maximum=0, textVisible=False)
        self._progress.setMaximumWidth(90)
        for part in (self.activity, self._progress, self.device):
            self.addPermanentWidget(part)
        desk.scoring.changed.connect(self._refresh)
        desk.opening.changed.connect(self._refresh)
        desk.editor.opened.connect(self.clearMessage)
        self._refresh()

    def announce(self, text: str) -> None:
        self.showMessage(text, _MESSAGE_MILLISECONDS)

    def _refresh(self) -> None:
        scoring = self._desk.scoring
        activity = tr("Opening…") if self._desk.opening.is_busy else tr("Scoring…") if scoring.is_busy else ""
        self.activity.put(activity)
        self._progress.setVisible(bool(activity))
        if scoring.device_name:
            device = tr("Networks on {device}", device=scoring.device_name)
            self.device.put(f"{say(scoring.notice)}  {device}", "warning" if scoring.notice else "muted")
        else:
            self.device.put("" if scoring.error else tr("Loading the networks…"))
