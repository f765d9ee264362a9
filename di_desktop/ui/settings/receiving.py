"""These fields set the listener up, say who may push images to it, and what becomes of those."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.settings.pacs import Listening, PacsSettings, Sender, Tls
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.widgets import Text, column, form
from di_desktop.ui.settings.pacs_fields import TlsFields, whole_number


class ReceivingFields(QWidget):
    def __init__(self, pacs: PacsSettings) -> None:
        super().__init__()
        listening = pacs.listener
        self.preliminary = QCheckBox(tr("Return the automatic result, marked preliminary"))
        self.preliminary.setChecked(pacs.send_preliminary)
        self.procedures = QPlainTextEdit(tabChangesFocus=True, placeholderText=tr("All, or one code or phrase a line"))
        self.procedures.setPlainText("\n".join(pacs.procedures))
        self.procedures.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 16)
        self.enabled, self.encrypted = QCheckBox(tr("Accept images that are pushed to us")), QCheckBox(tr("Use TLS"))
        self.enabled.setChecked(listening.enabled)
        self.encrypted.setChecked(listening.tls is not None)
        self.address, self.port = QLineEdit(listening.address), whole_number(listening.port, 65535)
        self.senders = QPlainTextEdit(tabChangesFocus=True, placeholderText="XRAY1 192.0.2.7")
        self.senders.setPlainText("\n".join(f"{each.ae_title} {each.host}" for each in listening.senders))
        self.senders.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 16)
        self.tls = TlsFields(listening.tls or Tls(), tr("That of the senders’ certificates"), tr("A PEM file"))
        self._form = form(
            (tr("Listen on"), self.address),
            (tr("Port"), self.port),
            (tr("Senders"), self.senders),
            ("", Text(tr("One a line: its AE title, then its host."), "muted")),
            ("", self.encrypted),
            *self.tls.rows,
        )
        note = Text(tr("C-MOVE uses this port too, also while pushing is off."), "muted")
        taken = form((tr("Procedures"), self.procedures), ("", self.preliminary))
        self.setLayout(column(Text(tr("Receiving"), "heading"), self.enabled, self._form, note, taken, None))
        self.encrypted.toggled.connect(self._show_tls)
        self._show_tls()

    @property
    def value(self) -> Listening:
        entries = [line.strip().rsplit(maxsplit=1) for line in self.senders.toPlainText().splitlines() if line.strip()]
        if any(len(entry) != 2 for entry in entries):
            raise ProductError(msg("Give each sender as its AE title and its host, such as XRAY1 192.0.2.7."))
        return Listening(
            self.enabled.isChecked(),
            self.address.text().strip(),
            self.port.value(),
            tuple(Sender(*entry) for entry in entries),
            self.tls.value if self.encrypted.isChecked() else None,
        )

    @property
    def entered_procedures(self) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self.procedures.toPlainText().splitlines())))

    def _show_tls(self) -> None:
        for _, field in self.tls.rows:
            self._form.setRowVisible(field, self.encrypted.isChecked())
