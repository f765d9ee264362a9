"""Provides the fields that the PACS and the listener share."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from di_desktop.settings.pacs import Tls
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.theme import icon
from di_desktop.ui.dialogs.files import ask_for_file


def whole_number(value: int, most: int) -> QSpinBox:
    made = QSpinBox(minimum=1, maximum=most)
    made.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    made.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    made.setValue(value)
    return made


class _PemFile(QLineEdit):
    def __init__(self, path: str, hint: str) -> None:
        super().__init__(path, placeholderText=hint)
        choose = self.addAction(icon("open"), self.ActionPosition.TrailingPosition)
        choose.setToolTip(tr("Choose…"))
        choose.triggered.connect(self._choose)

    def _choose(self) -> None:
        ask_for_file(self, tr("A PEM file"), self.setText)


class TlsFields:
    def __init__(self, tls: Tls, authority_hint: str, certificate_hint: str) -> None:
        self.authority = _PemFile(tls.authority, authority_hint)
        self.certificate = _PemFile(tls.certificate, certificate_hint)
        self.key = _PemFile(tls.key, tr("Empty if it is in the certificate’s file"))
        self.rows: tuple[tuple[str, QWidget], ...] = (
            (tr("Trusted authority"), self.authority),
            (tr("Our certificate"), self.certificate),
            (tr("Our key"), self.key),
        )

    @property
    def value(self) -> Tls:
        return Tls(*(field.text().strip() for field in (self.authority, self.certificate, self.key)))
