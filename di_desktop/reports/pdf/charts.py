"""A `Chart` as vector graphics."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from math import copysign

from reportlab.graphics.charts.lineplots import LinePlot
from reportlab.graphics.shapes import Circle, Drawing, Group, Line, Polygon, PolyLine, Shape, String
from reportlab.lib.colors import Color, HexColor, white
from reportlab.pdfbase.pdfmetrics import stringWidth

from di_desktop.reports.lettering import FONT
from di_desktop.reports.pdf.typesetter import ACCENT, ALERT, GREY, INK, RULE, Typesetter
from di_desktop.reports.report import Chart, Series

SIZE = 6.5
_RANGE = HexColor("#5ba37a")
_HEAD = 4.0

Place = tuple[float, float]


def chart_drawing(chart: Chart, setter: Typesetter, width: float, height: float) -> Drawing:
    drawing = Drawing(width, height, initialFontName=FONT)
    plot = _axes(chart, width, height)
    drawing.add(plot)
    colours, legend_x = cycle((ACCENT, ALERT, INK)), plot.x
    for series in chart.series:
        name = setter.string(series.name)
        places = [(plot.xValueAxis.scale(x), plot.yValueAxis.scale(y)) for x, y in series.points]
        if series.kind in ("guide", "event", "note"):
            drawing.add(Group(*_named_in_place(series, places, name)))
            continue
        colour = _RANGE if series.kind == "range" else next(colours)
        sample = [(legend_x, height - 19), (legend_x + 9, height - 19)]
        if series.kind not in ("arrows", "range"):
            sample = sample[-1:]
        drawing.add(Group(*_marks(series, places, colour), *_marks(series, sample, colour)))
        drawing.add(_label(legend_x + 14, height - 21, name))
        legend_x += stringWidth(name, FONT, SIZE) + 24
    drawing.add(_label(plot.x, height - 9, setter.string(chart.title), size=8))
    drawing.add(_label(plot.x + plot.width / 2, 2, setter.string(chart.x_label), "middle"))
    turned = (0, 1, -1, 0, 6, plot.y + plot.height / 2)
    drawing.add(Group(_label(0, 0, setter.string(chart.y_label), "middle"), transform=turned))
    return drawing


def _axes(chart: Chart, width: float, height: float) -> LinePlot:
    """Returns a plot that holds all the points, and draws only its axes and grid."""
    plot = LinePlot()
    plot.x, plot.y, plot.width, plot.height = 30, 24, width - 64, height - 50
    points = [point for series in chart.series for point in series.points]
    plot.data = [points]
    plot.joinedLines = False
    for axis, values in zip((plot.xValueAxis, plot.yValueAxis), zip(*points, strict=True), strict=True):
        axis.labels.fontName, axis.labels.fontSize, axis.labels.fillColor = FONT, SIZE, GREY
        axis.strokeColor, axis.strokeWidth, axis.labelTextFormat = GREY, 0.5, "%g"
        axis.visibleGrid, axis.gridStrokeColor, axis.gridStrokeWidth = True, RULE, 0.25
        margin = 0.02 * (max(values) - min(values))
        axis.valueMin, axis.valueMax, axis.maximumTicks = min(values) - margin, max(values) + margin, 14
    plot.draw()  # This fixes the axes' scales.
    return plot


def _label(x: float, y: float, text: str, anchor: str = "start", size: float = SIZE, colour: Color = GREY) -> String:
    return String(x, y, text, fontName=FONT, fontSize=size, fillColor=colour, textAnchor=anchor)


def _named_in_place(series: Series, places: Sequence[Place], name: str) -> Iterator[Shape]:
    (first_x, first_y), (last_x, last_y) = places[0], places[-1]
    if series.kind == "guide":
        yield PolyLine(places, strokeColor=GREY, strokeWidth=0.4)
        yield _label(last_x + 2, last_y - 2, name, size=5.5)
    elif series.kind == "event":
        yield PolyLine(places, strokeColor=INK, strokeWidth=0.6, strokeDashArray=(2, 2))
        yield _label(first_x + 2, first_y, name, colour=INK)
    else:
        yield _label(first_x - 3, first_y + 3, name, "end", colour=INK)


def _marks(series: Series, places: Sequence[Place], colour: Color) -> Iterator[Shape]:
    if series.kind == "range":
        yield PolyLine(places, strokeColor=colour, strokeWidth=4)
    elif series.kind == "arrows":
        for (start, y), (end, _) in zip(places[::2], places[1::2], strict=True):
            back = end - copysign(_HEAD, end - start)
            if abs(end - start) > _HEAD:
                yield Line(start, y, back, y, strokeColor=colour, strokeWidth=0.8)
            yield Polygon([end, y, back, y + _HEAD / 2, back, y - _HEAD / 2], fillColor=colour, strokeColor=None)
    else:
        if series.kind == "line" and len(places) > 1:
            yield PolyLine(places, strokeColor=colour, strokeWidth=1.1)
        fill = white if series.kind == "ring" else colour
        yield from (Circle(x, y, 2, fillColor=fill, strokeColor=colour, strokeWidth=1.1) for x, y in places)
