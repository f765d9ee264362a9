"""Measures distances on the image, with the mouse or the keys."""

import numpy as np
from PySide6.QtCore import QLineF, QObject, QPointF, Signal
from PySide6.QtGui import QColor, QPainter, QPen

from di_desktop.domain.geometry import Hand, Point, Points
from di_desktop.domain.measurement import Measurement, believed_width_mm
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.radiograph import Radiograph, Spacing
from di_desktop.reports.wording import figure
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import polygon
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.viewer.camera import Camera
from di_desktop.ui.viewer.lettering import letter

_REACH = 8
_SHORTEST = 2
"""In pixel widths. Anything shorter was a click."""
_TICK = 6
_BASES = {
    Spacing.DETECTOR: msg("Lengths are at the detector"),
    Spacing.FILM: msg("Lengths are on the scanned film"),
    Spacing.CORRECTED: msg("Lengths are corrected for magnification"),
    Spacing.CALIBRATED: msg("Lengths are calibrated on an object"),
    Spacing.UNSTATED: msg("The file does not say if lengths are calibrated"),
}


def length_text(measurement: Measurement, radiograph: Radiograph, hand: Hand | None) -> Message:
    if (millimetres := measurement.millimetres(radiograph, hand)) is None:
        return msg("{length} px", length=figure(measurement.pixel_widths(radiograph.pixel_aspect), ".0f"))
    return msg("{length} mm", length=figure(millimetres))


def length_basis(radiograph: Radiograph, hand: Hand | None) -> Message:
    if radiograph.pixel_width_mm is None:
        return msg("The file gives no pixel spacing")
    if believed_width_mm(radiograph, hand) is None:
        return msg("The file’s pixel spacing does not fit a hand")
    return _BASES[radiograph.spacing]


class Ruler(QObject):
    """Holds the line that is being drawn. A report that is locked or in review is measured too, but keeps nothing."""

    changed = Signal()
    ended = Signal()
    """A line has been finished or given up."""

    def __init__(self, editor: Editor, parent: QObject) -> None:
        super().__init__(parent)
        self._editor = editor
        self.start: Point | None = None
        self.tip: Point | None = None
        """The end that the mouse or the keys are moving."""
        self.is_keyed = False
        self._replaced: Measurement | None = None
        self._unsaved: Measurement | None = None
        editor.opened.connect(self._forget)

    @property
    def finished(self) -> tuple[Measurement, ...]:
        stored = self._editor.reading.measurements if self._editor.reading else ()
        return (*(each for each in stored if each != self._replaced), *filter(None, [self._unsaved]))

    @property
    def removable(self) -> tuple[Measurement, ...]:
        return tuple(each for each in self.finished if self._saves or each is self._unsaved)

    def begin_with_keys(self, point: Point) -> None:
        self.cancel()
        self.is_keyed = True
        self.move(point)

    def grip(self, point: Point, camera: Camera) -> None:
        """Begins a line at the point, or takes up the end of one that lies there."""
        self.cancel()
        self.start = point
        for each in self.removable:
            for held, other in ((each.start, each.end), (each.end, each.start)):
                if np.linalg.norm(camera.to_screen(held) - camera.to_screen(point)) <= _REACH:
                    self._replaced, self.start = each, other
        self._unsaved = None
        self.move(point)

    def move(self, point: Point) -> None:
        self.tip = point
        self.changed.emit()

    def fix(self) -> None:
        """Fixes the first end, or else the second, which finishes the line."""
        if self.start is None or self.tip is None:
            self.start = self.tip
            self.changed.emit()
            return
        line, others = Measurement(self.start, self.tip), self.finished
        if line.pixel_widths(1) >= _SHORTEST and self._saves:
            self._editor.edit(measurements=(*(each for each in others if each is not self._unsaved), line))
        elif line.pixel_widths(1) >= _SHORTEST:
            self._unsaved = line
        self.cancel()

    def cancel(self) -> None:
        self.start = self.tip = self._replaced = None
        self.is_keyed = False
        self.changed.emit()
        self.ended.emit()

    def remove(self, line: Measurement) -> None:
        if line is self._unsaved:
            self._forget()
        elif reading := self._editor.reading:
            self._editor.edit(measurements=tuple(each for each in reading.measurements if each != line))

    def line_at(self, spot: Points, camera: Camera) -> Measurement | None:
        for each in self.removable:
            start, end = camera.to_screen([each.start, each.end])
            share = np.clip((spot - start) @ (end - start) / ((end - start) @ (end - start)), 0, 1)
            if np.linalg.norm(start + share * (end - start) - spot) <= _REACH:
                return each
        return None

    @property
    def hint(self) -> str:
        if self.is_keyed:
            return tr("Arrows move the first end; Enter fixes it") if self.start is None else tr("Enter finishes it")
        return tr("This measurement is not saved") if self._unsaved else ""

    def paint(self, painter: QPainter, camera: Camera, radiograph: Radiograph, shows_finished: bool) -> list[str]:
        """Paints the lines, and returns what the reader must be told beside them."""
        placement = self._editor.reading.placement if self._editor.reading else None
        hand = placement.hand if placement else None
        lines = [*self.finished] if shows_finished else []
        if self.start and self.tip and self.start != self.tip:
            lines.append(Measurement(self.start, self.tip))
        for each in lines:
            start, end = polygon(camera.to_screen([each.start, each.end])).toList()
            line = QLineF(start, end)
            normal = line.normalVector().unitVector()
            tick = QPointF(normal.dx(), normal.dy()) * _TICK
            _stroke(painter, [line, QLineF(start - tick, start + tick), QLineF(end - tick, end + tick)])
            lowest = QPointF(line.center().x(), max(start.y(), end.y()) + _TICK)
            letter(painter, say(length_text(each, radiograph, hand)), theme.RULER, lowest, align=0.5)
        if self.tip and self.is_keyed:
            tip = QPointF(*camera.to_screen(self.tip))
            ways = (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1))
            _stroke(painter, [QLineF(tip + way * 3, tip + way * 12) for way in ways])
        return [self.hint, say(length_basis(radiograph, hand))] if lines or self.tip else []

    @property
    def _saves(self) -> bool:
        """A saved line is an edit, which would take a submitted report out of review."""
        record = self._editor.record
        return self._editor.is_editable and record is not None and record.submission is None

    def _forget(self) -> None:
        self._unsaved = None
        self.cancel()


def _stroke(painter: QPainter, lines: list[QLineF]) -> None:
    for pen in (QPen(QColor(0, 0, 0, 170), 3), QPen(QColor(theme.RULER), 1.2)):
        painter.setPen(pen)
        painter.drawLines(lines)
