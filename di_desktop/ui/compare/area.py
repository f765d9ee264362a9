"""Lays out the patient's image with its reference, and binds the commands that compare them."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.assessment import Placement
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.domain.radiograph import Radiograph, Window
from di_desktop.imaging.atlas import Plate, shipped_atlas
from di_desktop.reports.joints import joint_change_caution
from di_desktop.ui.common import theme
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.wording import dotted, name_and_id
from di_desktop.ui.compare import wording
from di_desktop.ui.compare.bar import ComparisonBar
from di_desktop.ui.compare.comparison import Comparison
from di_desktop.ui.compare.pairs import all_joints, credit_of
from di_desktop.ui.compare.reference_view import Reference, ReferenceView
from di_desktop.ui.compare.sheet import Sheet
from di_desktop.ui.compare.tiles import Tile, Tiles
from di_desktop.ui.viewer.corners import CornerText
from di_desktop.ui.viewer.viewer import Viewer

_AS_STORED = (Window(msg("Automatic window"), 0, 255),)
_ROI_KEYS: dict[int, str] = {Qt.Key.Key_Up: "previous_roi", Qt.Key.Key_Down: "next_roi"}


class ImageArea(QWidget):
    """The sheets of tiles lie over the images, so that the viewer keeps the focus and its keys."""

    def __init__(self, viewer: Viewer, comparison: Comparison, actions: Actions) -> None:
        super().__init__()
        self._viewer, self._comparison, self._actions = viewer, comparison, actions
        self._stages: tuple[str, Sequence[Tile]] = ("", ())
        self.reference, self.bar = ReferenceView(viewer), ComparisonBar(comparison, actions)
        self.joints, self.stages = Sheet(Tiles(group_size=2)), Sheet(Tiles(columns=2))
        self._grid = grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addWidget(viewer, 0, 0)
        grid.addWidget(self.reference, 0, 1)
        grid.addWidget(self.stages, 0, 1)
        grid.addWidget(self.joints, 0, 0, 1, 2)
        grid.addWidget(self.bar, 1, 0, 1, 2)
        grid.setRowStretch(0, 1)
        grid.setColumnStretch(0, 1)
        self.joints.raise_()
        self.joints.setFocusProxy(viewer)
        self.joints.tiles.clicked.connect(self._select)
        self._bind()
        for signal in (comparison.changed, viewer.editor.selected, viewer.placing.changed):
            signal.connect(self._refresh)
        self._refresh()

    def show_stages(self, title: str, tiles: Sequence[Tile]) -> None:
        """Takes a worksheet's pictures, which stand in for the atlas's whole hand while the reader stages a bone."""
        if (title, tiles) != self._stages:
            self._stages = title, tiles
            self._refresh()

    def step_from(self, widget: QWidget) -> None:
        """Lets left and right step while the widget has the focus. Elsewhere they choose, as between the two sexes."""
        widget.addActions([self._actions["younger"], self._actions["older"]])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._comparison.source and event.key() in _ROI_KEYS:
            self._actions[_ROI_KEYS[event.key()]].trigger()
        else:
            super().keyPressEvent(event)

    def _bind(self) -> None:
        comparison, actions, viewer = self._comparison, self._actions, self._viewer
        editor = comparison.editor
        for name, carry_out in (
            ("compare_atlas", partial(comparison.toggle, "atlas")),
            ("compare_earlier", partial(comparison.toggle, "earlier")),
            ("all_joints", comparison.toggle_all_joints),
        ):
            actions[name].setCheckable(True)
            actions[name].setAutoRepeat(False)
            actions.bind(name, carry_out, lambda: editor.radiograph)
            actions[name].triggered.connect(lambda: viewer.setFocus())
        for name, step in (("younger", -1), ("older", 1)):
            actions.bind(name, partial(comparison.step, step), lambda: comparison.source)
            actions[name].setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.step_from(self)
        for name in ("measure", "tool_ruler", "zoom_to_roi"):
            actions[name].triggered.connect(self._uncover)
        actions["reset_view"].triggered.connect(self.reference.reset_greys)
        actions.bind("take_age", comparison.take_age, lambda: editor.is_editable and self._shows_plate)

    @property
    def _shows_plate(self) -> bool:
        is_drawn = self.reference.radiograph is not None and self.stages.isHidden()
        return self._comparison.plate is not None and is_drawn

    def _uncover(self) -> None:
        if self._comparison.shows_all_joints:
            self._comparison.toggle_all_joints()

    def _select(self, index: int) -> None:
        self._viewer.setFocus()
        self._comparison.editor.select(ROIS[index].name)

    def _refresh(self) -> None:
        comparison, is_on = self._comparison, self._comparison.source is not None
        lines, notice, reference = self._lines(), say(comparison.notice), None
        try:
            reference = self._reference()
        except ProductError as error:
            notice = say(error.message)
        self.reference.put(reference, lines, notice)
        pairs = all_joints(comparison) if comparison.shows_all_joints else []
        self.joints.put(self._joints_title(), self._joints_note(pairs), pairs)
        title, stages = self._stages if comparison.source == "atlas" and not pairs else ("", ())
        self.stages.put(title, say(credit_of(stages)), stages)
        self._grid.setColumnStretch(1, is_on)
        self.reference.setVisible(is_on)
        self._viewer.set_compared(is_on)
        self._actions["compare_atlas"].setChecked(comparison.source == "atlas")
        self._actions["compare_earlier"].setChecked(comparison.source == "earlier")
        self._actions["all_joints"].setChecked(comparison.shows_all_joints)
        self._actions.refresh()
        self.bar.refresh(can_step=not stages)

    def _reference(self) -> Reference | None:
        if hand := self._comparison.hand:
            return Reference(hand.radiograph, hand.reading.placement)
        return _plate_reference(self._comparison.plate) if self._comparison.plate else None

    def _lines(self) -> list[CornerText]:
        comparison = self._comparison
        if plate := comparison.plate:
            return [
                CornerText(say(wording.plate_title(plate)), theme.ACCENT, is_bold=True),
                CornerText(say(wording.credit([plate.whole]))),
                *(CornerText(say(each), theme.WARNING) for each in wording.plate_cautions(plate, comparison.plates)),
            ]
        if earlier := comparison.earlier:
            title = wording.earlier_title(earlier, comparison.editor.is_identity_hidden)
            return [CornerText(say(title), theme.WARNING, True), CornerText(say(wording.earlier_result(earlier)))]
        return []

    def _joints_title(self) -> str:
        editor, lines = self._comparison.editor, self.reference.lines
        name = "" if editor.is_identity_hidden or not editor.reading else name_and_id(editor.reading.patient)
        other = lines[0].text if lines else ""
        return tr("In each pair: {child}  |  {reference}", child=name or tr("This child"), reference=other)

    def _joints_note(self, pairs: Sequence[Tile]) -> str:
        hand, case = self._comparison.hand, self._comparison.editor.case
        lines = [line.text for line in self.reference.lines]
        if hand and case:
            return dotted(*lines[1:], say(joint_change_caution(hand.reading, case.reported)))
        return dotted(say(credit_of(pairs)), *lines[2:])


@lru_cache(maxsize=3)
def _plate_reference(plate: Plate) -> Reference:
    pixels = shipped_atlas().pixels(plate.whole).astype(np.float32)
    return Reference(Radiograph(pixels, windows=_AS_STORED), Placement(plate.hand, plate.hand.centres))
