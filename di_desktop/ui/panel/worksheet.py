"""This page is a staging standard's worksheet, in which one key stages a bone and moves on to the next."""

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QListWidget, QListWidgetItem, QTreeWidgetItem

from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.worksheet import BoneRow, Worksheet
from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.reading import Reading
from di_desktop.domain.standards import Standard
from di_desktop.reports.report import Report
from di_desktop.reports.result import worksheet_field
from di_desktop.reports.wording import NO_VALUE, bone_name, figure
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, column, row, table
from di_desktop.ui.panel.page import FieldList, Page
from di_desktop.ui.panel.patches import PatchView
from di_desktop.ui.state.editor import Editor

STAGE_KEYS = "0123456789ABCDE"
_CLEARING_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
_SIDE = 184
_LOW_SCREEN = 620


class WorksheetPage(Page):
    def __init__(self, editor: Editor, standard: Standard) -> None:
        super().__init__(editor)
        self._standard, self._current = standard, 0
        self._items: list[QTreeWidgetItem] = []
        self._listed: BoneRow | None = None
        self.bones, self.stages = table(tr("Bone"), tr("Stage"), tr("Score")), QListWidget()
        self.bones.setAccessibleName(tr("Bone"))
        self.bones.currentItemChanged.connect(self._bone_clicked)
        self.bones.installEventFilter(self)
        self.stages.setAccessibleName(tr("Stage"))
        self.stages.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.stages.setWordWrap(True)
        self.stages.setFixedWidth(_SIDE)
        self.stages.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.stages.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.stages.itemClicked.connect(self._stage_clicked)
        patch_side = _SIDE if self.screen().availableSize().height() > _LOW_SCREEN else _SIDE // 2
        self._patch, self._fit, self.total = PatchView(editor, patch_side), Text(tone="muted"), FieldList()
        hint = Text(tr("Enter confirms · ← → browse · a digit or letter stages · Del clears"), "muted")
        foot = column(self.total, hint, spacing=2)
        foot.setContentsMargins(12, 6, 12, 6)
        side = column(self._patch, self._fit, self.stages, spacing=2)
        self._fit.setFixedWidth(_SIDE)
        self.setLayout(column(row(self.bones, side, spacing=6), foot, spacing=0))
        self.setFocusProxy(self.bones)
        editor.opened.connect(self._start_over)

    def show_report(self, report: Report, reading: Reading) -> None:
        sheet = self._sheet(report)
        if sheet.rows[self._current].roi.name != self.editor.selection:
            at_selection = (index for index, bone in enumerate(sheet.rows) if bone.roi.name == self.editor.selection)
            self._current = next(at_selection, self._current)
        bone = sheet.rows[self._current]
        with QSignalBlocker(self.bones):
            self._items = self._items or [QTreeWidgetItem(self.bones) for _ in sheet.rows]
            for item, each in zip(self._items, sheet.rows, strict=True):
                _fill(item, each)
            self.bones.setCurrentItem(self._items[self._current])
        self._patch.put(report.rois[INDEX[bone.roi.name]].patch if report.rois else None)
        self._fit.put(_fit_text(bone))
        self.total.put([worksheet_field(sheet, report.calendar_age)])
        if bone != self._listed:
            self._list_stages(bone)

    def start(self) -> None:
        """Goes to the first bone without a stage, whichever ROI was selected before."""
        super().start()
        if report := self.editor.report:
            unstaged = (index for index, bone in enumerate(self._sheet(report).rows) if bone.confirmed_stage is None)
            self._go_to(next(unstaged, 0))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.ShortcutOverride and event.key() in _CLEARING_KEYS:
            event.accept()  # Backspace would otherwise reset the bone's ROI.
        if event.type() != QEvent.Type.KeyPress:
            return False
        key, text = event.key(), event.text().upper()
        if key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            step = 1 if key == Qt.Key.Key_Right else -1
            self._browse(min(max(self.stages.currentRow() + step, 0), self.stages.count() - 1))
        elif key in _CLEARING_KEYS:
            self._set_stage(None)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or (len(text) == 1 and text in STAGE_KEYS):
            if not event.isAutoRepeat():  # A key held down would accept bones that nobody looked at.
                self._confirm(STAGE_KEYS.index(text) if text and text in STAGE_KEYS else self.stages.currentRow())
        else:
            return False
        return True

    def _sheet(self, report: Report) -> Worksheet:
        return report.worksheets[self._standard]

    def _list_stages(self, bone: BoneRow) -> None:
        self._listed = bone
        self.stages.clear()
        for stage, label in enumerate(bone.stage_labels):
            title = tr("Stage {stage}", stage=label)
            if label != STAGE_KEYS[stage]:
                title += f"   [{STAGE_KEYS[stage]}]"
            item = QListWidgetItem(f"{title}\n{say(STAGING[self._standard].describe(bone.bone, stage))}", self.stages)
            # Qt measures a wrapped item without its padding and the scroll bar, and then cuts its last words off.
            lines = self.stages.fontMetrics().boundingRect(0, 0, _SIDE - 26, 0, Qt.TextFlag.TextWordWrap, item.text())
            item.setSizeHint(lines.size() + QSize(0, 10))
            item.setForeground(QColor(theme.GOOD if stage == bone.confirmed_stage else theme.TEXT))
        self._browse(-1 if bone.stage is None else bone.stage)

    def _browse(self, stage: int) -> None:
        self.stages.setCurrentRow(stage)
        self.stages.scrollToItem(self.stages.item(max(stage, 0)), QAbstractItemView.ScrollHint.PositionAtCenter)

    def _confirm(self, stage: int) -> None:
        if self.editor.is_editable and 0 <= stage < self.stages.count():
            self._set_stage(stage)
            self._go_to(min(self._current + 1, self.bones.topLevelItemCount() - 1))

    def _set_stage(self, stage: int | None) -> None:
        if self._listed and (reading := self.editor.reading):
            self.editor.edit(stages=reading.with_stage(self._standard, self._listed.bone, stage).stages)

    def _go_to(self, index: int) -> None:
        if report := self.editor.report:
            self._current = index
            self.editor.select(self._sheet(report).rows[index].roi.name)
            self.refresh()

    def _bone_clicked(self, item: QTreeWidgetItem) -> None:
        self._go_to(self.bones.indexOfTopLevelItem(item))

    def _stage_clicked(self, item: QListWidgetItem) -> None:
        self._set_stage(self.stages.row(item))
        self.bones.setFocus()

    def _start_over(self) -> None:
        self._current, self._listed = 0, None


def _fill(item: QTreeWidgetItem, bone: BoneRow) -> None:
    is_confirmed = bone.confirmed_stage is not None
    stage = say(NO_VALUE) if bone.stage is None else bone.stage_labels[bone.stage] + (" ✓" if is_confirmed else " ?")
    texts = (say(bone_name(bone.bone)), "×" if bone.is_excluded else stage, say(figure(bone.score, "g")))
    for place, text in enumerate(texts):
        item.setText(place, text)
    for place in (1, 2):
        item.setForeground(place, QColor(theme.GOOD if is_confirmed and not bone.is_excluded else theme.MUTED))
        item.setTextAlignment(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


def _fit_text(bone: BoneRow) -> str:
    if bone.is_excluded:
        return tr("Its ROI is excluded.")
    if bone.nearest_stage is None:
        return ""
    return tr(
        "Fit {score}, nearest stage {stage}", score=figure(bone.estimate), stage=bone.stage_labels[bone.nearest_stage]
    )
