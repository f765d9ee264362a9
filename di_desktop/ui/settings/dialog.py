"""The settings dialog. A new page joins PAGES."""

from PySide6.QtWidgets import QTabWidget, QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.ui.desk import Desk
from di_desktop.ui.language import say, tr
from di_desktop.ui.settings.general import GeneralPage
from di_desktop.ui.settings.pacs import PacsPage
from di_desktop.ui.settings.page import SettingsPage
from di_desktop.ui.settings.reports import ReportsPage
from di_desktop.ui.widgets import Dialog, Text, column, ok_and_cancel

PAGES: tuple[type[SettingsPage], ...] = (GeneralPage, ReportsPage, PacsPage)


class SettingsDialog(Dialog):
    def __init__(self, desk: Desk, parent: QWidget) -> None:
        super().__init__(parent, tr("Settings"), least_width=880)
        self._desk, self._tabs = desk, QTabWidget()
        self.pages = [make(desk) for make in PAGES]
        for page in self.pages:
            page.setContentsMargins(0, 14, 0, 0)
            self._tabs.addTab(page, say(page.title))
            self.finished.connect(page.leave)
        self.problem = Text(tone="warning")
        self.setLayout(column(self._tabs, self.problem, ok_and_cancel(self), margin=14))
        self.resize(self.minimumWidth(), min(parent.height() - 30, 560))

    def turn_to(self, kind: type[SettingsPage]) -> None:
        self._tabs.setCurrentIndex(PAGES.index(kind))

    def accept(self) -> None:
        settings = self._desk.settings
        try:
            for page in self.pages:
                self._tabs.setCurrentWidget(page)  # so that a page with a problem is left in front
                settings = page.applied_to(settings)
            self._desk.adopt(settings)
        except ProductError as error:
            self.problem.put(say(error.message))
        except OSError as error:
            self.problem.put(tr("The settings could not be saved ({cause}).", cause=error.strerror))
        else:
            super().accept()
