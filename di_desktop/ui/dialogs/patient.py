"""Lets the reader correct the patient and the dates, and choose the standard. The source file is never changed."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLineEdit, QWidget

from di_desktop.clinical.calendar_age import DAYS_PER_MONTH, calendar_age, is_born_after_exposure
from di_desktop.domain.patient import Sex, StatedAge
from di_desktop.domain.reading import Reading
from di_desktop.imaging.spellings import parse_age
from di_desktop.reports.wording import SEX_NAMES, calendar_age_text
from di_desktop.ui.common.fields import Choice, ValueField, date_field
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, Text, button, column, form, mask, ok_and_cancel, row
from di_desktop.ui.state.editor import Editor
from di_desktop.workflow.studies.claims import ClaimedError
from di_desktop.workflow.studies.editing import LockedError, changed_fields, dates_of, merged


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
        self.dates_confirmed = QCheckBox(tr("These dates are right"))
        self.notice = Text(tone="warning")
        mask((self.name, self.id, self.accession, self.birth, self.exposure), editor.is_identity_hidden)
        restore = button(tr("As in the file"), self._restore)
        note = Text(tr("The report names what you correct. The file itself is never changed."), "muted")
        modified = Text(tr("The file says that its dates were modified. They give no verdict or gain until confirmed."))
        parts = fields, self._outcome, modified, self.dates_confirmed, self.notice, note, row(restore, buttons)
        self.setLayout(column(*parts, margin=14, spacing=10))
        for part in (modified, self.dates_confirmed):
            part.setVisible(reading.header_study.dates_modified or reading.study.dates_modified)
        self.notice.put("")
        self._base = self._filled = reading
        self._fill(reading)
        for typed in (self.birth, self.exposure, self.age):
            typed.textChanged.connect(self._check)
        editor.changed.connect(self._follow)
        editor.opened.connect(self.reject)  # What was typed belongs to the last child.

    def accept(self) -> None:
        if self._editor.is_editable:
            self._editor.apply(partial(merged, self._base, self._entered()))
            super().accept()

    def _follow(self) -> None:
        """Takes in what another window changes, and says so, because it may replace what was typed here."""
        now = self._editor.reading
        if now is None or not self.isVisible():
            return
        if changed_fields(self._base, now) & {"patient", "study", "standard_sex"}:
            self._fill(merged(self._base, now, self._entered()))
            if dates_of(now) != dates_of(self._base):
                self.dates_confirmed.setChecked(not now.study.dates_modified)
            self.notice.put(tr("Another window has just changed these details. Check them again."))
        self._base = now
        self._check()

    def _restore(self) -> None:
        base = self._base
        self._fill(
            replace(base, patient=base.header_patient, study=base.header_study, standard_sex=self.standard.value)
        )
        self.birth.put(base.header_patient.birth_date)
        self.exposure.put(base.header_study.exposure_date)
        self.age.put(base.header_patient.stated_age)

    def _fill(self, reading: Reading) -> None:
        """Fills the fields in, but leaves a date or an age alone that is still being typed."""
        self._filled, patient, study = reading, reading.patient, reading.study
        self.name.setText(patient.name)
        self.id.setText(patient.id)
        self.accession.setText(study.accession_number)
        self.sex.put(patient.sex)
        self.standard.put(reading.standard_sex)
        self.dates_confirmed.setChecked(not study.dates_modified)
        for field, day in ((self.birth, patient.birth_date), (self.exposure, study.exposure_date)):
            if day != field.value:
                field.put(day)
        if patient.stated_age != self.age.value:
            self.age.put(patient.stated_age)
        self._check()

    def _entered(self) -> Reading:
        filled = self._filled
        stated = filled.patient.stated_age
        patient = replace(
            filled.patient,
            name=self.name.text().strip(),
            id=self.id.text().strip(),
            sex=self.sex.value,
            birth_date=self.birth.value,
            stated_age=stated if stated and self.age.text() == _spelt(stated) else self.age.value,
        )
        study = replace(
            filled.study,
            exposure_date=self.exposure.value,
            accession_number=self.accession.text().strip(),
            dates_modified=not self.dates_confirmed.isChecked(),
        )
        return replace(self._base, patient=patient, study=study, standard_sex=self.standard.value)

    def _check(self) -> None:
        entered, record = self._entered(), self._editor.record
        patient, study, problem = entered.patient, replace(entered.study, dates_modified=False), ""
        if record and record.standing_signature:
            problem = say(LockedError().message)
        elif (case := self._editor.case) and case.claim:
            problem = say(ClaimedError(case.claim).message)
        elif self.birth.is_unreadable or self.exposure.is_unreadable:
            problem = tr("Write a date as 2015-03-31, and none in the future.")
        elif self.age.is_unreadable:
            problem = tr("Write an age with its unit: 11Y, 134M, 6W or 20D.")
        self._ok.setEnabled(not problem)
        if not problem and is_born_after_exposure(patient, study):
            problem = tr("The date of birth is after the exposure, so the dates give no chronological age.")
        chronological = calendar_age_text(calendar_age(patient, study))
        age = tr("{label}: {value}", label=tr("Chronological age"), value=chronological)
        self._outcome.put(problem or age, "warning" if problem else "plain")


def _spelt(age: StatedAge) -> str:
    if age.in_whole_years:
        return f"{age.months / 12:.0f}Y"
    return f"{age.months:.0f}M" if age.months % 1 == 0 else f"{age.months * DAYS_PER_MONTH:.0f}D"
