"""Shows the final age, its standard and difference, the verdict and the warnings above every page."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent

from di_desktop.domain.messages import msg
from di_desktop.domain.reading import Reading
from di_desktop.domain.standards import GREULICH_PYLE, Origin
from di_desktop.reports.follow_up import gain_text
from di_desktop.reports.report import Field, Report
from di_desktop.reports.result import network_fields
from di_desktop.reports.wording import calendar_age_text, interval_text
from di_desktop.ui.common.language import say
from di_desktop.ui.common.widgets import Text, Tone, column, row, scrolling
from di_desktop.ui.common.wording import is_usual
from di_desktop.ui.panel.page import FieldList, Page
from di_desktop.ui.state.editor import Editor
from di_desktop.workflow.assess import Status, standing

_WARNING_LINES = 4.5


class Summary(Page):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.headline, self.conclusion = Text(tone="figure", wrap=False), Text()
        self.basis, self.warnings, self.fields = Text(tone="muted"), Text(tone="warning"), FieldList()
        self.conclusion.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.conclusion.setStyleSheet("font-weight: bold")
        self._warning_area = scrolling(column(self.warnings))
        top = row(self.headline, self.conclusion, spacing=16)
        top.setStretch(1, 1)
        layout = column(top, self.basis, self.fields, self._warning_area, spacing=4)
        layout.setContentsMargins(12, 6, 12, 6)
        self.setLayout(layout)

    def show_report(self, report: Report, reading: Reading) -> None:
        self.setEnabled(not report.is_pending)  # Figures from before the last edit are dimmed.
        is_waiting = self.editor.radiograph and standing(reading).status is Status.WAITING
        assert self.editor.case is not None
        is_awaited = report.final is None and reading.sex is not None and is_waiting
        self.headline.put("…" if is_awaited else say(report.headline))
        self.conclusion.put(say(report.conclusion), _tone(report))
        self.basis.put(say(report.basis))
        fields = [Field(msg("Chronological age"), calendar_age_text(report.calendar_age))]
        if report.final and report.final.interval_months:
            fields.insert(0, Field(msg("90% interval"), interval_text(report.final.interval_months)))
        if report.difference:
            fields.append(Field(msg("Difference"), report.difference))
        if report.follow_up and (gain := report.follow_up.visits[-1].gain):
            fields.append(Field(msg("Gain per year"), gain_text(gain)))
        final, networks = report.final, list(network_fields(self.editor.case.reported, report.calendar_age))
        is_other = final and (final.origin, final.standard) != (Origin.NETWORKS, GREULICH_PYLE)
        self.fields.put(fields + (networks if is_other else networks[1:]))  # Otherwise the first is the headline.
        if not (report.is_pending and report.final):  # The panel would otherwise jump at each rescore.
            self.warnings.setText("\n".join(f"▲ {say(warning)}" for warning in report.warnings))
            self._fit_warnings()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_warnings()

    def _fit_warnings(self) -> None:
        most = round(_WARNING_LINES * self.fontMetrics().lineSpacing())
        self._warning_area.setVisible(bool(self.warnings.text()))
        self._warning_area.setFixedHeight(max(0, min(self.warnings.heightForWidth(self.width() - 36), most)))


def _tone(report: Report) -> Tone:
    if report.verdict is None:
        return "muted"
    return "good" if is_usual(report.verdict) else "warning"
