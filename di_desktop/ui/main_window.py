"""The window: it lays the parts out, and leaves the work to them."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from di_desktop.domain.identity import PRODUCT_NAME
from di_desktop.ui.actions import Actions
from di_desktop.ui.alerts import Alerts
from di_desktop.ui.desk import Desk
from di_desktop.ui.dialogs.launch import Launcher
from di_desktop.ui.keyboard import CommandsInText, TypeAhead
from di_desktop.ui.language import tr
from di_desktop.ui.outputs import Outputs
from di_desktop.ui.panel.panel import Panel
from di_desktop.ui.prompt import Prompt
from di_desktop.ui.roi_edits import RoiEdits
from di_desktop.ui.signing import Signing
from di_desktop.ui.status import StatusBar
from di_desktop.ui.viewer.controls import bind_viewer
from di_desktop.ui.viewer.viewer import Viewer
from di_desktop.ui.widgets import column, confirm
from di_desktop.ui.worker import explained
from di_desktop.ui.worklist.housekeeping import Housekeeping
from di_desktop.ui.worklist.pane import WorklistPane

_LARGEST_AT_FIRST = QSize(1600, 1000)
_ROOMY_WIDTH = 1200
"""Below it the worklist starts folded away, and the tools lose their names."""


class MainWindow(QMainWindow):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setWindowTitle(PRODUCT_NAME)
        self.setAcceptDrops(True)
        self.desk, editor = desk, desk.editor
        self._was_editable = editor.is_editable
        editor.changed.connect(self._leave_locked_fields)  # first, because a disabled field drops the focus
        self.commands = actions = Actions(self)
        self.splitter = QSplitter(self, childrenCollapsible=False, handleWidth=1)
        self.worklist, stage = WorklistPane(desk, actions, self.splitter), QWidget(self.splitter)
        self.viewer, self.panel = Viewer(editor), Panel(desk, actions, self.splitter)
        self.alerts, self.status = Alerts(desk, actions, stage), StatusBar(desk, actions)
        self.prompt = Prompt(desk, self.viewer.placing, actions, self.panel.ask_for_own_age, stage)
        self.outputs = Outputs(desk, actions, self)
        Launcher(desk, actions, self)
        Signing(desk, actions, self.outputs, self)
        Housekeeping(desk, actions, lambda: self.worklist.chosen, self)
        RoiEdits(editor).bind(actions)
        bind_viewer(self.viewer, actions)
        actions.bind("undo", editor.undo, lambda: editor.can_undo)
        actions.bind("redo", editor.redo, lambda: editor.can_redo)
        actions.bind("quit", self.close)
        actions.bind("focus_bar", lambda: self.alerts.take_focus() or self.prompt.take_focus())
        actions.bind_switch("hide_identity", editor.hide_identity, editor.is_identity_hidden)
        for signal in (editor.changed, editor.selected, self.viewer.placing.changed, desk.exchange.changed):
            signal.connect(actions.refresh)
        actions.refresh()
        self.worklist.studies.entered_study.connect(self.viewer.setFocus)
        # Otherwise the arrow keys that follow would open another child's study from the list.
        for name in ("next_roi", "previous_roi", "next_study", "previous_study"):
            actions[name].triggered.connect(lambda: self.viewer.setFocus())

        stage.setLayout(layout := column(self.alerts, self.prompt, self.viewer, spacing=0))
        layout.setStretch(2, 1)
        stage.setFocusProxy(self.viewer)
        self.splitter.setStretchFactor(1, 1)
        self.splitter.setSizes([self.worklist.minimumWidth(), 1, self.panel.minimumWidth()])
        self.setCentralWidget(self.splitter)
        self.setStatusBar(self.status)
        self.resize((self.screen().availableSize() - QSize(16, 40)).boundedTo(_LARGEST_AT_FIRST))
        self._recall_layout()
        TypeAhead(editor, desk.opening, actions, self.viewer, self.worklist.studies)
        CommandsInText(actions, self)
        self.viewer.setFocus()

    def remember_layout(self) -> None:
        memory = self.desk.memory
        memory.setValue("geometry", self.saveGeometry())
        memory.setValue("panes", self.splitter.saveState())
        memory.setValue("worklist", self.commands["worklist"].isChecked())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.remember_layout()
        saving = self.desk.saving
        if error := next(iter(saving.drafts.store().values()), None):
            event.ignore()
            saving.sync()
            text = tr("{cause} If you quit now, your latest edits are lost.", cause=explained(error).message)
            confirm(self, text, tr("Quit"), self._quit_regardless)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """A control that vanishes hands the focus to the image. Qt would pick the next one, such as the search."""
        focus = self.focusWidget()
        if focus and self.isVisible() and not (focus.isVisible() and focus.isEnabled()):
            self.viewer.setFocus()
            return True
        return super().focusNextPrevChild(forwards)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.commands.label_tools(self.width() >= _ROOMY_WIDTH)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_local_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would have the file manager delete the file
        event.accept()
        self.desk.open_paths(_local_paths(event.mimeData()))

    def _leave_locked_fields(self) -> None:
        was_editable, self._was_editable = self._was_editable, self.desk.editor.is_editable
        if was_editable and not self._was_editable and self.panel.isAncestorOf(self.focusWidget()):
            self.viewer.setFocus()

    def _recall_layout(self) -> None:
        memory = self.desk.memory
        for name, restore in (("geometry", self.restoreGeometry), ("panes", self.splitter.restoreState)):
            if isinstance(state := memory.value(name), QByteArray):
                restore(state)
        has_room = self.screen().availableSize().width() >= _ROOMY_WIDTH
        self.commands["worklist"].setChecked(bool(memory.value("worklist", has_room, bool)))

    def _quit_regardless(self) -> None:
        drafts = self.desk.saving.drafts
        drafts.discard(drafts.store())
        self.close()


def _local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
