"""This page lists the 17 ROIs with their patches, scores, weights and CHN scores."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QIcon, QPixmap
from PySide6.QtWidgets import QToolButton, QTreeWidgetItem, QWidget

from di_desktop.domain.anatomy import INDEX, ROIS
from di_desktop.domain.geometry import Frame
from di_desktop.domain.reading import Reading
from di_desktop.reports.pictures import GROUP_COLOURS
from di_desktop.reports.report import Report, RoiRow
from di_desktop.reports.result import worksheet_field
from di_desktop.reports.wording import GROUP_NAMES, age_text, figure, listed
from di_desktop.ui.common import theme
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, column, row, table
from di_desktop.ui.panel.page import FieldList, Page
from di_desktop.ui.panel.patches import PatchView, patch_pixmap
from di_desktop.ui.state.editor import Editor

LABEL, JOINT, SCORE, WEIGHT, CHN = range(5)
_THUMBNAIL = 38


class JointsPage(Page):
    def __init__(self, editor: Editor, actions: Actions) -> None:
        super().__init__(editor)
        self.table = table(tr("ROI"), tr("Joint"), tr("Months"), tr("Weight"), "CHN", stretched=JOINT)
        self.table.setAccessibleName(tr("Joints"))
        self.table.setIconSize(QSize(_THUMBNAIL, _THUMBNAIL))
        self._items = [QTreeWidgetItem(self.table, [roi.label]) for roi in ROIS]
        for item in (self.table.headerItem(), *self._items):
            for place in (SCORE, WEIGHT, CHN):
                item.setTextAlignment(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.table.itemSelectionChanged.connect(self._select)
        self._thumbnails: dict[str, Frame] = {}
        self._undrawn: dict[str, Frame] = {}
        self._drawing = QTimer(self, interval=1)  # Drawing 17 at once would delay the next record's image.
        self._drawing.timeout.connect(self._draw_thumbnail)
        self._patch, self._name, self._score = PatchView(editor, 124), Text(tone="heading"), Text()
        self._marks, self.chn = Text(tone="warning"), FieldList()
        self._exclude, reset = _tool(actions["exclude"]), _tool(actions["reset_roi"])
        self._detail = QWidget()
        words = column(self._name, self._score, self._marks, None, row(self._exclude, reset, None), spacing=2)
        self._detail.setLayout(row(self._patch, words, spacing=12))
        self._detail.setFixedHeight(self._patch.height())
        foot = column(self._detail, self.chn)
        foot.setContentsMargins(12, 8, 12, 6)
        self.setLayout(column(self.table, foot, spacing=0))
        self.setFocusProxy(self.table)
        self._actions = actions
        editor.opened.connect(self._forget)
        self._forget()

    def show_report(self, report: Report, reading: Reading) -> None:
        for item in self._items:
            item.setHidden(not report.rois)
        for roi_row in report.rois:
            self._fill(self._items[INDEX[roi_row.roi.name]], roi_row)
        has_age = report.bone_age_months is not None
        self.chn.put([worksheet_field(report.chn, report.calendar_age)] if has_age else [])
        selection = self.editor.selection if report.rois else None
        self._detail.setVisible(selection is not None)
        with QSignalBlocker(self.table):
            if selection:
                self._show_detail(report.rois[INDEX[selection]], bool(report.final and report.final.is_lower_limit))
                self.layout().activate()  # type: ignore[union-attr]
                self.table.setCurrentItem(self._items[INDEX[selection]])
                self.table.scrollToItem(self._items[INDEX[selection]])
            else:
                self.table.clearSelection()

    def _fill(self, item: QTreeWidgetItem, roi_row: RoiRow) -> None:
        if self._thumbnails.get(roi_row.roi.name) != roi_row.patch:
            self._thumbnails[roi_row.roi.name] = roi_row.patch
            self._undrawn[roi_row.roi.name] = roi_row.patch
            self._drawing.start()
        item.setForeground(LABEL, QColor(theme.for_text(GROUP_COLOURS[roi_row.roi.group])))
        item.setText(JOINT, "\n".join(filter(None, (say(roi_row.name), _marks(roi_row)))))
        item.setText(SCORE, "\n".join(filter(None, (say(figure(roi_row.months)), _change(roi_row)))))
        item.setText(WEIGHT, say(figure(roi_row.weight, ".3f")))
        item.setText(CHN, say(figure(roi_row.chn_score)))
        is_flagged = roi_row.is_off_joint or roi_row.is_disagreeing
        colour = theme.WARNING if is_flagged else theme.ACCENT if roi_row.is_moved else theme.TEXT
        for place in (JOINT, SCORE, WEIGHT, CHN):
            item.setForeground(place, QColor(theme.MUTED if roi_row.is_excluded else colour))

    def _draw_thumbnail(self) -> None:
        if not self._undrawn:
            self._drawing.stop()
            return
        patch = self._undrawn.pop(name := next(iter(self._undrawn)))
        icon = QIcon(pixmap := patch_pixmap(self.editor, patch, _THUMBNAIL, self.devicePixelRatioF()))
        icon.addPixmap(pixmap, QIcon.Mode.Selected)  # This keeps Qt from tinting it.
        self._items[INDEX[name]].setIcon(LABEL, icon)

    def _show_detail(self, roi_row: RoiRow, is_lower_limit: bool) -> None:
        self._patch.put(roi_row.patch)
        self._name.put(f"{roi_row.roi.label}  {say(roi_row.name)}")
        age = "" if roi_row.months is None else f" · {say(age_text(roi_row.months, is_lower_limit))}"
        self._score.put(say(GROUP_NAMES[roi_row.roi.group]) + age)
        self._marks.put(_marks(roi_row))
        self._actions["exclude"].setIconText(tr("Include") if roi_row.is_excluded else tr("Exclude"))

    def _select(self) -> None:
        if items := self.table.selectedItems():
            self.editor.select(ROIS[self._items.index(items[0])].name)

    def _forget(self) -> None:
        self._thumbnails.clear()
        self._undrawn.clear()
        blank = QPixmap(self.table.iconSize())
        blank.fill(theme.GROUND)
        for item in self._items:
            item.setIcon(LABEL, QIcon(blank))
        self.table.scrollToTop()


def _tool(action: QAction) -> QToolButton:
    tool = QToolButton()
    tool.setObjectName("framed")
    tool.setDefaultAction(action)
    return tool


def _marks(roi_row: RoiRow) -> str:
    return say(listed(roi_row.marks)) if roi_row.marks else ""


def _change(roi_row: RoiRow) -> str:
    before, now = say(figure(roi_row.found_months)), say(figure(roi_row.months))
    return "" if roi_row.found_months is None or before == now else tr("was {months}", months=before)
