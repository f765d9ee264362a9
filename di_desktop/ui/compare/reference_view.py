"""Shows a whole reference hand, which pans, zooms and turns with the patient's."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QMargins, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.assessment import Placement
from di_desktop.domain.radiograph import Radiograph
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import tr
from di_desktop.ui.compare.alignment import Alignment
from di_desktop.ui.viewer import marks
from di_desktop.ui.viewer.canvas import Canvas
from di_desktop.ui.viewer.corners import CornerText, paint_corner
from di_desktop.ui.viewer.viewer import Viewer


@dataclass(frozen=True)
class Reference:
    radiograph: Radiograph
    placement: Placement | None


class ReferenceView(Canvas):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self.setAccessibleName(tr("Picture to compare with"))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusProxy(viewer)
        self._viewer = viewer
        self._reference: Reference | None = None
        self.alignment: Alignment | None = None
        self.lines: list[CornerText] = []
        self.notice = ""
        viewer.moved.connect(self._follow)
        viewer.editor.selected.connect(self.update)

    def put(self, reference: Reference | None, lines: list[CornerText], notice: str) -> None:
        if reference != self._reference:
            self._show(reference)
        own, other = self._viewer.placement, reference.placement if reference else None
        self.alignment = Alignment.of(own, other) if own and other else None
        self.leader = self._viewer if self.alignment else None
        self.lines, self.notice = lines, notice
        self.setAccessibleDescription(notice or ", ".join(line.text for line in lines if line.text))
        if not self.alignment:
            self.camera = replace(self.camera, is_mirrored=False)
        self._follow()

    def reset_greys(self) -> None:
        if self.radiograph:
            self.set_levels(self.radiograph.windows[0])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.tool = self._viewer.tool
        super().mousePressEvent(event)

    def paint_over(self, painter: QPainter) -> None:
        view, viewer = QRectF(self.rect()).translated(-self.width() / 2, -self.height() / 2), self._viewer
        placement = self._reference.placement if self._reference else None
        if placement and viewer.layers.overlay and (name := viewer.editor.selection):
            marks.paint_mark(painter, marks.mark_corners(self.camera, placement)[INDEX[name]], theme.TEXT, True)
        painter.setPen(QColor(theme.MUTED))
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(view.marginsRemoved(QMargins(24, 24, 24, 24)), flags, self.notice)
        paint_corner(painter, view, self.lines, right=False, bottom=False, share=0.95)
        paint_corner(painter, view, [CornerText(self._remark, theme.MUTED)], right=False, bottom=True, share=0.95)

    @property
    def _remark(self) -> str:
        if self.alignment is None:
            return tr("Not aligned: a hand has no ROIs") if self._reference else ""
        return tr("Mirrored and scaled to match") if self.alignment.is_mirrored else tr("Scaled to match")

    def _show(self, reference: Reference | None) -> None:
        """Keeps the reader's greys and zoom from one atlas picture to the next."""
        former, levels, camera, is_fitted = self.radiograph, self.levels, self.camera, self._fitted is not None
        self._reference = reference
        self.show_radiograph(reference.radiograph if reference else None)
        if reference and former and former.windows == reference.radiograph.windows:
            self.set_levels(levels)
            if not is_fitted:
                self.follow(camera, self._viewer)
        elif reference and reference.placement:
            self.turn_fingers_up(reference.placement.hand.frame)

    def _follow(self) -> None:
        viewer, placements = self._viewer, (self._viewer.placement, self._reference and self._reference.placement)
        self.is_inverted = viewer.is_inverted ^ (sum(each.is_inverted for each in placements if each) == 1)
        if self.alignment:
            self.follow(self.alignment.following(viewer.camera), viewer)
        self.update()
