"""Lays the 17 ROIs on a hand from three clicks, where the networks found none."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from di_desktop.domain.assessment import Placement
from di_desktop.domain.geometry import Frame, Hand, Point
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.typical_hand import TYPICAL_CENTRES, typical_placement
from di_desktop.ui.state.editor import Editor

LANDMARKS = (
    msg("Click the wrist, where radius and ulna meet."),
    msg("Click the last joint of the middle finger."),
    msg("Click the last joint of the thumb."),
)
_LEAST_DISTANCE = 16


def placement_through(wrist: Point, middle_finger: Point, thumb: Point, pixel_aspect: float) -> Placement:
    """Lays an average hand through the first two points. The thumb tells a left hand from a right one."""
    up = np.subtract(middle_finger, wrist)
    to_thumb = np.subtract(thumb, wrist)
    is_right_hand = bool(up[0] * to_thumb[1] < up[1] * to_thumb[0])
    typical_up = np.subtract(TYPICAL_CENTRES["dip3"], TYPICAL_CENTRES["wrist"])
    side = float(np.linalg.norm(up * (1, pixel_aspect)) / np.linalg.norm(typical_up))
    frame = Frame.upright(wrist, up, side, is_right_hand, pixel_aspect)
    frame = frame.adjusted(turn=-float(np.arctan2(typical_up[0], -typical_up[1])))
    return typical_placement(frame.adjusted(shift=np.negative(TYPICAL_CENTRES["wrist"])), pixel_aspect)


class Placing(QObject):
    """Holds a draft apart from the reading, so that ROIs which merely lie near their joints are never scored."""

    changed = Signal()

    def __init__(self, editor: Editor, parent: QObject) -> None:
        super().__init__(parent)
        self._editor = editor
        self.is_active = False
        self.landmarks: list[Point] = []
        self.draft: Placement | None = None
        editor.opened.connect(self.cancel)

    @property
    def wanted(self) -> Message | None:
        """Returns the click to ask for."""
        return LANDMARKS[len(self.landmarks)] if self.is_active and self.draft is None else None

    def start(self) -> None:
        self._reset(is_active=True)

    def cancel(self) -> None:
        self._reset(is_active=False)

    def mark(self, point: Point) -> None:
        if any(np.hypot(*np.subtract(point, earlier)) < _LEAST_DISTANCE for earlier in self.landmarks):
            return  # This is the second half of a double click.
        self.landmarks.append(point)
        if len(self.landmarks) == len(LANDMARKS) and (radiograph := self._editor.radiograph):
            wrist, middle_finger, thumb = self.landmarks
            self.draft, self.landmarks = placement_through(wrist, middle_finger, thumb, radiograph.pixel_aspect), []
        self.changed.emit()

    def adjust(self, draft: Placement) -> None:
        """Takes an adjusted draft. The patches follow the centres, and no ROI counts as moved."""
        self.draft = replace(draft, hand=Hand(draft.centres, draft.hand.pixel_aspect))
        self.changed.emit()

    def finish(self) -> None:
        draft = self.draft
        self.cancel()
        self._editor.edit(placement=draft, stages={})

    def _reset(self, is_active: bool) -> None:
        self.is_active = is_active
        self.landmarks, self.draft = [], None
        self.changed.emit()
