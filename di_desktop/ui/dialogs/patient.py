"""Correcting the patient and the dates, and choosing the standard. The source file is never changed."""

from dataclasses import replace

from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QWidget

from di_desktop.clinical.calendar_age import DAYS_PER_MONTH, calendar_age, is_born_after_exposure
from di_desktop.domain.patient import Patient, Sex, StatedAge, Study
from di_desktop.imaging.spellings import parse_age
from di_desktop.reports.wording import SEX_NAMES, calendar_age_text
from di_desktop.ui.editor import Editor
from di_desktop.ui.fields import Choice, ValueField, date_field
from di_desktop.ui.language import say, tr
from di_desktop.ui.widgets import Dialog, Text, button, column, form, mask, ok_and_cancel, row


class PatientDialog(Dialog):
    def __init__(self, editor: Editor, parent: QWidget) -> None:
        super().__init__(parent, tr("Patient, dates and standard"), least_width=460)
        assert editor.reading is not None
        self._editor, reading = editor, editor.reading
        self.name, self.id, self.accession = QLineEdit(placeholderText=tr("Family^Given")), QLineEdit(), QLineEdit()
        self.sex: Choice[Sex | None] = Choice({sex: say(name) for sex, name in SEX_NAMES.items()}, None)
        self.birth, self.exposure = date_field(), date_field()
        self.age = ValueField(parse_age, _spelt, tr("Only used without dates: 11Y or 134M"))
        standards = {None: tr("That of the patient’s sex"), Sex.MALE: tr("For boys"), Sex.FEMALE: tr("For girls")}
        self.standard: Choice[Sex | None] = Choice(standards, reading.standard_sex)
        self._outcome, buttons = Text(), ok_and_cancel(self)
        self._ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        fields = form(
            (tr("Name"), self.name),
            (tr("Patient ID"), self.id),
            (tr("Accession number"), self.accession),
            (tr("Sex"), self.sex),
            (tr("Date of birth"), self.birth),
            (tr("Date of exposure"), self.exposure),
            (tr("Stated age"), self.age),
            (tr("Standard"), self.standard),
        )
        mask((self.name, self.id, self.accession, self.birth, self.exposure), editor.is_identity_hidden)
        restore = button(tr("As in the file"), lambda: self._fill(reading.header_patient, reading.header_study))
        note = Text(tr("The report names what you correct. The file itself is never changed."), "muted")
        self.setLayout(column(fields, self._outcome, note, row(restore, buttons), margin=14, spacing=10))
        self._fill(reading.patient, reading.study)
        for typed in (self.birth, self.exposure, self.age):
            typed.textChanged.connect(self._check)
        editor.opened.connect(self.reject)  # what was typed belongs to the last child

    def accept(self) -> None:
        patient, study = self._entered()
        self._editor.edit(patient=patient, study=study, standard_sex=self.standard.value)
        super().accept()

    def _fill(self, patient: Patient, study: Study) -> None:
        self._patient, self._study = patient, study
        self.name.setText(patient.name)
        self.id.setText(patient.id)
        self.accession.setText(study.accession_number)
        self.sex.put(patient.sex)
        self.birth.put(patient.birth_date)
        self.exposure.put(study.exposure_date)
        self.age.put(patient.stated_age)
        self._check()

    def _entered(self) -> tuple[Patient, Study]:
        stated = self._patient.stated_age
        patient = replace(
            self._patient,
            name=self.name.text().strip(),
            id=self.id.text().strip(),
            sex=self.sex.value,
            birth_date=self.birth.value,
            stated_age=stated if stated and self.age.text() == _spelt(stated) else self.age.value,
        )
        return patient, replace(
            self._study, exposure_date=self.exposure.value, accession_number=self.accession.text().strip()
        )

    def _check(self) -> None:
        patient, study = self._entered()
        problem = ""
        if self.birth.is_unreadable or self.exposure.is_unreadable:
            problem = tr("Write a date as 2015-03-31, and none in the future.")
        elif self.age.is_unreadable:
            problem = tr("Write an age with its unit: 11Y, 134M, 6W or 20D.")
        self._ok.setEnabled(not problem)
        if not problem and is_born_after_exposure(patient, study):
            problem = tr("The date of birth is after the exposure, so the dates give no calendar age.")
        age = tr("{label}: {value}", label=tr("Calendar age"), value=calendar_age_text(calendar_age(patient, study)))
        self._outcome.put(problem or age, "warning" if problem else "plain")


def _spelt(age: StatedAge) -> str:
    if age.in_whole_years:
        return f"{age.months / 12:.0f}Y"
    return f"{age.months:.0f}M" if age.months % 1 == 0 else f"{age.months * DAYS_PER_MONTH:.0f}D"
