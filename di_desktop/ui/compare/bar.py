"""Offers the comparison's commands beneath the images, each with its key."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from di_desktop.reports.wording import age_text
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import button, row
from di_desktop.ui.compare.comparison import Comparison


class ComparisonBar(QWidget):
    def __init__(self, comparison: Comparison, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("footer")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._comparison, self._actions = comparison, actions
        self._younger, self._older, self.take = map(self._button, ("younger", "older", "take_age"))
        self._joints, self._atlas, self._earlier = map(self._button, ("all_joints", "compare_atlas", "compare_earlier"))
        self.take.setObjectName("primary")
        close = button(tr("Close (Esc)"), comparison.close)
        close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        parts = self._joints, self._atlas, self._earlier, None, self._younger, self._older, self.take, close
        self.setLayout(row(*parts, margin=6, spacing=6))

    def refresh(self, can_step: bool) -> None:
        comparison = self._comparison
        self.setVisible(comparison.source is not None)
        if comparison.source is None:
            return
        is_atlas, plate = comparison.source == "atlas", comparison.plate
        self._younger.setText(tr("← Younger") if is_atlas else tr("← Earlier"))
        self._older.setText(tr("Older →") if is_atlas else tr("Later →"))
        self._younger.setEnabled(can_step and comparison.can_step(-1))
        self._older.setEnabled(can_step and comparison.can_step(1))
        self._label(self._joints, "all_joints", tr("Whole hand") if comparison.shows_all_joints else tr("All joints"))
        self._label(self._atlas, "compare_atlas", tr("Computed atlas"))
        self._label(self._earlier, "compare_earlier", tr("Earlier hand"))
        report = comparison.editor.report
        self._joints.setVisible(bool(report and report.rois and (plate or comparison.earlier)))
        self._atlas.setVisible(not is_atlas)
        self._earlier.setVisible(is_atlas and bool(comparison.records))
        self.take.setVisible(plate is not None)
        self.take.setEnabled(self._actions["take_age"].isEnabled() and not comparison.is_age_taken)
        self._label(self.take, "take_age", tr("Take this age"))
        if plate and comparison.is_age_taken:
            self.take.setText(f"✓ {say(age_text(plate.months))}")
        self.take.setMinimumWidth(max(self.take.minimumWidth(), self.take.sizeHint().width()))

    def _button(self, command: str) -> QPushButton:
        made = button("", self._actions[command].trigger)
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return made

    def _label(self, target: QPushButton, command: str, text: str) -> None:
        target.setText(f"{text} ({self._actions[command].shortcut().toString()})")
