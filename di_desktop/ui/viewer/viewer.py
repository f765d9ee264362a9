"""Shows the open record on the canvas, and lets the mouse and the arrow keys move its ROIs."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication

from di_desktop.domain.anatomy import INDEX, ROIS
from di_desktop.domain.assessment import Placement
from di_desktop.domain.geometry import Hand, Point, Points
from di_desktop.reports.report import Report
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import tr
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.viewer import corners, overlay
from di_desktop.ui.viewer.canvas import Canvas
from di_desktop.ui.viewer.placing import Placing

_REACH = 12
_NUDGE = 0.002
"""An arrow key moves an ROI by this share of the hand's length."""
_SMALL_HAND = 0.35
"""The view closes in on a hand that fills less than this share of it, whose labels would cover each other."""
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


def _flagged(report: Report) -> set[str]:
    return {row.roi.name for row in report.rois if row.is_off_joint or row.is_disagreeing}


class Viewer(Canvas):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(tr("Radiograph"))
        self.editor, self.layers, self.placing = editor, overlay.Layers(), Placing(editor, self)
        self._hand_shown: Hand | None = None
        self._grip: tuple[str, Points, Points] | None = None
        """It holds the ROI under the button, where the button went down, and where the centre then was on screen."""
        self._dragged: Point | None = None
        editor.opened.connect(self._open)
        editor.changed.connect(self._follow)
        editor.selected.connect(self.update)
        self.placing.changed.connect(self._follow)
        self._open()
        self._follow()

    @property
    def placement(self) -> Placement | None:
        """Returns the placement as it is drawn, which includes a drag in progress."""
        reading = self.editor.reading
        placement = self.placing.draft if self.placing.is_active else reading.placement if reading else None
        if placement and self._grip and self._dragged:
            return placement.with_centre(self._grip[0], self._dragged)
        return placement

    def set_layer(self, name: str, is_shown: bool) -> None:
        self.layers = replace(self.layers, **{name: is_shown})
        self.update()

    def fit_hand(self) -> None:
        if placement := self.placement:
            self.fit(overlay.hand_outline(placement.hand.frame))

    def zoom_to_roi(self) -> None:
        if (placement := self.placement) and self.editor.selection:
            self.fit(placement.patches[INDEX[self.editor.selection]].adjusted(scale=1.8).corners)

    def roi_at(self, spot: Points) -> str | None:
        if (placement := self.placement) is None or not self._shows_overlay:
            return None
        distances = np.linalg.norm(self.camera.to_screen(placement.centres) - spot, axis=1)
        return ROIS[int(distances.argmin())].name if distances.min() <= _REACH else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        spot, is_left = self.from_middle(event.position()), event.button() == Qt.MouseButton.LeftButton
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
        elif event.buttons():
            super().mouseMoveEvent(event)
        elif self.placing.wanted:
            self.setCursor(Qt.CursorShape.CrossCursor)
        else:
            is_movable = self.editor.is_editable and self.roi_at(spot)
            self.setCursor(Qt.CursorShape.SizeAllCursor if is_movable else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dropped = self.placement if self._dragged else None
        self._grip = self._dragged = None
        if dropped:
            self._commit(dropped)
        super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, name, placement = Qt.Key(event.key()), self.editor.selection, self.placement
        if key in _ARROWS and name and placement and self._shows_overlay:
            times = 5 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            step = np.multiply(_ARROWS[key], times * _NUDGE * placement.hand.length * self.camera.zoom)
            centre = self._on_image(self.camera.to_screen(placement.centres[INDEX[name]]) + step)
            self._commit(placement.with_centre(name, centre), f"nudge {name}")
        elif key == Qt.Key.Key_Escape:
            self._escape()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.placing.draft:
            self.placing.finish()
        else:
            super().keyPressEvent(event)

    def paint_over(self, painter: QPainter) -> None:
        view = QRectF(-self.width() / 2, -self.height() / 2, self.width(), self.height())
        record, report, is_hidden = self.editor.record, self.editor.report, self.editor.is_identity_hidden
        if record is None or report is None:
            painter.setPen(QColor(theme.MUTED))
            hints = (
                tr("Drop a hand radiograph here, or choose File > Open."),
                tr("To try it out: File > Open the sample."),
            )
            painter.drawText(view, Qt.AlignmentFlag.AlignCenter, "\n\n".join(hints))
            return
        reading, legend = record.reading, []
        if self._shows_overlay:
            self._paint_other_hands(painter)
            overlay.paint_landmarks(painter, self.camera, np.array(self.placing.landmarks))
        if self._shows_overlay and (placement := self.placement):
            flagged = _flagged(report)
            framed = {*INDEX, None} if self.layers.patches else {self.editor.selection}
            overlay.paint_graphs(painter, self.camera, placement, self.layers)
            overlay.paint_patches(painter, self.camera, placement, framed)
            overlay.paint_centres(painter, self.camera, placement, self.editor.selection, flagged)
            legend = corners.legend_lines(
                placement, {row.roi.name for row in report.rois if row.is_outside}, bool(flagged)
            )
        corners.paint_corner(painter, view, corners.patient_lines(record, is_hidden), right=False, bottom=False)
        corners.paint_corner(painter, view, corners.study_lines(reading, is_hidden), right=True, bottom=False)
        corners.paint_corner(painter, view, corners.display_lines(self, self._warning_count), right=False, bottom=True)
        corners.paint_corner(painter, view, legend + corners.series_lines(reading, is_hidden), right=True, bottom=True)

    @property
    def _shows_overlay(self) -> bool:
        return self.layers.overlay or self.placing.is_active

    def _paint_other_hands(self, painter: QPainter) -> None:
        location = self.editor.reading.location if self.editor.reading else None
        for index, other in enumerate(location.hands if location and not self.placing.is_active else ()):
            if location and index != location.chosen:
                overlay.paint_other_hand(painter, self.camera, other.hand.frame, tr("Hand {number}", number=index + 1))

    def _open(self) -> None:
        self._hand_shown = self._grip = self._dragged = None
        self._warning_count = 0
        self.show_radiograph(self.editor.radiograph)

    def _follow(self) -> None:
        placement = self.editor.reading.placement if self.editor.reading else None
        if placement and placement.hand != self._hand_shown:
            self._hand_shown = placement.hand
            self.turn_fingers_up(placement.hand.frame)
            if self._fitted is not None:  # The reader has not zoomed or panned.
                self.fit()
                if placement.hand.length * self.camera.zoom < _SMALL_HAND * min(self.width(), self.height()):
                    self.fit_hand()
        if (report := self.editor.report) and not report.is_pending:
            self._warning_count = len(report.warnings)
        self.update()

    def _on_image(self, spot: Points) -> Point:
        assert self.radiograph is not None
        return Point.of(np.clip(self.camera.to_image(spot), 0, np.subtract(self.radiograph.pixels.shape[::-1], 1)))

    def _commit(self, placement: Placement, step: str = "") -> None:
        if self.placing.is_active:
            self.placing.adjust(placement)
        else:
            self.editor.edit(step, placement=placement)

    def _escape(self) -> None:
        if self._grip:
            self._grip = self._dragged = None
            self.update()
        elif self.placing.is_active:
            self.placing.cancel()
        else:
            self.editor.select(None)
