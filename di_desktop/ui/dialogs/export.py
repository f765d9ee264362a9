"""Asks in which form several records are to be exported."""

from typing import Literal

from PySide6.QtWidgets import QCheckBox, QWidget

from di_desktop.ui.common.fields import Choice
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.widgets import Dialog, Text, column, form, ok_and_cancel
from di_desktop.ui.dialogs.privacy import Privacy

Kind = Literal["pdf", "family", "csv", "dicom"]


class ExportDialog(Dialog):
    def __init__(self, count: int, is_anonymous: bool, parent: QWidget) -> None:
        super().__init__(parent, tr("Export studies"), least_width=460)
        kinds: dict[Kind, str] = {
            "pdf": tr("A PDF for each study"),
            "family": tr("A page for the family of each signed study"),
            "csv": tr("One CSV table"),
            "dicom": tr("DICOM: structured report, overlay and PDF"),
        }
        self.kind: Choice[Kind] = Choice(kinds, "pdf")
        self.privacy, self.note = Privacy(is_anonymous, self), Text(tone="muted")
        self.anonymous = self.privacy.anonymous
        self.note.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.despite_correction = QCheckBox(tr("Also export studies whose name or ID was corrected"))
        heading = Text(tr("Studies: {count}", count=count), "heading")
        fields = form((tr("Export as"), self.kind), ("", self.anonymous), ("", self.privacy.free_text))
        self.setLayout(
            column(heading, fields, self.note, self.despite_correction, ok_and_cancel(self), margin=14, spacing=10)
        )
        self.kind.currentIndexChanged.connect(self._explain)
        self._explain()

    def _explain(self) -> None:
        is_dicom = self.kind.value == "dicom"
        self.privacy.offer(can_be_anonymous=not is_dicom, has_text=self.kind.value == "pdf")
        self.despite_correction.setVisible(is_dicom)
        dicom = tr("DICOM results join the image’s study. They bear its name and ID, not your corrections.")
        notes = {"dicom": dicom, "family": tr("A study without a standing signed report gets no page.")}
        self.note.setText(notes.get(self.kind.value, tr("Unsigned reports are marked as drafts.")))
