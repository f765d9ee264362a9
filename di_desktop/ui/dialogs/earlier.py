"""Lets the reader type in an earlier result that the archive does not hold."""

from PySide6.QtWidgets import QWidget

from di_desktop.clinical.final_age import OLDEST_MONTHS
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.standards import Standard
from di_desktop.reports.wording import STANDARD_NAMES
from di_desktop.ui.common.fields import Choice, date_field, number_field, typed_months
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, Text, column, form, mask, ok_and_cancel, row
from di_desktop.ui.state.editor import Editor
from di_desktop.workflow.studies.editing import ConflictError
from di_desktop.workflow.studies.filing import is_other_patient


class EarlierResultDialog(Dialog):
    def __init__(self, editor: Editor, parent: QWidget) -> None:
        super().__init__(parent, tr("An earlier result"), least_width=420)
        assert editor.reading is not None
        self._editor, self._patient = editor, editor.reading.patient
        self.date, self.years, self.months = date_field(), number_field(tr("years")), number_field(tr("months"))
        names = {None: tr("Choose…")} | {each: say(name) for each, name in STANDARD_NAMES.items()}
        self.standard: Choice[Standard | None] = Choice(names, None)
        self.problem = Text(tone="warning")
        age = row(self.years, Text(tr("y")), self.months, Text(tr("m")))
        fields = form((tr("Date of exposure"), self.date), (tr("Bone age"), age), (tr("Standard"), self.standard))
        self.setLayout(column(fields, self.problem, ok_and_cancel(self), margin=14, spacing=10))
        mask([self.date], editor.is_identity_hidden)
        editor.opened.connect(self.reject)

    def accept(self) -> None:
        reading = self._editor.reading
        assert reading is not None
        day, months, standard = self.date.value, typed_months(self.years, self.months), self.standard.value
        exposed, born = reading.study.exposure_date, reading.patient.birth_date
        if not self._editor.is_editable or is_other_patient(self._patient, reading.patient):
            self.problem.put(say(ConflictError().message))
        elif day is None:
            self.problem.put(tr("Write a date as 2015-03-31, and none in the future."))
        elif exposed is None:
            self.problem.put(tr("Without a date of exposure, no study is known to be earlier."))
        elif day >= exposed or (born and day < born):
            self.problem.put(tr("The date must lie between the birth and this study."))
        elif months is None or months > OLDEST_MONTHS:
            self.problem.put(tr("Give the bone age in whole years and months, up to 20 years."))
        elif standard is None:
            self.problem.put(tr("Choose the standard by which it was read."))
        else:
            results = (*reading.typed_earlier, EarlierResult(day, months, standard))
            self._editor.edit(typed_earlier=tuple(dict.fromkeys(results)))
            super().accept()
