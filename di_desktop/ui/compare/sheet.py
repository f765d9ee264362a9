"""Shows tiles under a title, in place of an image."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from di_desktop.ui.common import theme
from di_desktop.ui.common.widgets import Text, column
from di_desktop.ui.compare.tiles import Tile, Tiles


class Sheet(QWidget):
    def __init__(self, tiles: Tiles) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # The images beneath it need not be drawn.
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.tiles, self.title, self.note = tiles, Text(tone="heading", wrap=False), Text(tone="muted")
        layout = column(self.title, self.note, tiles, margin=6, spacing=2)
        layout.setStretchFactor(tiles, 1)
        self.setLayout(layout)

    def put(self, title: str, note: str, tiles: Sequence[Tile]) -> None:
        """Hides the sheet while it has no tiles."""
        self.title.setText(title if tiles else "")
        self.note.put(note if tiles else "")
        self.tiles.put(tiles)
        self.setVisible(bool(tiles))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.GROUND))
