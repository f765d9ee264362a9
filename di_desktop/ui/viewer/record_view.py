"""Shows the open record on the canvas, with its ROIs, measurements and corner texts."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QApplication

from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.assessment import Placement
from di_desktop.domain.geometry import Hand, Point, Points
from di_desktop.reports.report import Report
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.widgets import polygon
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.viewer import corners, marks, overlay
from di_desktop.ui.viewer.canvas import Canvas
from di_desktop.ui.viewer.placing import Placing
from di_desktop.ui.viewer.ruler import Ruler

_SMALL_HAND = 0.35
"""The view closes in on a hand that fills less than this share of it, whose labels would cover each other."""
_JOINT_SHARE = 0.7
"""The joint itself fills this share of its patch's side."""


class RecordView(Canvas):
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
        reading, legend, display = record.reading, [], corners.display_lines(self, self._warning_count)
        series = corners.series_lines(reading, is_hidden)
        if self._shows_overlay:
            self._paint_other_hands(painter)
            overlay.paint_landmarks(painter, self.camera, np.array(self.placing.landmarks))
        if self._shows_overlay and (placement := self.placement):
            legend = self._paint_rois(painter, placement, report) + self._group_legend(painter, view, placement, series)
        if self.radiograph:
            notes = self.ruler.paint(painter, self.camera, self.radiograph, self._shows_overlay or self._is_measuring)
            # They stand above the corner's own lines, and are not cut as short.
            above = view.adjusted(0, 0, 0, -self.fontMetrics().height() * sum(bool(line.text) for line in display))
            lines = [corners.CornerText(note, theme.RULER) for note in notes]
            corners.paint_corner(painter, above, lines, right=False, bottom=True, share=0.95)
        corners.paint_corner(painter, view, corners.patient_lines(record, is_hidden), right=False, bottom=False)
        corners.paint_corner(painter, view, corners.study_lines(reading, is_hidden), right=True, bottom=False)
        corners.paint_corner(painter, view, display, right=False, bottom=True)
        corners.paint_corner(painter, view, legend + series, right=True, bottom=True)

    @property
    def _shows_overlay(self) -> bool:
        return self.layers.overlay or self.placing.is_active

    @property
    def _is_measuring(self) -> bool:
        return self.tool == "ruler" and self.radiograph is not None and not self.placing.is_active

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
        return corners.legend_lines(placement, outside, bool(flagged))

    def _group_legend(
        self, painter: QPainter, view: QRectF, placement: Placement, series: list[corners.CornerText]
    ) -> list[corners.CornerText]:
        """Returns the groups' names, unless they would cover a joint."""
        lines = corners.group_lines()
        area = corners.bottom_right_area(painter, view, lines + series)
        joints = (self.camera.to_screen(patch.adjusted(_JOINT_SHARE).corners) for patch in placement.patches)
        return [] if self.is_compared or any(polygon(joint).intersects(area) for joint in joints) else lines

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
        is_clicked = self.underMouse() and bool(QApplication.mouseButtons())
        if self._fitted is not None and self._fitted is self._roi_outline and not is_clicked:
            self.zoom_to_roi()
        self.update()

    def _fit_anew(self) -> None:
        if self._fitted is None or self._fitted is self._roi_outline:  # The reader has zoomed or panned.
            return
        self.fit()
        least = _SMALL_HAND * min(self.width(), self.height())
        if (placement := self.placement) and (self.is_compared or placement.hand.length * self.camera.zoom < least):
            self.fit_hand()
