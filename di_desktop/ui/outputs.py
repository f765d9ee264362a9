"""The report on its way out: clipboard, preview and PDF. None of them ever takes figures that a rescore will change."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from di_desktop.domain.radiograph import Radiograph
from di_desktop.reports.report import Report
from di_desktop.reports.text import report_text
from di_desktop.settings.files import write_atomically
from di_desktop.settings.preferences import Settings
from di_desktop.ui.actions import Actions
from di_desktop.ui.desk import Desk
from di_desktop.ui.language import tr
from di_desktop.ui.widgets import present, show_error
from di_desktop.workflow.export_files import explaining_failure, export_stem


def pdf_of(report: Report, radiograph: Radiograph, settings: Settings) -> bytes:
    from di_desktop.reports.pdf import report_pdf  # reportlab is slow to import

    return report_pdf(report, radiograph, settings)


class Outputs(QObject):
    done = Signal(str)
    """A line for the status bar."""

    def __init__(self, desk: Desk, actions: Actions, window: QWidget) -> None:
        super().__init__(window)
        self._desk, self._editor, self._window = desk, desk.editor, window
        self._waiting: list[Callable[[], None]] = []
        self._folder = Path.home()
        for name, carry_out in (("copy", self.copy), ("preview", self.preview), ("export_pdf", self.export_pdf)):
            actions.bind(name, carry_out, self._has_result)
        self._editor.opened.connect(self._drop_waiting)
        desk.scoring.changed.connect(self._release)

    def copy(self) -> None:
        QGuiApplication.clipboard().clear()  # a paste during the wait must not bring the last child's report
        self._when_settled(self._copy)

    def preview(self) -> None:
        self._when_settled(self._preview)

    def export_pdf(self) -> None:
        self._when_settled(self._export_pdf)

    def save_pdf(self, report: Report, radiograph: Radiograph, parent: QWidget) -> None:
        """Asks where."""
        dialog = QFileDialog(parent, tr("Export PDF"), str(self._folder), "PDF (*.pdf)", defaultSuffix="pdf")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        named_after = self._editor.build_report(is_anonymous=True) if self._editor.is_identity_hidden else report
        dialog.selectFile(f"{export_stem(named_after)}.pdf")
        dialog.fileSelected.connect(partial(self._write, partial(pdf_of, report, radiograph, self._desk.settings)))
        present(dialog)

    def _has_result(self) -> bool:
        return self._desk.scoring.is_pending or bool(self._editor.report and self._editor.report.final)

    def _when_settled(self, carry_out: Callable[[], None]) -> None:
        if carry_out not in self._waiting:
            self._waiting.append(carry_out)
        self._release()

    def _release(self) -> None:
        scoring, report = self._desk.scoring, self._editor.report
        if not self._waiting or (scoring.is_pending and scoring.is_busy):
            return
        waiting, self._waiting = self._waiting, []
        if report is None or report.final is None or report.is_pending:
            self.done.emit(tr("Nothing was copied or exported, because there is no up-to-date result."))
            return
        for carry_out in waiting:
            carry_out()

    def _drop_waiting(self) -> None:
        self._waiting = []

    def _copy(self) -> None:
        if report := self._editor.report:
            QGuiApplication.clipboard().setText(report_text(report, self._desk.settings.report_language))
            self.done.emit(tr("The report is on the clipboard."))

    def _preview(self) -> None:
        from di_desktop.ui.dialogs.preview import PreviewDialog

        present(PreviewDialog(self._desk, self, self._window))

    def _export_pdf(self) -> None:
        if (report := self._editor.report) and self._editor.radiograph:
            self.save_pdf(report, self._editor.radiograph, self._window)

    def _write(self, make_pdf: Callable[[], bytes], name: str) -> None:
        path = Path(name)
        self._folder = path.parent
        self._desk.outputs.run(lambda: _write_file(path, make_pdf()), self._written, partial(show_error, self._window))

    def _written(self, _: None) -> None:
        self.done.emit(tr("The PDF is saved."))


def _write_file(path: Path, content: bytes) -> None:
    with explaining_failure(path):
        write_atomically(path, content)
