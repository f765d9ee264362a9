"""This page sets the reports' paper, letterhead and sections."""

from msgspec.structs import replace
from PySide6.QtGui import QImageReader
from PySide6.QtWidgets import QCheckBox, QLineEdit

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.settings.documents import Section
from di_desktop.settings.preferences import Settings
from di_desktop.ui.common.fields import Choice
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.widgets import Text, button, column, form, row
from di_desktop.ui.dialogs.files import ask_for_file
from di_desktop.ui.settings.page import SettingsPage


class ReportsPage(SettingsPage):
    title = msg("Reports")

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.paper = Choice({"A4": "A4", "Letter": "Letter"}, settings.paper)
        self.department = QLineEdit(settings.department)
        self.logo = QLineEdit(settings.logo, clearButtonEnabled=True)
        self.logo.setAccessibleName(tr("Logo"))
        names: dict[Section, str] = {
            "growth": tr("Growth"),
            "follow_up": tr("Follow-up"),
            "joints": tr("Joints, with their CHN scores"),
            "stages": tr("Stages"),
            "method": tr("Method"),
        }
        self.sections = {section: QCheckBox(name) for section, name in names.items()}
        for section, box in self.sections.items():
            box.setChecked(section in settings.documents.sections)
        always = Text(tr("The first page, with the identity, warnings and signature, is always printed."), "muted")
        fields = form(
            (tr("Paper"), self.paper),
            (tr("Department"), self.department),
            (tr("Logo"), row(self.logo, button(tr("Choose…"), self._choose_logo))),
            (tr("Sections of the PDF"), column(*self.sections.values(), always)),
        )
        self.setLayout(column(fields, None))

    def applied_to(self, settings: Settings) -> Settings:
        logo = self.logo.text().strip()
        if logo and QImageReader.imageFormat(logo).toStdString() not in ("png", "jpeg"):
            raise ProductError(msg("The logo is no PNG or JPEG file. Choose one, or leave it empty."))
        sections = tuple(section for section, box in self.sections.items() if box.isChecked())
        return replace(
            settings,
            documents=replace(settings.documents, sections=sections),
            paper=self.paper.value,
            department=self.department.text().strip(),
            logo=logo,
        )

    def _choose_logo(self) -> None:
        ask_for_file(self, tr("Logo"), self.logo.setText, "PNG, JPEG (*.png *.jpg *.jpeg)")
