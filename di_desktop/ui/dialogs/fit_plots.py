"""Plots the 11 lines from an ROI's score to its CHN score, with this hand on them."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QGridLayout, QWidget

from di_desktop.domain.anatomy import CHN_ROIS, Roi
from di_desktop.reports.pictures import GROUP_COLOURS
from di_desktop.reports.report import FitPlot
from di_desktop.reports.wording import figure, roi_name
from di_desktop.ui.common import theme
from di_desktop.ui.common.charts import Plot
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, Text, button, column, row
from di_desktop.ui.state.editor import Editor

_COLUMNS = 4


class _FitView(QWidget):
    def __init__(self, roi: Roi) -> None:
        super().__init__()
        plot, self.figures = Plot(), Text(tone="muted", wrap=False)
        self._curve = plot.plot(pen=pg.mkPen(GROUP_COLOURS[roi.group], width=2), antialias=True)
        self.point = plot.plot(pen=None, symbol="o", symbolSize=9, symbolBrush=theme.TEXT, symbolPen=theme.GROUND)
        title = Text(f"{roi.label}  {say(roi_name(roi))}", "heading", wrap=False)
        self.setLayout(column(title, plot, self.figures, spacing=2))

    def put(self, plot: FitPlot | None) -> None:
        self._curve.setData(np.array(plot.curve if plot else ()).reshape(-1, 2))
        self.point.setData(np.array([plot.point] if plot and plot.point else ()).reshape(-1, 2))
        if plot is None:
            self.figures.clear()
            return
        fit = plot.fit
        quality = f"p {say(figure(fit.p, '.0e'))}   R² {say(figure(fit.adjusted_r2, '.2f'))}   n {fit.n}"
        self.figures.setText(f"w {fit.line.w:.4f}   b {fit.line.b:.1f}\n{quality}")


class FitPlotsDialog(Dialog):
    def __init__(self, editor: Editor, parent: QWidget) -> None:
        super().__init__(parent, tr("The 11 CHN fits"))
        self._editor = editor
        self.views = {roi.name: _FitView(roi) for roi in CHN_ROIS}
        grid = QGridLayout(self)
        grid.setSpacing(12)
        legend = tr(
            "Across: the ROI’s score on the maturity scale. Up: its CHN standard score. "
            "The dot is this hand. R² is adjusted."
        )
        last = QWidget()
        last.setLayout(column(Text(legend, "muted"), None, row(None, button(tr("Close"), self.accept))))
        for place, view in enumerate((*self.views.values(), last)):
            grid.addWidget(view, *divmod(place, _COLUMNS))
            grid.setColumnStretch(place % _COLUMNS, 1)
            grid.setRowStretch(place // _COLUMNS, 1)
        self.resize(980, min(parent.height() - 30, 700))
        editor.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        plots = {plot.roi.name: plot for plot in (self._editor.report.fit_plots if self._editor.report else ())}
        for name, view in self.views.items():
            view.put(plots.get(name))
