"""Draws plots in the window's colours."""

from itertools import cycle

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent

from di_desktop.reports.report import Chart, Series
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import say

_LINE_COLOURS = (theme.ACCENT, theme.WARNING, theme.GOOD)


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Shows a plot that takes no input from the mouse or the keys."""

    def __init__(self) -> None:
        super().__init__(background=theme.FIELD, enableMenu=False)
        self.setAntialiasing(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.showGrid(True, True, 0.25)
        self.plotItem.layout.setContentsMargins(4, 8, 12, 4)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(theme.DISABLED)
            axis.setTextPen(theme.MUTED)
            axis.setStyle(maxTickLevel=0)
            axis.enableAutoSIPrefix(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ChartView(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(270)
        self.addLegend(labelTextColor=theme.TEXT, colCount=3).anchor((0, 0), (0, 0), (0, -8))
        for side in ("left", "bottom"):
            self.getAxis(side).setTickDensity(1.6)
        self._chart: Chart | None = None

    def put(self, chart: Chart | None) -> None:
        self.setVisible(chart is not None)
        if chart is None or chart == self._chart:
            return
        self._chart = chart
        for item in self.plotItem.items:
            item.deleteLater()  # The garbage collector might otherwise destroy it on a worker's thread.
        self.clear()
        self.setAccessibleName(say(chart.title))
        self.setLabel("bottom", say(chart.x_label), color=theme.MUTED)
        self.setLabel("left", say(chart.y_label), color=theme.MUTED)
        colours = cycle(_LINE_COLOURS)
        for series in chart.series:
            if series.kind in ("guide", "event", "note"):
                self._draw_named_in_place(series)
            elif series.kind == "range":
                pen = pg.mkPen(theme.GOOD, width=6)
                pen.setCapStyle(Qt.PenCapStyle.FlatCap)
                self.plot(np.array(series.points), name=say(series.name), pen=pen)
            elif series.kind == "arrows":
                self._draw_arrows(series, next(colours))
            else:
                self._draw_marks(series, next(colours))
        points = np.array([point for series in chart.series for point in series.points])
        low, high = points.min(axis=0), points.max(axis=0)
        high += (0.15, 0.1) * (high - low)  # This leaves room for the curves' names, and for the legend.
        self.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0.04)

    def _draw_named_in_place(self, series: Series) -> None:
        if series.kind == "guide":
            self.plot(np.array(series.points), pen=pg.mkPen(theme.DISABLED), antialias=True)
            name, place = pg.TextItem(say(series.name), theme.MUTED, anchor=(0, 0.5)), series.points[-1]
        elif series.kind == "event":
            self.plot(np.array(series.points), pen=pg.mkPen(theme.MUTED, style=Qt.PenStyle.DashLine))
            name, place = pg.TextItem(say(series.name), theme.TEXT, anchor=(0, 0.8)), series.points[0]
        else:
            name, place = pg.TextItem(say(series.name), theme.TEXT, anchor=(0.9, 0.9)), series.points[0]
        font = self.font()
        font.setPixelSize(9 if series.kind == "guide" else 11)
        name.setFont(font)
        name.setPos(*place)
        self.addItem(name)

    def _draw_arrows(self, series: Series, colour: str) -> None:
        points = np.array(series.points)
        self.plot(points, name=say(series.name), pen=pg.mkPen(colour, width=1.5), connect="pairs")
        heads = ["t2" if end >= start else "t3" for start, end in points[:, 0].reshape(-1, 2)]
        self.addItem(pg.ScatterPlotItem(pos=points[1::2], symbol=heads, size=9, pen=None, brush=colour))

    def _draw_marks(self, series: Series, colour: str) -> None:
        self.plot(
            np.array(series.points),
            name=say(series.name),
            pen=pg.mkPen(colour, width=2) if series.kind == "line" else None,
            symbol="o",
            symbolSize=12 if series.kind == "ring" else 8,
            symbolPen=pg.mkPen(colour, width=1.5),
            symbolBrush=None if series.kind == "ring" else colour,
            antialias=True,
        )
