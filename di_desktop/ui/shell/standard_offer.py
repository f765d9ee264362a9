"""Offers a Chinese window the standard that most Chinese clinics report, until the reader has answered once."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from di_desktop.clinical.standards.rus_chn import RUS_CHN
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.domain.reading import FinalChoice
from di_desktop.domain.standards import GREULICH_PYLE, Origin, Standard
from di_desktop.reports.wording import STANDARD_NAMES
from di_desktop.ui.common.language import tr
from di_desktop.ui.shell.bars import Bar, Question
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.notifications import Notifications
from di_desktop.ui.state.preferences import Preferences

_KEY = "standard_offered"


class StandardOffer(Bar):
    def __init__(
        self,
        editor: Editor,
        preferences: Preferences,
        notifications: Notifications,
        window_state: QSettings,
        parent: QWidget,
    ) -> None:
        super().__init__("prompt", parent)
        self._editor, self._preferences = editor, preferences
        self._notifications, self._window_state = notifications, window_state
        preferences.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        if self._preferences.settings.standard != GREULICH_PYLE:  # A site that has chosen is never asked.
            self._window_state.setValue(_KEY, True)
        super().refresh()

    def question(self) -> Question | None:
        if self._preferences.rules:  # An administrator sets a shared archive's standard.
            return None
        if self._preferences.settings.window_language != "zh_CN" or self._window_state.contains(_KEY):
            return None
        text = tr(
            "Most Chinese clinics report {standard}. Shall it lead here too? You can change that in the settings.",
            standard=RUS_CHN.name,
        )
        use = tr("Use {standard}", standard=RUS_CHN.name)
        keep = tr("Keep {standard}", standard=STANDARD_NAMES[GREULICH_PYLE])
        return Question(text, {use: partial(self._adopt, RUS_CHN.key), keep: self._close})

    def _adopt(self, standard: Standard) -> None:
        try:
            self._preferences.adopt(replace(self._preferences.settings, standard=standard))
        except ProductError as error:
            self._notifications.fail(error)
        except OSError as error:
            self._notifications.alert(msg("The settings could not be saved ({cause}).", cause=error.strerror))
        else:
            if self._editor.reading and self._editor.reading.final == FinalChoice():
                self._editor.edit(final=FinalChoice(Origin.NETWORKS, standard))

    def _close(self) -> None:
        self._window_state.setValue(_KEY, True)
        self.refresh()
