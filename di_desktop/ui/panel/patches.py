"""Draws the ROIs' enlarged patches."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel

from di_desktop.domain.geometry import Frame
from di_desktop.reports.pictures import patch_picture
from di_desktop.ui.common import theme
from di_desktop.ui.common.widgets import grey_image
from di_desktop.ui.state.editor import Editor


def patch_pixmap(editor: Editor, patch: Frame, side: int, scale: float) -> QPixmap:
    if editor.radiograph is None or editor.reading is None:
        return QPixmap()
    is_inverted = bool(editor.reading.placement and editor.reading.placement.is_inverted)
    pixmap = QPixmap.fromImage(grey_image(patch_picture(editor.radiograph, patch, round(side * scale), is_inverted)))
    pixmap.setDevicePixelRatio(scale)
    return pixmap


class PatchView(QLabel):
    def __init__(self, editor: Editor, side: int) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignCenter)
        self.setFixedSize(side, side)
        self.setStyleSheet(f"QLabel {{ background: {theme.GROUND}; }}")
        self._editor = editor
        self._patch: Frame | None = None
        editor.opened.connect(self._forget)

    def put(self, patch: Frame | None) -> None:
        if patch is None:
            self._forget()
        elif patch != self._patch:
            self._patch = patch
            self.setPixmap(patch_pixmap(self._editor, patch, self.width(), self.devicePixelRatioF()))

    def _forget(self) -> None:
        self._patch = None
        self.clear()
