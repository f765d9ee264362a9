"""The report on its way out: clipboard, preview and PDF. None of them ever takes figures that a rescore will change."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from di_desktop.domain.messages import Message, msg
from di_desktop.reports.text import report_text
from di_desktop.ui.actions import Actions
from di_desktop.ui.desk import Desk
from di_desktop.ui.dialogs.files import ask_where_to_save
from di_desktop.ui.language import tr
from di_desktop.ui.paper import Paper
from di_desktop.ui.widgets import present
from di_desktop.workflow.exports.documents import document_of, pdf_of, report_of
from di_desktop.workflow.exports.new_files import export_stem, write_over

_ANOTHER_STUDY = msg("Nothing was copied or exported, because another study was opening.")


class Outputs(QObject):
    def __init__(self, desk: Desk, actions: Actions, window: QWidget) -> None:
        super().__init__(window)
        self._desk, self._editor, self._window = desk, desk.editor, window
        self._waiting: list[Callable[[], None]] = []
        self._folder, self._announce = Path.home(), desk.news.announced.emit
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

    def paper(self, is_anonymous: bool, version: int | None = None, adds_free_text: bool = False) -> Paper:
        """Of the open study as it is now, or of one of its signed versions."""
        desk, case, radiograph = self._desk, self._editor.case, self._editor.radiograph
        assert case is not None
        stem = export_stem(case.report(is_anonymous or self._editor.is_identity_hidden))
        if version is None and case.record.standing_signature:
            version = case.record.standing_signature.version
        if version is None:
            assert radiograph is not None
            report = report_of(case, is_anonymous, adds_free_text)
            return Paper(stem, is_anonymous, partial(pdf_of, report, radiograph, desk.settings))
        signed = partial(
            document_of, desk.archive, case.record.id, desk.settings, is_anonymous, version, adds_free_text
        )
        return Paper(stem if version == 1 else f"{stem}_v{version}", is_anonymous, lambda: signed().pdf)

    def save_pdf(self, paper: Paper, parent: QWidget) -> None:
        """Asks where."""
        title = tr("Export PDF without the identity") if paper.is_anonymous else tr("Export PDF")
        ask_where_to_save(parent, title, partial(self._write, paper), self._folder / f"{paper.stem}.pdf")

    def _has_result(self) -> bool:
        report = self._editor.report
        return bool(self._editor.radiograph and report and (report.final or self._desk.scoring.is_pending))

    def _when_settled(self, carry_out: Callable[[], None]) -> None:
        if self._desk.opening.is_busy:  # the report would be of the child who is about to leave the screen
            self._announce(_ANOTHER_STUDY)
        elif carry_out not in self._waiting:
            self._waiting.append(carry_out)
        self._release()

    def _release(self) -> None:
        scoring, report = self._desk.scoring, self._editor.report
        if not self._waiting or scoring.is_busy:
            return
        waiting, self._waiting = self._waiting, []
        if report is None or report.final is None or report.is_pending:
            self._announce(msg("Nothing was copied or exported, because there is no up-to-date result."))
            return
        for carry_out in waiting:
            carry_out()

    def _drop_waiting(self) -> None:
        if self._waiting:
            self._waiting = []
            self._announce(_ANOTHER_STUDY)

    def _copy(self) -> None:
        if report := self._editor.report:
            QGuiApplication.clipboard().setText(report_text(report, self._desk.settings.report_language))
            self._announce(_done(msg("The report is on the clipboard."), report.is_anonymous))

    def _preview(self) -> None:
        from di_desktop.ui.dialogs.preview import PreviewDialog

        present(PreviewDialog(self._desk, self.paper, self.save_pdf, self._window))

    def _export_pdf(self) -> None:
        self.save_pdf(self.paper(self._editor.is_identity_hidden), self._window)

    def _write(self, paper: Paper, name: str) -> None:
        path, saved = Path(name), partial(self._announce, _done(msg("The PDF is saved."), paper.is_anonymous))
        self._folder = path.parent
        self._desk.outputs.run(lambda: write_over(path, paper.make_pdf()), lambda _: saved(), self._desk.news.fail)


def _done(outcome: Message, is_anonymous: bool) -> Message:
    return msg("{outcome} The identity is left out.", outcome=outcome) if is_anonymous else outcome
