"""Lets the mouse and the keys move the open record's ROIs, and measure."""

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication

from di_desktop.domain.anatomy import INDEX, ROIS
from di_desktop.domain.assessment import Placement
from di_desktop.domain.geometry import Point, Points
from di_desktop.ui.viewer.record_view import RecordView

_REACH = 14
_NUDGE = 0.002
"""An arrow key moves an ROI by this share of the hand's length."""
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_RULER_STEPS = (2, 20)
"""An arrow key moves the ruler's end so far on screen, without and with Shift."""


class Viewer(RecordView):
    def measure_with_keys(self) -> None:
        """Starts a measurement at the selected ROI, or else in the middle of the view."""
        placement, name = self.placement, self.editor.selection
        self.setFocus()
        self.ruler.begin_with_keys(placement.centres[INDEX[name]] if placement and name else self._on_image((0, 0)))

    def roi_at(self, spot: Points) -> str | None:
        if (placement := self.placement) is None or not self._shows_overlay:
            return None
        distances = np.linalg.norm(self.camera.to_screen(placement.centres) - spot, axis=1)
        return ROIS[int(distances.argmin())].name if distances.min() <= _REACH else None

    def event(self, event: QEvent) -> bool:
        is_arrow = isinstance(event, QKeyEvent) and event.key() in _ARROWS
        if is_arrow and event.type() == QEvent.Type.ShortcutOverride and self.ruler.is_keyed:
            event.accept()  # Left and right would otherwise step through the atlas.
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        spot, is_left = self.from_middle(event.position()), event.button() == Qt.MouseButton.LeftButton
        if is_left and self._is_measuring:
            self.ruler.grip(self._on_image(spot), self.camera)
            return
        if name := self.roi_at(spot):
            self.editor.select(name)
        if is_left and self.placing.wanted:
            self.placing.mark(self._on_image(spot))
        elif is_left and name and self.editor.is_editable and (placement := self.placement):
            self._grip = name, spot, self.camera.to_screen(placement.centres[INDEX[name]])
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        spot = self.from_middle(event.position())
        if self._grip:
            _, pressed, centre = self._grip
            # A click that only selects must not count as a move.
            if self._dragged or np.abs(spot - pressed).sum() >= QApplication.startDragDistance() / 2:
                self._dragged = self._on_image(centre + spot - pressed)
                self.update()
        elif self._is_drawing:
            self.ruler.move(self._on_image(spot))
        elif event.buttons():
            super().mouseMoveEvent(event)
        elif self.placing.wanted or self._is_measuring:
            self.setCursor(Qt.CursorShape.CrossCursor)
        else:
            is_movable = self.editor.is_editable and self.roi_at(spot)
            self.setCursor(Qt.CursorShape.SizeAllCursor if is_movable else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dropped = self.placement if self._dragged else None
        self._grip = self._dragged = None
        if dropped:
            self._commit(dropped)
        if self._is_drawing:
            self.ruler.fix()
        super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, name, placement = Qt.Key(event.key()), self.editor.selection, self.placement
        is_further = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if key in _ARROWS and self.ruler.is_keyed and self.ruler.tip:
            shift = np.multiply(_ARROWS[key], _RULER_STEPS[is_further])
            self.ruler.move(self._on_image(self.camera.to_screen(self.ruler.tip) + shift))
        elif key in _ENTER and self.ruler.is_keyed:
            self.ruler.fix()
        elif key in _ARROWS and name and placement and self._shows_overlay and not self.is_compared:
            times = 5 if is_further else 1
            step = np.multiply(_ARROWS[key], times * _NUDGE * placement.hand.length * self.camera.zoom)
            centre = self._on_image(self.camera.to_screen(placement.centres[INDEX[name]]) + step)
            self._commit(placement.with_centre(name, centre), f"nudge {name}")
        elif key == Qt.Key.Key_Escape:
            event.setAccepted(self._escape())
        elif key in _ENTER and self.placing.draft:
            self.placing.finish()
        else:
            super().keyPressEvent(event)

    @property
    def _is_drawing(self) -> bool:
        return self.ruler.tip is not None and not self.ruler.is_keyed

    def _on_image(self, spot: ArrayLike) -> Point:
        assert self.radiograph is not None
        return Point.of(np.clip(self.camera.to_image(spot), 0, np.subtract(self.radiograph.pixels.shape[::-1], 1)))

    def _commit(self, placement: Placement, step: str = "") -> None:
        if self.placing.is_active:
            self.placing.adjust(placement)
        else:
            self.editor.edit(step, placement=placement)

    def _escape(self) -> bool:
        """Ends what the reader began last, and returns whether there was anything."""
        if self.ruler.tip:
            self.ruler.cancel()
        elif self._grip:
            self._grip = self._dragged = None
            self.update()
        elif self.placing.is_active:
            self.placing.cancel()
        elif self.editor.selection and not self.is_compared:
            self.editor.select(None)
        else:
            return False
        return True
