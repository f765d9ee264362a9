"""This page lists the 17 ROIs with their patches, ages, weights and CHN scores."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QPixmap, QResizeEvent
from PySide6.QtWidgets import QTreeWidgetItem

from di_desktop.domain.anatomy import INDEX, ROIS
from di_desktop.domain.geometry import Frame
from di_desktop.domain.messages import msg
from di_desktop.domain.reading import Reading
from di_desktop.reports.joints import notable_former_months
from di_desktop.reports.pictures import GROUP_COLOURS, patch_picture
from di_desktop.reports.report import Report, RoiRow
from di_desktop.reports.result import worksheet_field
from di_desktop.reports.wording import NO_VALUE, age_text, figure, listed
from di_desktop.ui.common import theme
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import column, grey_image, table
from di_desktop.ui.compare.comparison import Comparison
from di_desktop.ui.panel.joint_detail import JointDetail
from di_desktop.ui.panel.page import FieldList, Page
from di_desktop.ui.state.editor import Editor

LABEL, JOINT, SCORE, WEIGHT, CHN = range(5)
_THUMBNAIL = 38
_COMFORTABLE_ROW = 24
_SIDE_MARGIN, _FOOT_MARGIN = 12, 4


class JointsPage(Page):
    def __init__(self, editor: Editor, comparison: Comparison, actions: Actions) -> None:
        super().__init__(editor)
        self.table = table(tr("ROI"), tr("Joint"), tr("AI age"), tr("Weight"), "CHN", stretched=JOINT)
        self.table.setObjectName("joints")
        self.table.setAccessibleName(tr("Joints"))
        self.table.setUniformRowHeights(False)  # Only a row with remarks takes a second line.
        self._items = [QTreeWidgetItem(self.table, [roi.label]) for roi in ROIS]
        for item in (self.table.headerItem(), *self._items):
            for place in (SCORE, WEIGHT, CHN):
                item.setTextAlignment(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.table.itemSelectionChanged.connect(self._select)
        self._rows: dict[str, RoiRow] = {}
        self._undrawn: dict[str, Frame] = {}
        self._drawing = QTimer(self, interval=1)  # Drawing 17 at once would delay the next record's image.
        self._drawing.timeout.connect(self._draw_thumbnail)
        self.detail, self.chn = JointDetail(comparison, actions), FieldList()
        foot = column(self.detail, self.chn)
        foot.setContentsMargins(_SIDE_MARGIN, _FOOT_MARGIN, _SIDE_MARGIN, _FOOT_MARGIN)
        self.setLayout(column(self.table, foot, spacing=0))
        self.setFocusProxy(self.table)
        editor.opened.connect(self._forget)
        comparison.changed.connect(self._show_detail)
        self._forget()

    def show_report(self, report: Report, reading: Reading) -> None:
        for item in self._items:
            item.setHidden(not report.rois)
        for roi_row in report.rois:
            self._fill(self._items[INDEX[roi_row.roi.name]], roi_row)
        has_age = report.bone_age_months is not None
        self.chn.put([worksheet_field(report.chn, report.calendar_age)] if has_age else [])
        selection = self.editor.selection if report.rois else None
        self.chn.setVisible(selection is None)
        self._show_detail()
        self._fit_rows()
        with QSignalBlocker(self.table):
            if selection:
                self.layout().activate()  # type: ignore[union-attr]
                self.table.setCurrentItem(self._items[INDEX[selection]])
                self.table.scrollToItem(self._items[INDEX[selection]])
            else:
                self.table.clearSelection()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.detail.fit_into(self.size() - QSize(2 * _SIDE_MARGIN, 0))
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Makes the rows as high as lets all 17 be seen: above a joint's pictures if that can be, and else without."""
        line, room = self.fontMetrics().height(), self.height() - self.table.header().sizeHint().height()
        feet = self.detail.sizeHint().height(), max(self.chn.heightForWidth(self.width() - 2 * _SIDE_MARGIN), line)
        texts = [line * (1 + item.text(JOINT).count("\n")) for item in self._items]
        fitting = (
            height
            for foot, least in zip(feet, (_COMFORTABLE_ROW, line + 2), strict=True)
            for height in range(_THUMBNAIL + 2, least - 1, -1)
            if sum(max(height, text) for text in texts) <= room - foot - 2 * _FOOT_MARGIN
        )
        height = next(fitting, line + 2)
        if self.table.iconSize().height() != height - 2:
            self.table.setIconSize(QSize(height - 2, height - 2))
            for item in self._items:
                item.setSizeHint(LABEL, QSize(height + self.fontMetrics().horizontalAdvance("D2") + 20, height))

    def _fill(self, item: QTreeWidgetItem, roi_row: RoiRow) -> None:
        former, self._rows[roi_row.roi.name] = self._rows.get(roi_row.roi.name), roi_row
        if former == roi_row:
            return
        if former is None or former.patch != roi_row.patch:
            self._undrawn[roi_row.roi.name] = roi_row.patch
            self._drawing.start()
        item.setForeground(LABEL, QColor(theme.for_text(GROUP_COLOURS[roi_row.roi.group])))
        item.setText(JOINT, "\n".join(filter(None, (say(roi_row.name), remarks := _remarks(roi_row)))))
        item.setToolTip(JOINT, remarks)
        item.setText(SCORE, say(NO_VALUE if roi_row.months is None else age_text(roi_row.months)))
        item.setText(WEIGHT, say(figure(roi_row.weight, ".3f")))
        item.setText(CHN, say(figure(roi_row.chn_score)))
        is_flagged = roi_row.is_off_joint or roi_row.is_disagreeing
        colour = theme.WARNING if is_flagged else theme.ACCENT if roi_row.is_moved else theme.TEXT
        for place in (JOINT, SCORE, WEIGHT, CHN):
            item.setForeground(place, QColor(theme.MUTED if roi_row.is_excluded else colour))

    def _draw_thumbnail(self) -> None:
        radiograph, reading = self.editor.radiograph, self.editor.reading
        if not (self._undrawn and radiograph and reading and reading.placement):
            self._drawing.stop()
            return
        patch, side = self._undrawn.pop(name := next(iter(self._undrawn))), round(_THUMBNAIL * self.devicePixelRatioF())
        pixmap = QPixmap.fromImage(grey_image(patch_picture(radiograph, patch, side, reading.placement.is_inverted)))
        icon = QIcon(pixmap)
        icon.addPixmap(pixmap, QIcon.Mode.Selected)  # This keeps Qt from tinting it.
        self._items[INDEX[name]].setIcon(LABEL, icon)

    def _show_detail(self) -> None:
        report, selection = self.editor.report, self.editor.selection
        is_shown = self.isVisible() and report and report.rois and selection
        self.detail.put(report.rois[INDEX[selection]] if is_shown and report and selection else None)

    def _select(self) -> None:
        if items := self.table.selectedItems():
            self.editor.select(ROIS[self._items.index(items[0])].name)

    def _forget(self) -> None:
        self._rows.clear()
        self._undrawn.clear()
        blank = QPixmap(_THUMBNAIL, _THUMBNAIL)
        blank.fill(theme.GROUND)
        for item in self._items:
            item.setIcon(LABEL, QIcon(blank))
        self.table.scrollToTop()


def _remarks(roi_row: RoiRow) -> str:
    before = notable_former_months(roi_row)
    remarks = (*roi_row.marks, *(() if before is None else [msg("was {age}", age=age_text(before))]))
    return say(listed(remarks)) if remarks else ""
