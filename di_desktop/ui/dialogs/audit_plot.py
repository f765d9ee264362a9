"""Draws an audit's plot in the window."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from di_desktop.reports.audit.plots import AuditPlot
from di_desktop.ui.common import theme
from di_desktop.ui.common.charts import Plot
from di_desktop.ui.common.language import say

_CROWD = 500


class AuditPlotView(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(220)
        self._zero = self.plot(pen=pg.mkPen(theme.MUTED))
        self._bars = self.plot(pen=pg.mkPen(theme.ACCENT), connect="pairs")
        self.points = pg.ScatterPlotItem(pen=None, brush=theme.ACCENT)
        self.addItem(self.points)
        self._bias = self.plot(pen=pg.mkPen(theme.WARNING, width=2), connect="pairs")
        self._limits = self.plot(pen=pg.mkPen(theme.WARNING, style=Qt.PenStyle.DashLine), connect="pairs")

    def put(self, plot: AuditPlot) -> None:
        def across(*levels: float) -> np.ndarray:
            return np.array([(x, y) for y in levels for x in (plot.x.low, plot.x.high)]).reshape(-1, 2)

        self.setAccessibleName(say(plot.title))
        for side, axis in (("bottom", plot.x), ("left", plot.y)):
            self.setLabel(side, say(axis.label), color=theme.MUTED)
            self.getAxis(side).setTicks([list(axis.ticks)])
        self._zero.setData(across(0))
        self._bars.setData(np.array([(x, y) for x, *ends in plot.bars for y in ends]).reshape(-1, 2))
        self.points.setData(pos=np.array(plot.points), size=6 if len(plot.points) < _CROWD else 3)
        self._bias.setData(across() if plot.bias is None else across(plot.bias))
        self._limits.setData(across(*plot.limits))
        self.setRange(xRange=(plot.x.low, plot.x.high), yRange=(plot.y.low, plot.y.high), padding=0.04)
