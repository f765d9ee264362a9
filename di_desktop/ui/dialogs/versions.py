"""Each signed version of the open study, as it was signed."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from di_desktop.reports.identity import redactor
from di_desktop.reports.remarks import signing
from di_desktop.ui.desk import Desk
from di_desktop.ui.dialogs.signing import removal_list
from di_desktop.ui.fields import Choice
from di_desktop.ui.language import say, tr
from di_desktop.ui.outputs import Outputs
from di_desktop.ui.widgets import Dialog, Text, button, column, row
from di_desktop.workflow.signing import history


class VersionsDialog(Dialog):
    def __init__(self, desk: Desk, outputs: Outputs, parent: QWidget) -> None:
        super().__init__(parent, tr("Signed versions"))
        assert desk.editor.case is not None
        self._desk, self._case, self._outputs = desk, desk.editor.case, outputs
        self._signed = {each.signature.version: each for each in history(desk.archive, self._case.record.id)}
        names = {number: tr("Version {number}", number=number) for number in self._signed}
        self.version, self._state = Choice(names, max(names)), Text()
        self.text, self.save = QPlainTextEdit(readOnly=True), button(tr("Export PDF…"), self._save)
        foot = row(self.version, None, self.save, button(tr("Close"), self.reject))
        self.setLayout(column(self._state, self.text, foot, margin=14, spacing=10))
        self.resize(760, min(parent.height() - 30, 640))
        self.version.currentIndexChanged.connect(self._show)
        desk.editor.opened.connect(self.reject)  # or it would export the next child's report
        self._show()

    def _show(self) -> None:
        signed = self._signed[self.version.value]
        redact = redactor(signed.reading) if self._desk.editor.is_identity_hidden else str
        is_withdrawn, text = bool(signed.signature.withdrawal), signed.text
        sent = [each for each in self._case.parcels if each.attempts and each.version == self.version.value]
        if is_withdrawn and sent:
            text = "\n\n".join([tr("Remove it from the PACS"), removal_list(sent), text])
        self._state.put(redact("\n".join(map(say, signing(signed.signature)))), "warning" if is_withdrawn else "plain")
        self.text.setPlainText(redact(text))

    def _save(self) -> None:
        self._outputs.save_pdf(self._outputs.paper(self._desk.editor.is_identity_hidden, self.version.value), self)
