"""Follows a site's CHN fits while they wait to be refitted for a new scorer."""

from PySide6.QtCore import QObject, QSettings, Signal

from di_desktop.service.refitting import Refitter
from di_desktop.ui.state.worker import Worker

_KEY = "refit_noticed"


class Refitting(QObject):
    changed = Signal()
    """`is_notice_due` has changed, or a proposal has been prepared."""

    def __init__(self, refitter: Refitter, window_state: QSettings, parent: QObject) -> None:
        super().__init__(parent)
        self._refitter, self._window_state = refitter, window_state
        Worker(self, refitter.loop).subscribe(refitter.changed, self.changed.emit)

    @property
    def is_notice_due(self) -> bool:
        """Tells whether fits wait, and the reader has yet to acknowledge that for this scorer."""
        version = self._refitter.awaited_version
        return version is not None and version != self._window_state.value(_KEY)

    def acknowledge(self) -> None:
        if self.is_notice_due:
            self._window_state.setValue(_KEY, self._refitter.awaited_version)
            self.changed.emit()

    def look_again(self) -> None:
        """Has the service look at the site's fits, after they have been replaced."""
        self._refitter.loop.wake()
