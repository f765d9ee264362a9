"""A `Chart` as vector graphics."""

from reportlab.graphics.charts.lineplots import LinePlot
from reportlab.graphics.shapes import Circle, Drawing, Group, String
from reportlab.graphics.widgets.markers import makeMarker
from reportlab.lib.colors import white
from reportlab.pdfbase.pdfmetrics import stringWidth

from di_desktop.reports.lettering import FONT
from di_desktop.reports.pdf.typesetter import ACCENT, ALERT, GREY, INK, RULE, Typesetter
from di_desktop.reports.report import Chart

SIZE = 6.5


def chart_drawing(chart: Chart, setter: Typesetter, width: float, height: float) -> Drawing:
    drawing = Drawing(width, height, initialFontName=FONT)
    plot = LinePlot()
    plot.x, plot.y, plot.width, plot.height = 30, 24, width - 64, height - 50
    plot.data = [list(series.points) for series in chart.series]
    for axis in (plot.xValueAxis, plot.yValueAxis):
        axis.labels.fontName, axis.labels.fontSize, axis.labels.fillColor = FONT, SIZE, GREY
        axis.strokeColor, axis.strokeWidth, axis.labelTextFormat = GREY, 0.5, "%g"
        axis.visibleGrid, axis.gridStrokeColor, axis.gridStrokeWidth = True, RULE, 0.25
    for axis, values in zip(
        (plot.xValueAxis, plot.yValueAxis), zip(*(p for line in plot.data for p in line), strict=True), strict=True
    ):
        margin = 0.02 * (max(values) - min(values))
        axis.valueMin, axis.valueMax = min(values) - margin, max(values) + margin
    drawing.add(plot)

    def label(x: float, y: float, text: str, anchor: str = "start", size: float = SIZE) -> String:
        return String(x, y, text, fontName=FONT, fontSize=size, fillColor=GREY, textAnchor=anchor)

    plot.draw()  # fixes the axes' scales
    colours, legend_x = iter((ACCENT, ALERT, INK)), plot.x
    for index, series in enumerate(chart.series):
        line, name = plot.lines[index], setter.string(series.name)
        if series.kind == "guide":
            line.strokeColor, line.strokeWidth = GREY, 0.4
            x, y = series.points[-1]
            drawing.add(label(plot.xValueAxis.scale(x) + 2, plot.yValueAxis.scale(y) - 2, name, size=5.5))
            continue
        colour = next(colours)
        inks = {"fillColor": white if series.kind == "ring" else colour, "strokeColor": colour, "strokeWidth": 1.1}
        line.strokeColor, line.strokeWidth, line.symbol = colour, 1.1, makeMarker("FilledCircle", size=4.5, **inks)
        drawing.add(Circle(legend_x + 2, height - 19, 2.2, **inks))
        drawing.add(label(legend_x + 8, height - 21, name))
        legend_x += stringWidth(name, FONT, SIZE) + 20
    drawing.add(label(plot.x, height - 9, setter.string(chart.title), size=8))
    drawing.add(label(plot.x + plot.width / 2, 2, setter.string(chart.x_label), "middle"))
    turned = (0, 1, -1, 0, 6, plot.y + plot.height / 2)
    drawing.add(Group(label(0, 0, setter.string(chart.y_label), "middle"), transform=turned))
    return drawing
