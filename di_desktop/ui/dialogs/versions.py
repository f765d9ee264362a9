"""Each signed version of the open study, as it was signed."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from di_desktop.reports.text import report_text
from di_desktop.ui.desk import Desk
from di_desktop.ui.fields import Choice
from di_desktop.ui.language import say, tr
from di_desktop.ui.outputs import Outputs
from di_desktop.ui.pacs.delivery import delivery, due_for_removal, removal_list
from di_desktop.ui.widgets import Dialog, Text, button, column, row
from di_desktop.workflow.studies.signing import history


class VersionsDialog(Dialog):
    def __init__(self, desk: Desk, outputs: Outputs, parent: QWidget) -> None:
        super().__init__(parent, tr("Signed versions"))
        assert desk.editor.case is not None
        self._desk, self._case, self._outputs = desk, desk.editor.case, outputs
        self._signed = {each.signature.version: each for each in history(desk.archive, self._case.record.id)}
        names = {number: tr("Version {number}", number=number) for number in self._signed}
        self.version, self._state, self.delivery = Choice(names, max(names)), Text(), Text()
        self.text, self.save = QPlainTextEdit(readOnly=True), button(tr("Export PDF…"), self._save)
        foot = row(self.version, None, self.save, button(tr("Close"), self.reject))
        self.setLayout(column(self._state, self.delivery, self.text, foot, margin=14, spacing=10))
        self.resize(760, min(parent.height() - 30, 640))
        self.version.currentIndexChanged.connect(self._show)
        desk.editor.opened.connect(self.reject)  # or it would export the next child's report
        self._show()

    def _show(self) -> None:
        number, is_hidden = self.version.value, self._desk.editor.is_identity_hidden
        signed, parcels = self._signed[number], self._case.parcels
        report = self._case.as_signed(signed).report(anonymous=is_hidden)
        text = report_text(report, self._desk.settings.report_language) if is_hidden else signed.text
        if wrong := due_for_removal(each for each in parcels if each.version == number):
            text = f"{removal_list(wrong)}\n\n{text}"
        self._state.put("\n".join(map(say, report.signing)), "warning" if signed.signature.withdrawal else "plain")
        self.delivery.put(*delivery(parcels, number) if parcels or self._desk.settings.pacs.server else ("", "plain"))
        self.text.setPlainText(text)

    def _save(self) -> None:
        self._outputs.save_pdf(self._outputs.paper(self._desk.editor.is_identity_hidden, self.version.value), self)
