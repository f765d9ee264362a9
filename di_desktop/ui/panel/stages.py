"""Shows one bone's stages with their descriptions and their odds."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QListWidget, QListWidgetItem, QWidget

from di_desktop.clinical.standards.staging import StagingStandard
from di_desktop.clinical.standards.worksheet import BoneRow
from di_desktop.reports.wording import figure
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, column, row
from di_desktop.ui.common.wording import dotted

WIDTH = 184
_LEAST_SHOWN = 0.01


class StageList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Stage"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWordWrap(True)
        self.setFixedWidth(WIDTH)
        self.setMinimumHeight(36)  # Warnings above it must not push the window off a laptop's screen.
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)

    def put(self, standard: StagingStandard, bone: BoneRow) -> None:
        self.clear()
        for stage, label in enumerate(bone.stage_labels):
            is_confirmed = stage == bone.confirmed_stage
            odds = _percent(bone.odds[stage]) if bone.odds and bone.odds[stage] >= _LEAST_SHOWN else ""
            title = dotted(tr("Stage {stage}", stage=label) + " ✓" * is_confirmed, odds)
            item = QListWidgetItem(f"{title}\n{say(standard.describe(bone.bone, stage))}", self)
            # Qt measures a wrapped item without its padding and the scroll bar, and then cuts its last words off.
            lines = self.fontMetrics().boundingRect(0, 0, WIDTH - 26, 0, Qt.TextFlag.TextWordWrap, item.text())
            item.setSizeHint(lines.size() + QSize(0, 10))
            item.setForeground(QColor(theme.GOOD if is_confirmed else theme.TEXT))

    def highlight(self, stage: int | None) -> None:
        self.setCurrentRow(-1 if stage is None else stage)
        self.scrollToItem(self.item(stage or 0), QAbstractItemView.ScrollHint.PositionAtCenter)


class Odds(QWidget):
    """Shows the odds of the automatic stage between those of its neighbours, or else what stands in for them."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedWidth(WIDTH)
        self.cells, self.note = [Text(wrap=False) for _ in range(3)], Text(tone="muted")
        for cell in self.cells:
            cell.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(row(*self.cells, spacing=0), self.note, spacing=0))

    def put(self, bone: BoneRow) -> None:
        proposed = bone.proposed_stage
        for step, cell in enumerate(self.cells, -1):
            if proposed is None or bone.is_excluded or not 0 <= (stage := proposed + step) < len(bone.odds):
                cell.put("")
            else:
                cell.put(f"{bone.stage_labels[stage]}\n{_percent(bone.odds[stage])}", "muted" if step else "heading")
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


def _percent(odds: float) -> str:
    return f"{min(odds, 0.99):.0%}"  # An automatic stage is never certain.
