"""Shows enlarged joints side by side, each with its caption."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import cv2
import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.domain.geometry import Frame
from di_desktop.domain.messages import msg
from di_desktop.domain.plane import Plane
from di_desktop.domain.radiograph import Radiograph, Window
from di_desktop.imaging.atlas import JointPicture, joint_window, shipped_atlas
from di_desktop.reports.pictures import Picture, display_greys
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.widgets import grey_image
from di_desktop.ui.common.wording import dotted

GAP = 2
_GROUP_GAP, _SMALLEST = 9, 8
_BEHIND_TEXT = QColor(0, 0, 0, 170)


@dataclass(frozen=True)
class Cut:
    """A square of a radiograph, shown with bone bright and the contrast of the atlas's joints."""

    radiograph: Radiograph
    frame: Frame
    is_inverted: bool

    def greys(self, side: int) -> Picture:
        pixels = Plane(self.radiograph.pixels).view(self.frame, side, outside=np.nan)
        pixels = -pixels if self.is_inverted else pixels
        inside = pixels[np.isfinite(pixels)]
        pixels = np.nan_to_num(pixels, nan=inside.min() if inside.size else 0)
        return display_greys(pixels, Window(msg("Automatic window"), *joint_window(pixels)))


@dataclass(frozen=True)
class Average:
    """An atlas picture, mirrored where the patient's hand is."""

    picture: JointPicture
    is_mirrored: bool

    def greys(self, side: int) -> Picture:
        pixels = shipped_atlas().pixels(self.picture)
        method = cv2.INTER_AREA if side < len(pixels) else cv2.INTER_CUBIC
        resized = np.asarray(cv2.resize(pixels, (side, side), interpolation=method), np.uint8)
        return resized[:, ::-1] if self.is_mirrored else resized


@dataclass(frozen=True)
class Tile:
    content: Cut | Average | None = None
    caption: str = ""
    """A tile without one is left blank."""
    colour: str = theme.TEXT
    is_framed: bool = False
    heading: str = ""
    remark: str = ""
    """It stands on a line of its own."""


class Tiles(QWidget):
    """Lays the tiles out in rows, as large as fits. The tiles of a group stay together."""

    clicked = Signal(int)
    """It carries the group's number."""

    def __init__(self, group_size: int = 1, columns: int | None = None) -> None:
        super().__init__()
        self._group_size, self._columns = group_size, columns
        self.tiles: Sequence[Tile] = ()
        self._drawn: dict[tuple[Cut | Average, int], QImage] = {}

    def put(self, tiles: Sequence[Tile]) -> None:
        if tiles != self.tiles:
            self.tiles, contents = tiles, {tile.content for tile in tiles}
            self._drawn = {key: image for key, image in self._drawn.items() if key[0] in contents}
            self.setAccessibleDescription(", ".join(dotted(tile.heading, tile.caption, tile.remark) for tile in tiles))
            self.update()

    def places(self) -> list[QRect]:
        size, groups = self._group_size, max(len(self.tiles) // self._group_size, 1)
        gap = GAP if size == 1 else _GROUP_GAP

        def side_with(columns: int) -> int:
            width, height = (self.width() + gap) // columns - gap, (self.height() + gap) // ceil(groups / columns) - gap
            return max(min((width + GAP) // size - GAP, height), _SMALLEST)

        columns = self._columns or max(range(1, groups + 1), key=side_with)
        side = side_with(columns)
        across, down = size * (side + GAP) - GAP + gap, side + gap
        left, top = (
            (self.width() + gap - columns * across) // 2,
            (self.height() + gap - ceil(groups / columns) * down) // 2,
        )
        spots = ((*divmod(index // size, columns), index % size) for index in range(len(self.tiles)))
        return [QRect(left + x * across + part * (side + GAP), top + y * down, side, side) for y, x, part in spots]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for index, place in enumerate(self.places()):
            if place.contains(event.position().toPoint()):
                self.clicked.emit(index // self._group_size)

    def paintEvent(self, event: QPaintEvent) -> None:
        former, self._drawn = self._drawn, {}
        with QPainter(self) as painter:
            for tile, place in zip(self.tiles, self.places(), strict=True):
                if tile.caption:
                    self._paint(painter, tile, place, former)

    def _paint(
        self, painter: QPainter, tile: Tile, place: QRect, former: dict[tuple[Cut | Average, int], QImage]
    ) -> None:
        painter.setClipRect(place)
        side = round(place.width() * self.devicePixelRatioF())
        if tile.content and (image := former.get((tile.content, side)) or _image(tile.content, side)):
            self._drawn[tile.content, side] = image
            painter.drawImage(place, image)
        else:
            painter.fillRect(place, QColor(theme.FIELD))
            painter.setPen(QColor(theme.MUTED))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, tr("No picture"))
        _paint_words(painter, tile, place)
        if tile.is_framed:
            painter.setPen(QPen(QColor(theme.ACCENT), 2))
            painter.drawRect(QRectF(place).adjusted(1, 1, -1, -1))


def _paint_words(painter: QPainter, tile: Tile, place: QRect) -> None:
    """Writes along the top, where no growth plate lies, and takes a second line only if it must."""
    metrics, room = painter.fontMetrics(), place.width() - 6
    lines = [dotted(tile.heading, tile.caption)]
    if tile.heading and metrics.horizontalAdvance(lines[0]) > room:
        tight = f"{tile.heading} {tile.caption.replace(' ', '')}"
        lines = [tight] if metrics.horizontalAdvance(tight) <= room else [tile.heading, tile.caption]
    for number, line in enumerate(filter(None, [*lines, tile.remark])):
        shown = metrics.elidedText(line, Qt.TextElideMode.ElideRight, room)
        label = QRect(0, number * metrics.height(), metrics.horizontalAdvance(shown) + 8, metrics.height())
        label.translate(place.topLeft())
        painter.fillRect(label, _BEHIND_TEXT)
        painter.setPen(QColor(tile.colour))
        painter.drawText(label, Qt.AlignmentFlag.AlignCenter, shown)


def _image(content: Cut | Average, side: int) -> QImage | None:
    try:
        return grey_image(content.greys(side))
    except ProductError:  # The whole-hand view names a damaged atlas file.
        return None
