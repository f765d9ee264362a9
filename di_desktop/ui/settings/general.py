"""This page sets the languages, the site's standard, the encoding of files, the device and the archive."""

from msgspec.structs import replace
from PySide6.QtWidgets import QComboBox, QLineEdit

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.reports.wording import STANDARD_NAMES
from di_desktop.settings.database import parse_address
from di_desktop.settings.preferences import Settings
from di_desktop.settings.translation import LANGUAGE_NAMES
from di_desktop.ui.common.fields import Choice
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, column, form
from di_desktop.ui.settings.page import SettingsPage


def database_field(settings: Settings) -> QLineEdit:
    return QLineEdit(settings.database or "", placeholderText="postgresql://server/bone_age")


def with_database(settings: Settings, typed: str) -> Settings:
    """Returns the settings with the typed address of a shared archive, or with none if the text is empty."""
    try:
        if url := typed.strip():
            parse_address(url)
    except ValueError as error:
        text = msg("Write the archive’s address as postgresql://server/database, without a password.")
        raise ProductError(text) from error
    return replace(settings, database=url or None)


class GeneralPage(SettingsPage):
    title = msg("General")

    def __init__(self, settings: Settings, is_shared: bool = False) -> None:
        super().__init__()
        self.language = Choice(LANGUAGE_NAMES, settings.window_language)
        self.report_language = Choice(LANGUAGE_NAMES, settings.report_language)
        self.standard = Choice({each: say(name) for each, name in STANDARD_NAMES.items()}, settings.standard)
        leads = Text(tr("Its age leads in the window and the reports, for studies that arrive from now on."), "muted")
        if is_shared:
            self.standard.setEnabled(False)
            leads.setText(tr("An administrator sets it for everyone, under File > The department’s rules."))
        self.database = database_field(settings)
        sharing = tr("Leave it empty to keep the studies on this computer. A change applies from the next start.")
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
            (tr("Report language"), self.report_language),
            (tr("The site’s standard"), self.standard),
            ("", leads),
            (tr("Run the AI on"), self.device),
            (tr("Encoding of names"), self.encoding),
            ("", hint),
            (tr("The department’s archive"), self.database),
            ("", Text(sharing, "muted")),
        )
        self.setLayout(column(fields, None))

    def applied_to(self, settings: Settings) -> Settings:
        from di_desktop.imaging.reader import check_encoding  # pydicom is slow to import.

        check_encoding(encoding := self.encoding.currentText().strip())
        return replace(
            with_database(settings, self.database.text()),
            window_language=self.language.value,
            report_language=self.report_language.value,
            standard=self.standard.value,
            device=self.device.value,
            undeclared_encoding=encoding,
        )
