"""Keeps room for a chart, and makes the chart when there is one to show."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QVBoxLayout

from di_desktop.reports.report import Chart

if TYPE_CHECKING:
    from di_desktop.ui.common.charts import ChartView


class ChartPlace(QVBoxLayout):
    def __init__(self) -> None:
        super().__init__()
        self.view: ChartView | None = None

    def put(self, chart: Chart | None) -> None:
        if chart and self.view is None:
            from di_desktop.ui.common.charts import ChartView  # pyqtgraph is slow to import.

            self.view = ChartView()
            self.addWidget(self.view)
        if self.view:
            self.view.put(chart)
