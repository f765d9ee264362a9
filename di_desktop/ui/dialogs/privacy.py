"""Asks what an export leaves out, for the preview and for the export of several records."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox

from di_desktop.ui.common.language import tr


class Privacy(QObject):
    """Holds two tick boxes for a dialog to lay out. Free text is added only if the reader ticks it in that dialog."""

    changed = Signal()

    def __init__(self, is_anonymous: bool, parent: QObject) -> None:
        super().__init__(parent)
        self.anonymous = QCheckBox(tr("Leave out the identity"))
        self.free_text = QCheckBox(tr("Include the free text, which may name the patient"))
        self.anonymous.setChecked(is_anonymous)
        self._wants_anonymous, self._has_text = is_anonymous, True
        self.anonymous.toggled.connect(self._follow)
        self.free_text.toggled.connect(self.changed)
        self._follow()

    @property
    def is_anonymous(self) -> bool:
        return self.anonymous.isChecked()

    @property
    def adds_free_text(self) -> bool:
        return self.free_text.isChecked()

    def offer(self, can_be_anonymous: bool, has_text: bool) -> None:
        """Offers what the format allows. One that always bears the identity clears the tick only while it is chosen."""
        self._has_text = has_text
        self.anonymous.setEnabled(can_be_anonymous)
        self.anonymous.setChecked(can_be_anonymous and self._wants_anonymous)
        self._follow()

    def _follow(self) -> None:
        if self.anonymous.isEnabled():
            self._wants_anonymous = self.is_anonymous
        self.free_text.setChecked(False)
        self.free_text.setEnabled(self.is_anonymous and self._has_text)
        self.changed.emit()
