"""The window: it lays the parts out, and leaves the work to them."""

from pathlib import Path

from PySide6.QtCore import QMimeData, QSize, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from di_desktop.domain.identity import PRODUCT_NAME
from di_desktop.ui.actions import Actions
from di_desktop.ui.desk import Desk
from di_desktop.ui.dialogs.launch import Launcher
from di_desktop.ui.outputs import Outputs
from di_desktop.ui.panel.panel import Panel
from di_desktop.ui.prompt import Prompt
from di_desktop.ui.roi_edits import RoiEdits
from di_desktop.ui.status import StatusBar
from di_desktop.ui.viewer.controls import bind_viewer
from di_desktop.ui.viewer.viewer import Viewer
from di_desktop.ui.widgets import column

_LARGEST_AT_FIRST = QSize(1600, 1000)


class MainWindow(QMainWindow):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setWindowTitle(PRODUCT_NAME)
        self.setAcceptDrops(True)
        self.desk, editor = desk, desk.editor
        self.commands = actions = Actions(self)
        self.splitter = QSplitter(self, childrenCollapsible=False, handleWidth=1)
        stage = QWidget(self.splitter)
        self.viewer, self.panel, self.status = Viewer(editor), Panel(editor, actions, self.splitter), StatusBar(desk)
        self.prompt = Prompt(desk, self.viewer.placing, actions, self.panel.ask_for_own_age, stage)
        self.outputs = Outputs(desk, actions, self)
        self.outputs.done.connect(self.status.announce)
        Launcher(desk, actions, self)
        RoiEdits(editor).bind(actions)
        bind_viewer(self.viewer, actions)
        actions.bind("undo", editor.undo, lambda: editor.can_undo)
        actions.bind("redo", editor.redo, lambda: editor.can_redo)
        actions.bind("quit", self.close)
        actions.bind_switch("hide_identity", editor.hide_identity, editor.is_identity_hidden)
        for signal in (editor.changed, editor.selected, self.viewer.placing.changed):
            signal.connect(actions.refresh)
        actions.refresh()

        stage.setLayout(layout := column(self.prompt, self.viewer, spacing=0))
        layout.setStretch(1, 1)
        stage.setFocusProxy(self.viewer)
        self.splitter.setStretchFactor(0, 1)
        self.splitter.setSizes([1, self.panel.minimumWidth()])
        self.setCentralWidget(self.splitter)
        self.setStatusBar(self.status)
        self.resize((self.screen().availableSize() - QSize(16, 40)).boundedTo(_LARGEST_AT_FIRST))
        self.viewer.setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_local_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would have the file manager delete the file
        event.accept()
        self.desk.opening.open_paths(_local_paths(event.mimeData()))


def _local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
