"""Shows the open record on the canvas, and lets the mouse and the arrow keys move its ROIs and measure."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication

from di_desktop.domain.anatomy import GROUPS, INDEX, ROIS
from di_desktop.domain.assessment import Placement
from di_desktop.domain.geometry import Hand, Point, Points
from di_desktop.reports.report import Report
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import tr
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.viewer import corners, marks, overlay
from di_desktop.ui.viewer.canvas import Canvas
from di_desktop.ui.viewer.lettering import letter
from di_desktop.ui.viewer.placing import Placing
from di_desktop.ui.viewer.ruler import Ruler

_REACH = 14
_NUDGE = 0.002
"""An arrow key moves an ROI by this share of the hand's length."""
_SMALL_HAND = 0.35
"""The view closes in on a hand that fills less than this share of it, whose labels would cover each other."""
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_RULER_STEPS = (2, 20)
"""An arrow key moves the ruler's end so far on screen, without and with Shift."""


class Viewer(Canvas):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(tr("Radiograph"))
        self.editor, self.layers, self.placing = editor, overlay.Layers(), Placing(editor, self)
        self.ruler = Ruler(editor, self)
        self.is_compared = False
        """A reference stands beside it, to which the arrow keys then belong."""
        self._hand_shown: Hand | None = None
        self._roi_outline: Points | None = None
        self._grip: tuple[str, Points, Points] | None = None
        """It holds the ROI under the button, where the button went down, and where the centre then was on screen."""
        self._dragged: Point | None = None
        editor.opened.connect(self._open)
        editor.changed.connect(self._follow)
        editor.selected.connect(self._follow_selection)
        self.ruler.changed.connect(self.update)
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
            self.fit(overlay.hand_outline(placement))

    def zoom_to_roi(self) -> None:
        if (placement := self.placement) and self.editor.selection:
            self._roi_outline = placement.patches[INDEX[self.editor.selection]].adjusted(scale=1.8).corners
            self.fit(self._roi_outline)

    def set_compared(self, is_compared: bool) -> None:
        if is_compared != self.is_compared:
            self.is_compared = is_compared
            self._fit_anew()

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
            legend = self._paint_rois(painter, placement, report)
        if self.radiograph:
            self.ruler.paint(painter, self.camera, self.radiograph, self._shows_overlay or self._is_measuring)
        if hint := self.ruler.hint:
            letter(painter, hint, theme.RULER, QPointF(0, view.top() + 5 * self.fontMetrics().height()), align=0.5)
        corners.paint_corner(painter, view, corners.patient_lines(record, is_hidden), right=False, bottom=False)
        corners.paint_corner(painter, view, corners.study_lines(reading, is_hidden), right=True, bottom=False)
        corners.paint_corner(painter, view, corners.display_lines(self, self._warning_count), right=False, bottom=True)
        corners.paint_corner(painter, view, legend + corners.series_lines(reading, is_hidden), right=True, bottom=True)

    @property
    def _shows_overlay(self) -> bool:
        return self.layers.overlay or self.placing.is_active

    @property
    def _is_measuring(self) -> bool:
        return self.tool == "ruler" and self.radiograph is not None and not self.placing.is_active

    @property
    def _is_drawing(self) -> bool:
        return self.ruler.tip is not None and not self.ruler.is_keyed

    def _paint_rois(self, painter: QPainter, placement: Placement, report: Report) -> list[corners.CornerText]:
        """Paints the ROIs, and returns their legend."""
        rows = () if self.placing.is_active else report.rois
        flagged = {row.roi.name for row in rows if row.is_off_joint or row.is_disagreeing}
        ages = {row.roi.name: row.months for row in rows if self.layers.age_labels and row.months is not None}
        overlay.paint_graphs(painter, self.camera, placement, self.layers)
        if self.layers.patches:
            overlay.paint_patches(painter, self.camera, placement)
        marks.paint_marks(painter, self.camera, placement, self.editor.selection, flagged, ages, not self.is_compared)
        if self._dragged:
            marks.paint_sight(painter, self.camera, self._dragged)
        outside = {row.roi.name for row in rows if row.is_outside}
        return corners.legend_lines(placement, outside, bool(flagged), () if self.is_compared else GROUPS)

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
            self._fit_anew()
        if (report := self.editor.report) and not report.is_pending:
            self._warning_count = len(report.warnings)
        self.update()

    def _follow_selection(self) -> None:
        """Keeps a view that is zoomed to an ROI on the selected one, unless that was selected by a click on it."""
        if self._fitted is not None and self._fitted is self._roi_outline and not QApplication.mouseButtons():
            self.zoom_to_roi()
        self.update()

    def _fit_anew(self) -> None:
        if self._fitted is None or self._fitted is self._roi_outline:  # The reader has zoomed or panned.
            return
        self.fit()
        least = _SMALL_HAND * min(self.width(), self.height())
        if (placement := self.placement) and (self.is_compared or placement.hand.length * self.camera.zoom < least):
            self.fit_hand()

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
