"""This page sets the window's language, the site's standard, the encoding of files and the device."""

from msgspec.structs import replace
from PySide6.QtWidgets import QComboBox

from di_desktop.domain.messages import msg
from di_desktop.reports.wording import STANDARD_NAMES
from di_desktop.settings.preferences import Settings
from di_desktop.settings.translation import LANGUAGE_NAMES
from di_desktop.ui.common.fields import Choice
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, column, form
from di_desktop.ui.settings.page import SettingsPage


class GeneralPage(SettingsPage):
    title = msg("General")

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.language = Choice(LANGUAGE_NAMES, settings.window_language)
        self.standard = Choice({each: say(name) for each, name in STANDARD_NAMES.items()}, settings.standard)
        leads = Text(tr("Its age leads in the window and the reports, for studies that arrive from now on."), "muted")
        devices = {"auto": tr("A GPU if there is one"), "cpu": "CPU"}
        self.device = Choice(
            devices | {settings.device: devices.get(settings.device, settings.device)}, settings.device
        )
        self.encoding = QComboBox(editable=True)
        self.encoding.addItems(["", "GBK", "GB18030", "UTF-8", "Big5", "Shift_JIS", "EUC-KR", "Windows-1252"])
        self.encoding.setCurrentText(settings.undeclared_encoding)
        hint = Text(
            tr(
                "For DICOM files that declare no character set, or a wrong one. It applies to files opened from now on."
            ),
            "muted",
        )
        fields = form(
            (tr("Window language"), self.language),
            (tr("The site’s standard"), self.standard),
            ("", leads),
            (tr("Run the networks on"), self.device),
            (tr("Encoding of names"), self.encoding),
            ("", hint),
        )
        self.setLayout(column(fields, None))

    def applied_to(self, settings: Settings) -> Settings:
        from di_desktop.imaging.reader import check_encoding  # pydicom is slow to import.

        check_encoding(encoding := self.encoding.currentText().strip())
        return replace(
            settings,
            window_language=self.language.value,
            standard=self.standard.value,
            device=self.device.value,
            undeclared_encoding=encoding,
        )
