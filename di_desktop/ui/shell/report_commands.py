"""These commands copy, preview and export the documents. None of them takes figures that a rescore will change."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from di_desktop.domain.messages import Message, msg
from di_desktop.records.archive import Archive
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import present, tell
from di_desktop.ui.dialogs.files import ask_where_to_save
from di_desktop.ui.dialogs.pdf_export import PdfExport
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.notifications import Notifications
from di_desktop.ui.state.opening import Opening
from di_desktop.ui.state.preferences import Preferences
from di_desktop.ui.state.scoring import Scoring
from di_desktop.ui.state.worker import Worker
from di_desktop.workflow.exports.documents import document_of, pdf_of, report_of, text_of
from di_desktop.workflow.exports.family import STEM_ENDING, family_document_of, family_obstacle
from di_desktop.workflow.exports.new_files import export_stem, write_over
from di_desktop.workflow.studies.trail import Output, note_export

_ANOTHER_STUDY = msg("Nothing was copied or exported, because another study was opening.")


class ReportCommands(QObject):
    def __init__(
        self,
        editor: Editor,
        opening: Opening,
        scoring: Scoring,
        archive: Archive,
        pdf_worker: Worker,
        preferences: Preferences,
        notifications: Notifications,
        actions: Actions,
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._editor, self._opening, self._scoring, self._archive = editor, opening, scoring, archive
        self._worker, self._preferences, self._notifications = pdf_worker, preferences, notifications
        self._window, self._folder, self._announce = window, Path.home(), notifications.announced.emit
        self._waiting: list[Callable[[], None]] = []
        for name, carry_out in (("copy", self.copy), ("preview", self.preview), ("export_pdf", self.export_pdf)):
            actions.bind(name, carry_out, self._has_result)
        actions.bind("family_page", self.family_page, self._has_result)
        self._editor.opened.connect(self._drop_waiting)
        scoring.changed.connect(self._release)

    def copy(self) -> None:
        QGuiApplication.clipboard().clear()  # A paste during the wait must not bring the last child's report.
        self._when_settled(self._copy)

    def preview(self) -> None:
        self._when_settled(self._preview)

    def export_pdf(self) -> None:
        self._when_settled(self._export_pdf)

    def family_page(self) -> None:
        self._when_settled(self._preview_family_page)

    def export_version(self, version: int, parent: QWidget) -> None:
        self._ask_where(self._pdf(self._editor.is_identity_hidden, version), parent)

    def _pdf(self, is_anonymous: bool, version: int | None = None, adds_free_text: bool = False) -> PdfExport:
        """Describes the PDF of the open record as it is now, or of one of its signed versions."""
        settings, case, radiograph = self._preferences.settings, self._editor.case, self._editor.radiograph
        assert case is not None
        stem = export_stem(case.report(is_anonymous or self._editor.is_identity_hidden))
        note = partial(note_export, self._archive, case.record.id)
        if version is None and case.record.standing_signature:
            version = case.record.standing_signature.version
        if version is None:
            assert radiograph is not None
            report = report_of(case, is_anonymous, adds_free_text)
            return PdfExport(stem, is_anonymous, partial(pdf_of, report, radiograph, settings), note)
        signed = partial(document_of, self._archive, case.record.id, settings, is_anonymous, version, adds_free_text)
        return PdfExport(stem if version == 1 else f"{stem}_v{version}", is_anonymous, lambda: signed().pdf, note)

    def _family_pdf(self, is_anonymous: bool, _version: None, _adds_free_text: bool) -> PdfExport:
        case = self._editor.case
        assert case is not None
        assert case.record.signature is not None
        stem = export_stem(case.report(is_anonymous or self._editor.is_identity_hidden)) + STEM_ENDING
        record, settings = case.record, self._preferences.settings
        page = partial(
            family_document_of, self._archive, record.id, settings, is_anonymous, case.record.signature.version
        )
        return PdfExport(stem, is_anonymous, lambda: page().pdf, partial(note_export, self._archive, record.id), True)

    def _ask_where(self, export: PdfExport, parent: QWidget) -> None:
        title = tr("Export PDF without the identity") if export.is_anonymous else tr("Export PDF")
        ask_where_to_save(parent, title, partial(self._write, export), self._folder / f"{export.stem}.pdf")

    def _has_result(self) -> bool:
        report = self._editor.report
        return bool(self._editor.radiograph and report and (report.final or self._scoring.is_pending))

    def _when_settled(self, carry_out: Callable[[], None]) -> None:
        if self._opening.is_busy:  # The report would be of the child who is about to leave the screen.
            self._announce(_ANOTHER_STUDY)
        elif carry_out not in self._waiting:
            self._waiting.append(carry_out)
        self._release()

    def _release(self) -> None:
        scoring, report = self._scoring, self._editor.report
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
        if (report := self._editor.report) and (case := self._editor.case):
            QGuiApplication.clipboard().setText(text_of(case, report, self._preferences.settings.report_language))
            note = partial(note_export, self._archive, case.record.id, Output.COPY)
            self._worker.run(note, lambda _: None, self._notifications.fail)
            self._announce(_done(msg("The report is on the clipboard."), report.is_anonymous))

    def _preview(self) -> None:
        self._present(self._pdf)

    def _preview_family_page(self) -> None:
        assert self._editor.case is not None
        if cause := family_obstacle(self._editor.case):
            tell(self._window, say(cause))
        else:
            self._present(self._family_pdf)

    def _present(self, export_of: Callable[[bool, None, bool], PdfExport]) -> None:
        from di_desktop.ui.dialogs.preview import PreviewDialog

        present(
            PreviewDialog(
                self._editor,
                export_of,
                self._ask_where,
                self._worker,
                self._notifications,
                self._preferences.settings,
                self._window,
            )
        )

    def _export_pdf(self) -> None:
        self._ask_where(self._pdf(self._editor.is_identity_hidden), self._window)

    def _write(self, export: PdfExport, name: str) -> None:
        path, saved = Path(name), partial(self._announce, _done(msg("The PDF is saved."), export.is_anonymous))
        self._folder = path.parent

        def write() -> None:
            write_over(path, export.make_pdf())
            export.note(Output.FAMILY_PAGE if export.is_for_family else Output.PDF)

        self._worker.run(write, lambda _: saved(), self._notifications.fail)


def _done(outcome: Message, is_anonymous: bool) -> Message:
    return msg("{outcome} The identity is left out.", outcome=outcome) if is_anonymous else outcome
