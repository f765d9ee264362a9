"""These commands select, exclude and reset the ROIs, from the image, the panel or the menu."""

from dataclasses import replace

from di_desktop.domain.anatomy import INDEX, ROIS
from di_desktop.domain.assessment import MAXIMUM_EXCLUDED, Placement
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.state.editor import Editor
from di_desktop.workflow.assess import choose_hand


class RoiCommands:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor

    def bind(self, actions: Actions) -> None:
        editor = self._editor
        actions.bind("next_roi", lambda: self._step(1), lambda: self._placement)
        actions.bind("previous_roi", lambda: self._step(-1), lambda: self._placement)
        actions.bind("exclude", self._toggle_excluded, self._can_toggle_excluded)
        actions.bind("reset_roi", self._reset, lambda: editor.is_editable and editor.selection in self._touched)
        actions.bind("reset_rois", self._reset_all, lambda: editor.is_editable and self._touched)
        actions.bind("other_hand", self._read_other_hand, lambda: editor.is_editable and self._hand_count > 1)

    @property
    def _placement(self) -> Placement | None:
        return self._editor.reading.placement if self._editor.reading else None

    @property
    def _touched(self) -> frozenset[str]:
        return self._placement.edited if self._placement else frozenset()

    @property
    def _hand_count(self) -> int:
        reading = self._editor.reading
        return len(reading.location.hands) if reading and reading.location else 0

    def _step(self, step: int) -> None:
        selection = self._editor.selection
        self._editor.select(ROIS[(INDEX[selection] + step) % len(ROIS) if selection else min(step, 0)].name)

    def _can_toggle_excluded(self) -> bool:
        placement, name = self._placement, self._editor.selection
        if placement is None or name is None or not self._editor.is_editable:
            return False
        return name in placement.excluded or len(placement.excluded) < MAXIMUM_EXCLUDED

    def _toggle_excluded(self) -> None:
        if (placement := self._placement) and (name := self._editor.selection):
            self._editor.edit(placement=replace(placement, excluded=placement.excluded ^ {name}))

    def _reset(self) -> None:
        if (placement := self._placement) and (name := self._editor.selection):
            self._editor.edit(placement=placement.reset([name]))

    def _reset_all(self) -> None:
        if placement := self._placement:
            self._editor.edit(placement=placement.reset(INDEX))

    def _read_other_hand(self) -> None:
        if (reading := self._editor.reading) and reading.location:
            chosen = reading.location.chosen
            index = 0 if chosen is None else (chosen + 1) % self._hand_count
            self._editor.apply(lambda reading: choose_hand(reading, index))
