"""Lists a worksheet's bones, so that automatic, doubtful and confirmed stages differ in colour and in mark."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from di_desktop.clinical.standards.worksheet import BoneRow
from di_desktop.reports.wording import NO_VALUE, bone_name, figure
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import OwnColours, table

_STAGE, _SCORE = 1, 2
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def bone_table() -> QTreeWidget:
    bones = table(tr("Bone"), tr("Stage"), tr("Score"))
    bones.setAccessibleName(tr("Bone"))
    bones.headerItem().setTextAlignment(_SCORE, _RIGHT)
    bones.setItemDelegate(OwnColours(bones))
    return bones


def put_bones(bones: QTreeWidget, rows: Sequence[BoneRow], current: int) -> None:
    with QSignalBlocker(bones):
        if bones.topLevelItemCount() != len(rows):
            bones.clear()
        for index, bone in enumerate(rows):
            fill(bones.topLevelItem(index) or QTreeWidgetItem(bones), bone)
        bones.setCurrentIndex(bones.model().index(current, 0))


def fill(item: QTreeWidgetItem, bone: BoneRow, begun: str = "") -> None:
    """Fills a row. The `begun` keys of a stage are shown so that they are not taken for one that is set."""
    is_confirmed = bone.confirmed_stage is not None and not bone.is_excluded
    mark = " ✓" if is_confirmed else " ?" if bone.is_doubtful else ""
    stage = say(NO_VALUE) if bone.stage is None else bone.stage_labels[bone.stage] + mark
    texts = (say(bone_name(bone.bone)), "×" if bone.is_excluded else stage, say(figure(bone.score, "g")))
    colour = theme.GOOD if is_confirmed else theme.WARNING if bone.is_doubtful else theme.MUTED
    for place, text in enumerate(texts):
        item.setText(place, text)
        item.setForeground(place, QColor(colour if place or bone.is_doubtful else theme.TEXT))
    item.setTextAlignment(_SCORE, _RIGHT)
    if begun:
        item.setText(_STAGE, f"{begun}…")
        item.setForeground(_STAGE, QColor(theme.WARNING))
