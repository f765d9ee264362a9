"""Shows each signed version of the open record as it was signed."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from di_desktop.records.record import SignedVersion
from di_desktop.reports.text import report_text
from di_desktop.settings.preferences import Settings
from di_desktop.ui.common.fields import Choice
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, Text, button, column, row
from di_desktop.ui.pacs.delivery import delivery, due_for_removal, removal_list
from di_desktop.ui.state.editor import Editor


class VersionsDialog(Dialog):
    def __init__(
        self,
        editor: Editor,
        versions: Sequence[SignedVersion],
        settings: Settings,
        export: Callable[[int, QWidget], None],
        parent: QWidget,
    ) -> None:
        super().__init__(parent, tr("Signed versions"))
        assert editor.case is not None
        self._editor, self._case, self._settings, self._export = editor, editor.case, settings, export
        self._signed = {each.signature.version: each for each in versions}
        names = {number: tr("Version {number}", number=number) for number in self._signed}
        self.version, self._state, self.delivery = Choice(names, max(names)), Text(), Text()
        self.text, self.save = QPlainTextEdit(readOnly=True), button(tr("Export PDF…"), self._save)
        foot = row(self.version, None, self.save, button(tr("Close"), self.reject))
        self.setLayout(column(self._state, self.delivery, self.text, foot, margin=14, spacing=10))
        self.resize(760, min(parent.height() - 30, 640))
        self.version.currentIndexChanged.connect(self._show)
        editor.opened.connect(self.reject)  # It would otherwise export the next child's report.
        self._show()

    def _show(self) -> None:
        number, is_hidden = self.version.value, self._editor.is_identity_hidden
        signed, items = self._signed[number], self._case.outbox_items
        report = self._case.as_signed(signed).report(anonymous=is_hidden)
        text = report_text(report, self._settings.report_language) if is_hidden else signed.text
        if wrong := due_for_removal(each for each in items if each.version == number):
            text = f"{removal_list(wrong)}\n\n{text}"
        is_void = signed.signature.withdrawal or report.caution
        self._state.put("\n".join(map(say, report.signing)), "warning" if is_void else "plain")
        self.delivery.put(*delivery(items, number) if items or self._settings.pacs.server else ("", "plain"))
        self.text.setPlainText(text)

    def _save(self) -> None:
        self._export(self.version.value, self)
