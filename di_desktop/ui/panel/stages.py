"""Shows one bone's stages with their pictures, descriptions and odds."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QListWidget, QListWidgetItem, QWidget

from di_desktop.clinical.standards.staging import StagingStandard
from di_desktop.clinical.standards.worksheet import BoneRow
from di_desktop.reports.wording import figure
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, column
from di_desktop.ui.common.wording import dotted
from di_desktop.ui.compare.pairs import credit_of, percent
from di_desktop.ui.compare.tiles import Tile, Tiles

_LEAST_SHOWN = 0.01


class StageList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Stage"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWordWrap(True)
        self.setMinimumHeight(36)  # Warnings above it must not push the window off a laptop's screen.
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)

    def put(self, standard: StagingStandard, bone: BoneRow) -> None:
        self.clear()
        for stage, label in enumerate(bone.stage_labels):
            is_confirmed = stage == bone.confirmed_stage
            odds = percent(bone.odds[stage]) if bone.odds and bone.odds[stage] >= _LEAST_SHOWN else ""
            title = dotted(tr("Stage {stage}", stage=label) + " ✓" * is_confirmed, odds)
            item = QListWidgetItem(f"{title}\n{say(standard.describe(bone.bone, stage))}", self)
            # Qt measures a wrapped item without its padding and the scroll bar, and then cuts its last words off.
            lines = self.fontMetrics().boundingRect(0, 0, self.width() - 26, 0, Qt.TextFlag.TextWordWrap, item.text())
            item.setSizeHint(lines.size() + QSize(0, 10))
            item.setForeground(QColor(theme.GOOD if is_confirmed else theme.TEXT))

    def highlight(self, stage: int | None) -> None:
        self.setCurrentRow(-1 if stage is None else stage)
        self.scrollToItem(self.item(stage or 0), QAbstractItemView.ScrollHint.PositionAtCenter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if item := self.currentItem():
            self.scrollToItem(item, QAbstractItemView.ScrollHint.PositionAtCenter)


class StagePictures(QWidget):
    """Shows the patient's bone beside the pictures of a stage and its neighbours, with their odds."""

    def __init__(self) -> None:
        super().__init__()
        self.grid, self.credit, self.note = Tiles(columns=2), Text(tone="muted"), Text(tone="muted")
        self.setLayout(column(self.grid, self.credit, self.note, spacing=1))

    def put(self, bone: BoneRow, tiles: list[Tile]) -> None:
        self.grid.put(tiles)
        self.grid.setVisible(bool(tiles))
        self.credit.put(say(credit_of(tiles)))
        self.note.put(_note(bone))


def _note(bone: BoneRow) -> str:
    if bone.is_excluded:
        return tr("Its ROI is excluded.")
    if bone.is_doubtful and bone.is_roi_suspect:
        return tr("Check its ROI.")
    if bone.nearest_stage is None:
        return ""
    return tr(
        "Fit {score}, nearest stage {stage}", score=figure(bone.estimate), stage=bone.stage_labels[bone.nearest_stage]
    )
