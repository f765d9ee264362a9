"""The main window makes its parts, hands each what it needs, and lays them out."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.domain.identity import PRODUCT_NAME
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.widgets import column, confirm
from di_desktop.ui.compare.area import ImageArea
from di_desktop.ui.compare.comparison import Comparison
from di_desktop.ui.panel.panel import Panel
from di_desktop.ui.shell.alerts import Alerts
from di_desktop.ui.shell.archive_commands import DeleteCommand, ExportCommands
from di_desktop.ui.shell.department_bar import DepartmentBar
from di_desktop.ui.shell.department_commands import DepartmentCommands
from di_desktop.ui.shell.dialog_commands import PacsCommands, bind_audit, bind_help, bind_opening, bind_site_fits
from di_desktop.ui.shell.keyboard import CommandsInText, StepAfterSigning, TypeAhead
from di_desktop.ui.shell.prompt import Prompt
from di_desktop.ui.shell.record_commands import RecordCommands
from di_desktop.ui.shell.report_commands import ReportCommands
from di_desktop.ui.shell.session import Session
from di_desktop.ui.shell.signing_commands import SigningCommands
from di_desktop.ui.shell.standard_offer import StandardOffer
from di_desktop.ui.shell.status import StatusBar
from di_desktop.ui.viewer.roi_commands import RoiCommands
from di_desktop.ui.viewer.view_commands import bind_viewer
from di_desktop.ui.viewer.viewer import Viewer
from di_desktop.ui.worklist.pane import WorklistPane

_LARGEST_AT_FIRST = QSize(1600, 1000)
_ROOMY_WIDTH = 1200
"""Below it the worklist starts folded away, and the tools lose their names."""
_TWO_HANDS_WIDTH = 1100
"""The worklist makes way while two hands are compared in less than this."""
_PANEL_SHARE, _WIDEST_PANEL = 0.28, 580


class MainWindow(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setWindowTitle(PRODUCT_NAME)
        self.setAcceptDrops(True)
        self._editor = editor = session.editor
        self._saving, self._importing, self._window_state = session.saving, session.importing, session.window_state
        self._was_editable, self._is_closing = editor.is_editable, False
        self._was_comparing = self._has_folded_worklist = False
        editor.changed.connect(self._leave_locked_fields)  # This comes first, because a disabled field drops the focus.
        self.commands = actions = Actions(self)
        self.splitter = QSplitter(self, childrenCollapsible=False, handleWidth=1)
        stage = self._make_parts(session)
        self._bind_commands(session)
        actions.bind("undo", editor.undo, lambda: editor.can_undo)
        actions.bind("redo", editor.redo, lambda: editor.can_redo)
        actions.bind("quit", self.close)
        actions.bind("focus_bar", lambda: any(bar.take_focus() for bar in self._bars))
        actions.bind_switch("hide_identity", editor.hide_identity, editor.is_identity_hidden)
        for signal in (editor.changed, editor.selected, self.viewer.placing.changed, session.preferences.changed):
            signal.connect(actions.refresh)
        actions.refresh()
        self.worklist.records.entered.connect(self.viewer.setFocus)
        # Otherwise the arrow keys that follow would open another child's record from the list.
        for name in ("next_roi", "previous_roi", "next_record", "previous_record"):
            actions[name].triggered.connect(lambda: self.viewer.setFocus())

        stage.setLayout(layout := column(self.alerts, self.department, self.offer, self.prompt, self.area, spacing=0))
        layout.setStretchFactor(self.area, 1)
        stage.setFocusProxy(self.viewer)
        self.splitter.setStretchFactor(1, 1)
        panel_width = max(self.panel.minimumWidth(), round(_PANEL_SHARE * self.screen().availableSize().width()))
        self.splitter.setSizes([self.worklist.minimumWidth(), 1, min(panel_width, _WIDEST_PANEL)])
        self.setCentralWidget(self.splitter)
        self.setStatusBar(self.status)
        self.resize((self.screen().availableSize() - QSize(16, 40)).boundedTo(_LARGEST_AT_FIRST))
        self._recall_layout()
        TypeAhead(editor, session.opening, actions, self.viewer, self.worklist.records)
        CommandsInText(actions, self)
        StepAfterSigning(actions, self)
        self.viewer.setFocus()

    def _make_parts(self, session: Session) -> QWidget:
        """Makes the panes and bars, and returns the widget that holds the image."""
        editor, saving, opening, scoring = session.editor, session.saving, session.opening, session.scoring
        outbox, notifications, actions = session.outbox, session.notifications, self.commands
        self.worklist = WorklistPane(session.worklist, editor, opening, scoring, notifications, actions, self.splitter)
        stage, self.viewer = QWidget(self.splitter), Viewer(editor)
        self.comparison = Comparison(editor, session.archive, session.queries, self)
        self.comparison.changed.connect(self._make_room)
        self.area = ImageArea(self.viewer, self.comparison, actions)
        self.panel = Panel(editor, saving, opening, session.preferences, self.comparison, actions, self.splitter)
        self.panel.worksheet.pictured.connect(self.area.show_stages)
        self.area.step_from(self.panel.joints)
        self.alerts = Alerts(editor, saving, opening, scoring, outbox, session.refitting, notifications, actions, stage)
        jobs = session.importing, session.exporting, session.pacs.fetching
        self.status = StatusBar(opening, scoring, session.pacs, outbox, jobs, notifications, actions, editor.user)
        self.department = DepartmentBar(editor, saving, actions, stage)
        self.prompt = Prompt(editor, scoring, self.viewer.placing, actions, self.panel.ask_for_own_age, stage)
        self.offer = StandardOffer(editor, session.preferences, notifications, session.window_state, stage)
        self._bars = self.alerts, self.department, self.prompt, self.offer
        return stage

    def _bind_commands(self, session: Session) -> None:
        editor, saving, opening, scoring = session.editor, session.saving, session.opening, session.scoring
        archive, queries, outbox, actions = session.archive, session.queries, session.outbox, self.commands
        preferences, notifications, state = session.preferences, session.notifications, session.window_state
        reports = ReportCommands(
            editor, opening, scoring, archive, session.pdf_worker, preferences, notifications, actions, self
        )
        SigningCommands(
            editor, saving, queries, outbox, preferences, notifications, state, reports.export_version, actions, self
        )
        DepartmentCommands(session.department, editor, saving, archive, preferences, actions, self)
        RecordCommands(editor, saving, scoring, actions, self)
        PacsCommands(editor, opening, session.pacs, outbox, queries, preferences, notifications, actions, self)
        ExportCommands(editor, session.exporting, preferences, lambda: self.worklist.chosen, actions, self)
        DeleteCommand(editor, saving, queries, outbox, lambda: self.worklist.chosen, actions, self)
        RoiCommands(editor).bind(actions)
        bind_viewer(self.viewer, actions)
        bind_opening(session.importing.add, actions, self)
        bind_site_fits(archive, saving, scoring, session.refitting, preferences, actions, self)
        bind_audit(archive, session.exporting, preferences, actions, self)
        bind_help(actions, self)

    def remember_layout(self) -> None:
        stored = self._window_state
        stored.setValue("geometry", self.saveGeometry())
        stored.setValue("panes", self.splitter.saveState())
        stored.setValue("worklist", self.commands["worklist"].isChecked() or self._has_folded_worklist)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.remember_layout()
        if self._saving.drafts.unsaved:
            event.ignore()
            if not self._is_closing:
                self._is_closing = True
                self._saving.flush(self._close_if_saved)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Moves the focus on, but from a control that vanishes to the image. Qt might pick the search."""
        focus = self.focusWidget()
        if focus and self.isVisible() and not (focus.isVisible() and focus.isEnabled()):
            self.viewer.setFocus()
            return True
        return super().focusNextPrevChild(forwards)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.comparison.source:
            self.comparison.close()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.commands.label_tools(self.width() >= _ROOMY_WIDTH)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_local_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # A move would have the file manager delete the file.
        event.accept()
        self._importing.add(_local_paths(event.mimeData()))

    def _make_room(self) -> None:
        was_comparing, self._was_comparing = self._was_comparing, self.comparison.source is not None
        worklist = self.commands["worklist"]
        if self._was_comparing and not was_comparing and self.area.width() < _TWO_HANDS_WIDTH:
            self._has_folded_worklist = worklist.isChecked()
            worklist.setChecked(False)
        elif self._has_folded_worklist and not self._was_comparing:
            self._has_folded_worklist = False
            worklist.setChecked(True)

    def _leave_locked_fields(self) -> None:
        was_editable, self._was_editable = self._was_editable, self._editor.is_editable
        if was_editable and not self._was_editable and self.panel.isAncestorOf(self.focusWidget()):
            self.viewer.setFocus()

    def _recall_layout(self) -> None:
        stored = self._window_state
        for name, restore in (("geometry", self.restoreGeometry), ("panes", self.splitter.restoreState)):
            if isinstance(state := stored.value(name), QByteArray):
                restore(state)
        has_room = self.screen().availableSize().width() >= _ROOMY_WIDTH
        self.commands["worklist"].setChecked(bool(stored.value("worklist", has_room, bool)))

    def _close_if_saved(self, error: ProductError | None) -> None:
        self._is_closing = False
        if error:
            text = tr("{cause} If you quit now, your latest edits are lost.", cause=error.message)
            confirm(self, text, tr("Quit"), partial(self._saving.flush, self._close_regardless))
        else:
            self.close()

    def _close_regardless(self, error: ProductError | None) -> None:
        self._saving.drafts.discard(self._saving.drafts.unsaved)
        self.close()


def _local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
