"""Shows the selected joint between its references, with the commands that act on it."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton, QWidget

from di_desktop.reports.report import RoiRow
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, column, row
from di_desktop.ui.compare.comparison import Comparison
from di_desktop.ui.compare.pairs import credit_of, joint_strip
from di_desktop.ui.compare.tiles import GAP, Tiles

_LARGEST_TILE = 220


class JointDetail(QWidget):
    def __init__(self, comparison: Comparison, actions: Actions) -> None:
        super().__init__()
        self._comparison, self._actions = comparison, actions
        self.strip, self._name, self.credit = Tiles(), Text(tone="heading", wrap=False), Text(tone="muted", wrap=False)
        words = column(self._name, self.credit, spacing=0)
        self._name.setMinimumWidth(1)
        self.credit.setMinimumWidth(1)
        foot = row(words, _tool(actions["exclude"]), _tool(actions["reset_roi"]), spacing=4)
        foot.setStretch(0, 1)
        self.setLayout(column(self.strip, foot, spacing=3))
        self.hide()

    def put(self, roi_row: RoiRow | None) -> None:
        tiles = joint_strip(self._comparison, roi_row) if roi_row else []
        self.strip.put(tiles)
        self.credit.setText(say(credit_of(tiles)))
        if roi_row:
            self._name.setText(f"{roi_row.roi.label}  {say(roi_row.name)}")
            self._actions["exclude"].setIconText(tr("Include") if roi_row.is_excluded else tr("Exclude"))
        self.setVisible(roi_row is not None)

    def fit_into(self, page: QSize) -> None:
        self.strip.setFixedHeight(min((page.width() - 2 * GAP) // 3, page.height() // 3, _LARGEST_TILE))


def _tool(action: QAction) -> QToolButton:
    tool = QToolButton()
    tool.setObjectName("framed")
    tool.setDefaultAction(action)
    return tool
