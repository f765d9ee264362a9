"""Shows the radiograph under the viewing tools. Nothing here can change a score."""

import math
from dataclasses import replace
from typing import Literal

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from di_desktop.domain.geometry import Frame, Point, Points
from di_desktop.domain.messages import msg
from di_desktop.domain.plane import Pixels
from di_desktop.domain.radiograph import Radiograph, Window
from di_desktop.reports.pictures import Picture, display_greys
from di_desktop.ui.common import theme
from di_desktop.ui.common.widgets import grey_image, polygon
from di_desktop.ui.viewer.camera import Camera
from di_desktop.ui.viewer.pyramid import Pyramid

Tool = Literal["window", "pan", "zoom", "rotate", "ruler"]
TOOLS: tuple[Tool, ...] = ("window", "pan", "zoom", "rotate", "ruler")
ZOOM_STEP = 1.2
_MOVING_PIXELS = 1_500_000
"""A frame is no larger while the view moves; the full one follows when it rests."""
_REST_MILLISECONDS = 150


class Canvas(QWidget):
    moved = Signal()
    """The camera has moved, or the greys have been inverted."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(200, 240)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.tool: Tool = "window"
        self.leader: Canvas | None = None
        """Panning, zooming and turning this canvas move that one, which it follows."""
        self._gesture: tuple[Tool, Points] | None = None
        self._moving = QTimer(self, singleShot=True, interval=_REST_MILLISECONDS)
        self._moving.timeout.connect(self.update)
        self.show_radiograph(None)

    def show_radiograph(self, radiograph: Radiograph | None) -> None:
        self.radiograph = radiograph
        self._pyramid = Pyramid(radiograph.pixels) if radiograph else None
        self._frame: tuple[object, QImage] | None = None
        self._hand: Frame | None = None
        self.reset_view()

    def reset_view(self) -> None:
        self.levels = self.radiograph.windows[0] if self.radiograph else Window(msg("Custom"), 0, 1)
        self.is_inverted = False
        camera = Camera(Point(0, 0), self.radiograph.pixel_aspect if self.radiograph else 1.0)
        self.camera = camera.fingers_up(self._hand) if self._hand else camera
        self.fit()

    def turn_fingers_up(self, hand: Frame) -> None:
        self._hand = hand
        self.turn(self.camera.fingers_up(hand).degrees - self.camera.degrees)

    def fit(self, outline: Points | None = None) -> None:
        """Fits the outline, or the whole image, and keeps it fitted until the reader zooms or pans."""
        self._fitted = self._pyramid.outline if outline is None and self._pyramid else outline
        self._refit()

    def turn(self, degrees: float) -> None:
        self.camera = self.camera.turned(degrees)
        self._refit()

    def look(self, camera: Camera) -> None:
        self.camera, self._fitted = camera, None
        self._moving.start()
        self._show_move()

    def follow(self, camera: Camera, leader: "Canvas") -> None:
        """Takes the camera that goes with the leader's, and draws quick frames while that one does."""
        self.camera, self._fitted = camera, None
        if leader._moving.isActive():
            self._moving.start()
        self.update()

    def zoom(self, factor: float) -> None:
        self.look(self.camera.zoomed(factor))

    def invert(self) -> None:
        self.is_inverted = not self.is_inverted
        self._show_move()

    def set_levels(self, window: Window) -> None:
        self.levels = window
        self.update()

    def next_levels(self) -> None:
        if windows := self.radiograph and self.radiograph.windows:
            self.set_levels(windows[(windows.index(self.levels) + 1) % len(windows) if self.levels in windows else 0])

    def from_middle(self, position: QPointF) -> Points:
        return np.array([position.x() - self.width() / 2, position.y() - self.height() / 2])

    def paint_over(self, painter: QPainter) -> None:
        """Paints over the image, with the painter's origin in the middle of the view."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._pyramid:
                painter.drawImage(QRectF(self.rect()), self._current_frame(self._pyramid))
            else:
                painter.fillRect(self.rect(), QColor(theme.GROUND))
            painter.translate(self.width() / 2, self.height() / 2)
            if self._pyramid:
                self._cover_outside(painter, self._pyramid)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_over(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        led, about = self.leader or self, self.from_middle(event.position())
        led.look(led.camera.zoomed(ZOOM_STEP ** (event.angleDelta().y() / 120), about))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        tools: dict[Qt.MouseButton, Tool] = {Qt.MouseButton.LeftButton: self.tool, Qt.MouseButton.MiddleButton: "pan"}
        if self.radiograph and event.button() in tools:
            self._gesture = tools[event.button()], self.from_middle(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture is None:
            return
        (tool, last), now = self._gesture, self.from_middle(event.position())
        self._gesture = tool, now
        led, (right, down) = self.leader or self, (now - last).tolist()
        if tool == "window":
            self._shift_levels(right, down)
        elif tool == "pan":
            led.look(led.camera.panned((right, down)))
        elif tool == "zoom":
            led.zoom(math.exp(-down / 200))
        elif tool == "rotate":
            led.look(led.camera.turned(math.degrees(math.atan2(*now[::-1]) - math.atan2(*last[::-1]))))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._gesture = None

    def _shift_levels(self, right: float, down: float) -> None:
        """Widens the window for a drag right and darkens for one down, by steps that suit any range of values."""
        assert self.radiograph is not None
        usual = self.radiograph.windows[-1].high - self.radiograph.windows[-1].low
        low, high = self.levels.low, self.levels.high
        width = float(np.clip((high - low) * math.exp(right / 300), usual / 200, usual * 200))
        level = (low + high) / 2 + down * width / 500
        self._moving.start()
        self.set_levels(replace(self.levels, name=msg("Custom"), low=level - width / 2, high=level + width / 2))

    def _refit(self) -> None:
        if self._fitted is not None:
            self.camera = self.camera.fitted(self._fitted, (self.width(), self.height()))
        self._show_move()

    def _show_move(self) -> None:
        self.update()
        self.moved.emit()

    def _current_frame(self, pyramid: Pyramid) -> QImage:
        scale, is_moving = self.devicePixelRatioF(), self._moving.isActive()
        if is_moving:
            scale = min(scale, math.sqrt(_MOVING_PIXELS / (self.width() * self.height())))
        key = self.camera, self.levels, self.is_inverted, self.size(), scale, is_moving
        if self._frame is None or self._frame[0] != key:
            camera = replace(self.camera, zoom=self.camera.zoom * scale)
            seen = pyramid.seen_by(camera, round(self.width() * scale), round(self.height() * scale))
            shown = (_quick_greys if is_moving else display_greys)(seen, self.levels)
            self._frame = key, grey_image(~shown if self.is_inverted else shown)
        return self._frame[1]

    def _cover_outside(self, painter: QPainter, pyramid: Pyramid) -> None:
        outside = QPainterPath()
        outside.addRect(-self.width(), -self.height(), 2 * self.width(), 2 * self.height())
        outside.addPolygon(polygon(self.camera.to_screen(pyramid.outline)))
        painter.fillPath(outside, QColor(theme.GROUND))


def _quick_greys(pixels: Pixels, window: Window) -> Picture:
    """Does what `display_greys` does in a fraction of the time, by taking the window's curve at only 256 steps."""
    gain = 255 / (window.high - window.low)
    steps = cv2.addWeighted(pixels, gain, pixels, 0, -window.low * gain, dtype=cv2.CV_8U)
    table = display_greys(np.linspace(window.low, window.high, 256, dtype=np.float32), window)
    return np.asarray(cv2.LUT(steps, table), np.uint8)
