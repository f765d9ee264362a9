"""An audit's plot on a page. It is drawn straight on the canvas, because it may have tens of thousands of points."""

from reportlab.lib.colors import Color
from reportlab.platypus import Flowable

from di_desktop.reports.audit.plots import AuditPlot
from di_desktop.reports.lettering import FONT
from di_desktop.reports.line_breaks import broken
from di_desktop.reports.pdf.typesetter import ACCENT, ALERT, GREY, INK, RULE, Typesetter

_LEFT, _BOTTOM, _RIGHT, _TOP = 30, 22, 8, 26
_SIZE = 6.5
_ROUND_ENDS = 1
_CROWD = 500

Segment = tuple[float, float, float, float]


class PlotDrawing(Flowable):  # type: ignore[misc]
    def __init__(self, plot: AuditPlot, setter: Typesetter, width: float, height: float) -> None:
        super().__init__()
        self._plot, self._setter = plot, setter
        self.width, self.height = width, height

    def draw(self) -> None:
        plot = self._plot
        self._stroke([self._across(value) for value, _ in plot.y.ticks], RULE, 0.25)
        self._stroke([(value, plot.y.low, value, plot.y.high) for value, _ in plot.x.ticks], RULE, 0.25)
        self._stroke([self._across(0)], GREY, 0.5)
        self._letter()
        self._stroke([(x, low, x, high) for x, low, high in plot.bars], ACCENT, 0.8)
        self.canv.setLineCap(_ROUND_ENDS)
        self._stroke([(x, y, x, y) for x, y in plot.points], ACCENT, 3 if len(plot.points) < _CROWD else 1.2)
        if plot.bias is not None:
            self._stroke([self._across(plot.bias)], ALERT, 0.9)
        self.canv.setDash(3, 3)
        self._stroke([self._across(limit) for limit in plot.limits], ALERT, 0.7)

    def _letter(self) -> None:
        plot, canvas, string = self._plot, self.canv, self._setter.string
        canvas.setFont(FONT, _SIZE)
        canvas.setFillColor(INK)
        *first, last = broken(string(plot.title), _SIZE, self.width - _LEFT - _RIGHT)
        for number, line in enumerate([last, *first[:1]]):
            canvas.drawString(_LEFT, self.height - _TOP + 4 + 8 * number, line)
        canvas.setFillColor(GREY)
        for value, name in plot.x.ticks:
            canvas.drawCentredString(self._x(value), _BOTTOM - 9, name)
        for value, name in plot.y.ticks:
            canvas.drawRightString(_LEFT - 3, self._y(value) - 2, name)
        canvas.drawCentredString(self._x((plot.x.low + plot.x.high) / 2), 3, string(plot.x.label))
        canvas.saveState()
        canvas.rotate(90)
        canvas.drawCentredString(self._y(0), -9, string(plot.y.label))
        canvas.restoreState()

    def _across(self, y: float) -> Segment:
        return self._plot.x.low, y, self._plot.x.high, y

    def _stroke(self, segments: list[Segment], colour: Color, width: float) -> None:
        self.canv.setStrokeColor(colour)
        self.canv.setLineWidth(width)
        self.canv.lines([(self._x(x), self._y(y), self._x(to_x), self._y(to_y)) for x, y, to_x, to_y in segments])

    def _x(self, value: float) -> float:
        axis = self._plot.x
        return round(_LEFT + (self.width - _LEFT - _RIGHT) * (value - axis.low) / (axis.high - axis.low), 1)

    def _y(self, value: float) -> float:
        axis = self._plot.y
        return round(_BOTTOM + (self.height - _BOTTOM - _TOP) * (value - axis.low) / (axis.high - axis.low), 1)
