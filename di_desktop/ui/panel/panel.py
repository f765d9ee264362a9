"""Lays out the summary and the pages beneath it."""

from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from di_desktop.clinical.standards.registry import STAGING
from di_desktop.domain.standards import GREULICH_PYLE, Standard
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.widgets import column
from di_desktop.ui.compare.comparison import Comparison
from di_desktop.ui.panel.conclusion import ConclusionPage
from di_desktop.ui.panel.follow_up import FollowUpPage
from di_desktop.ui.panel.footer import Footer
from di_desktop.ui.panel.growth import GrowthPage
from di_desktop.ui.panel.joints import JointsPage
from di_desktop.ui.panel.page import Page
from di_desktop.ui.panel.summary import Summary
from di_desktop.ui.panel.worksheet import WorksheetPage
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.opening import Opening
from di_desktop.ui.state.preferences import Preferences
from di_desktop.ui.state.saving import Saving

WIDTH = 450


class Panel(QWidget):
    def __init__(
        self,
        editor: Editor,
        saving: Saving,
        opening: Opening,
        preferences: Preferences,
        comparison: Comparison,
        actions: Actions,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setMinimumWidth(WIDTH)
        self._editor, self._preferences, self._site_standard = editor, preferences, GREULICH_PYLE
        self.summary, self._tabs = Summary(editor), QTabWidget()
        self.joints = JointsPage(editor, comparison, actions)
        self.worksheet = WorksheetPage(editor, actions)
        self.growth, self.conclusion = GrowthPage(editor, preferences), ConclusionPage(editor, preferences, actions)
        self.follow_up = FollowUpPage(editor, saving, opening, preferences, actions)
        self.footer = Footer(editor, saving, preferences, actions)
        for command, title, page in (
            ("page_joints", tr("Joints"), self.joints),
            ("page_growth", tr("Growth"), self.growth),
            ("page_conclusion", tr("Report"), self.conclusion),
            ("page_follow_up", tr("Follow-up"), self.follow_up),
        ):
            self._tabs.addTab(page, title)
            actions.bind(command, partial(self.turn_to, page), lambda: editor.reading)
        self._tabs.insertTab(1, self.worksheet, tr("Stages"))
        for standard in STAGING:
            actions.bind(f"page_{standard}", partial(self._turn_to_worksheet, standard), lambda: editor.reading)
        self.conclusion.wanted.connect(partial(self.turn_to, self.conclusion))
        self._tabs.tabBarClicked.connect(self._tab_clicked)
        layout = column(self.summary, self._tabs, self.footer, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        editor.opened.connect(self._open)
        preferences.changed.connect(self._follow_site)
        self._open()
        self._follow_site()

    def turn_to(self, page: Page) -> None:
        self._tabs.setCurrentWidget(page)
        self._tabs.setFocus()  # The focus stays here if the page's first field is locked.
        page.start()

    def ask_for_own_age(self) -> None:
        self.turn_to(self.conclusion)
        self.conclusion.years.setFocus()
        self.conclusion.years.selectAll()

    def _turn_to_worksheet(self, standard: Standard) -> None:
        self.worksheet.choose(standard)
        self.turn_to(self.worksheet)

    def _follow_site(self) -> None:
        """Puts the worksheet in front at a site that reports a staged age, so that its stages are seen at no key."""
        before, self._site_standard = self._site_standard, self._preferences.settings.standard
        if self._site_standard != before and self._site_standard in STAGING:
            self.worksheet.choose(self._site_standard)
            self._tabs.setCurrentWidget(self.worksheet)
            self.worksheet.refresh()

    def _tab_clicked(self, index: int) -> None:
        if isinstance(page := self._tabs.widget(index), Page):
            self.turn_to(page)

    def _open(self) -> None:
        self.setVisible(self._editor.reading is not None)
