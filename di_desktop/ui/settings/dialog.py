"""Edits the settings, and saves only what the reader changed, because another window may have changed the rest."""

from PySide6.QtWidgets import QTabWidget, QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, Text, column, ok_and_cancel
from di_desktop.ui.settings.general import GeneralPage
from di_desktop.ui.settings.pacs import PacsPage
from di_desktop.ui.settings.page import SettingsPage
from di_desktop.ui.settings.reports import ReportsPage
from di_desktop.ui.state.preferences import Preferences
from di_desktop.ui.state.worker import Worker


class SettingsDialog(Dialog):
    def __init__(self, preferences: Preferences, pacs_worker: Worker, parent: QWidget) -> None:
        super().__init__(parent, tr("Settings"), least_width=880)
        self._preferences, self._tabs, settings = preferences, QTabWidget(), preferences.settings
        self._pacs_page = PacsPage(settings, pacs_worker)
        general = GeneralPage(settings, is_shared=preferences.rules is not None)
        self.pages: list[SettingsPage] = [general, ReportsPage(settings), self._pacs_page]
        for page in self.pages:
            page.setContentsMargins(0, 14, 0, 0)
            self._tabs.addTab(page, say(page.title))
            self.finished.connect(page.leave)
        self.problem = Text(tone="warning")
        self.setLayout(column(self._tabs, self.problem, ok_and_cancel(self), margin=14))
        self.resize(self.minimumWidth(), min(parent.height() - 30, 560))

    def ask_for_pacs(self) -> None:
        self._tabs.setCurrentWidget(self._pacs_page)
        self.problem.put(tr("No PACS is set up. Enter its address in the settings."))

    def accept(self) -> None:
        settings = self._preferences.settings
        try:
            for page in self.pages:
                self._tabs.setCurrentWidget(page)  # A page with a problem is thus left in front.
                settings = page.applied_to(settings)
            self._preferences.adopt(settings)
        except ProductError as error:
            self.problem.put(say(error.message))
        except OSError as error:
            self.problem.put(tr("The settings could not be saved ({cause}).", cause=error.strerror))
        else:
            super().accept()
