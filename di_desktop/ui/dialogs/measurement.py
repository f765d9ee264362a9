"""Lets the reader type in a height or a weight from a visit without a radiograph."""

from PySide6.QtWidgets import QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.domain.growth import BodySize, GrowthInputs, HeightUnit
from di_desktop.ui.common.fields import date_field, number_field
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, Text, column, form, mask, ok_and_cancel, row
from di_desktop.ui.state.editor import Editor
from di_desktop.workflow.studies.editing import ConflictError
from di_desktop.workflow.studies.filing import is_other_patient
from di_desktop.workflow.studies.growth import with_size


class MeasurementDialog(Dialog):
    def __init__(self, editor: Editor, inputs: GrowthInputs, parent: QWidget) -> None:
        """`inputs` are the reading's, with the unit and the reference that the page shows."""
        super().__init__(parent, tr("A visit without a radiograph"), least_width=380)
        assert editor.reading is not None
        self._editor, self._opened_on, self._inputs = editor, editor.reading, inputs
        self.date, self.length, self.weight = date_field(), number_field(tr("Height")), number_field(tr("Body weight"))
        self.problem = Text(tone="warning")
        is_metric = inputs.unit is HeightUnit.CENTIMETRE
        fields = form(
            (tr("Measured on"), self.date),
            (tr("Height"), row(self.length, Text(tr("cm") if is_metric else tr("inches")))),
            (tr("Body weight"), row(self.weight, Text(tr("kg") if is_metric else tr("pounds")))),
        )
        self.setLayout(column(fields, self.problem, ok_and_cancel(self), margin=14, spacing=10))
        mask([self.date], editor.is_identity_hidden)
        editor.opened.connect(self.reject)

    def accept(self) -> None:
        reading, before, unit = self._editor.reading, self._opened_on, self._inputs.unit
        assert reading is not None
        height, weight = self.length.value, self.weight.value
        is_changed = is_other_patient(before.patient, reading.patient) or before.growth != reading.growth
        if is_changed or not self._editor.is_editable:
            self.problem.put(say(ConflictError().message))
        elif (day := self.date.value) is None:
            self.problem.put(tr("Write a date as 2015-03-31, and none in the future."))
        elif self.length.is_unreadable or self.weight.is_unreadable:
            self.problem.put(tr("Write the height and the weight as figures alone."))
        else:
            size = BodySize(day, height and height * unit.centimetres, weight and weight * unit.kilograms)
            try:
                self._editor.edit(growth=with_size(reading, self._inputs, size))
            except ProductError as error:
                self.problem.put(say(error.message))
            else:
                super().accept()
