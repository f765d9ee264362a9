"""This page takes the heights, and shows what the report makes of them."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from di_desktop.clinical.growth.checks import POSSIBLE_CM
from di_desktop.domain.growth import GrowthInputs, HeightUnit
from di_desktop.domain.reading import Reading
from di_desktop.reports.report import Report
from di_desktop.reports.wording import REFERENCE_NAMES
from di_desktop.ui.common.fields import Choice, date_field, number_field
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, button, column, form, mask, row, scrolling
from di_desktop.ui.panel.chart_place import ChartPlace
from di_desktop.ui.panel.page import FieldList, Page
from di_desktop.ui.state.editor import Editor


class GrowthPage(Page):
    def __init__(self, editor: Editor, preferences: object = None) -> None:
        super().__init__(editor)
        self._shown: GrowthInputs | None = None
        """The fields hold these inputs. Knowing that keeps typing from being disturbed by its own echo."""
        own, mother, father = tr("Height"), tr("Mother’s height"), tr("Father’s height")
        self.heights = {
            "height_cm": number_field(own),
            "mother_cm": number_field(mother),
            "father_cm": number_field(father),
        }
        for name, field in self.heights.items():
            field.textEdited.connect(partial(self._height_typed, name))
            field.editingFinished.connect(partial(self._height_finished, name))
        self.date = date_field()
        self.date.textEdited.connect(lambda: self._change("height date", height_date=self.date.value))
        self.same_day = button(tr("Day of the exposure"), self._use_exposure_date)
        self.unit = Choice({HeightUnit.CENTIMETRE: tr("cm"), HeightUnit.INCH: tr("inches")}, GrowthInputs.unit)
        self.reference = Choice(
            {each: say(name) for each, name in REFERENCE_NAMES.items()}, GrowthInputs.default_reference
        )
        self.unit.activated.connect(self._restate)
        self.reference.activated.connect(self._restate)
        self._form = QWidget()
        fields = form(
            (tr("Measured on"), row(self.date, self.same_day)),
            (own, row(self.heights["height_cm"], self.unit)),
            (mother, row(self.heights["mother_cm"], Text(father, wrap=False), self.heights["father_cm"])),
            (tr("Reference"), self.reference),
        )
        self._form.setLayout(column(fields))
        self.confirm, self.figures = button(tr("The questioned height is right"), self._confirm), FieldList()
        self._chart = ChartPlace()
        content = column(self._form, self.confirm, self.figures, self._chart, None, margin=12, spacing=10)
        self.setLayout(column(scrolling(content)))
        self.setFocusProxy(self.date)
        editor.opened.connect(self._forget)

    def show_report(self, report: Report, reading: Reading) -> None:
        inputs, section = reading.growth, report.growth
        if inputs != self._shown:
            self._shown = inputs
            if inputs != GrowthInputs():  # An empty form keeps the last child's unit and reference.
                self.unit.put(inputs.unit)
                self.reference.put(inputs.used_reference)
            self.date.put(inputs.height_date)
            for name, field in self.heights.items():
                field.put(None if (cm := getattr(inputs, name)) is None else cm / inputs.unit.centimetres)
        mask([self.date], self.editor.is_identity_hidden)
        self._form.setEnabled(self.editor.is_editable)
        self.same_day.setEnabled(reading.study.exposure_date is not None)
        self.confirm.setVisible(bool(section and section.figures.questioned_cm and self.editor.is_editable))
        self.figures.put(section.fields if section else ())
        self._chart.put(section.chart if section else None)

    def _typed_cm(self, name: str) -> float | None:
        value = self.heights[name].value
        return None if value is None else value * self.unit.value.centimetres

    def _height_typed(self, name: str, text: str) -> None:
        """Takes a height as it is typed. Its first digits are no height yet, and nothing to warn of."""
        cm = self._typed_cm(name)
        self._change(name, **{name: cm if cm and cm >= POSSIBLE_CM[0] else None})

    def _height_finished(self, name: str) -> None:
        if self.heights[name].isModified():
            self._change(name, **{name: self._typed_cm(name)})

    def _use_exposure_date(self) -> None:
        if reading := self.editor.reading:
            self.date.put(reading.study.exposure_date)
            self._change("", height_date=reading.study.exposure_date)
            self.heights["height_cm"].setFocus()

    def _confirm(self) -> None:
        if (report := self.editor.report) and report.growth:
            figures = report.growth.figures
            self._change("", confirmed_cm=figures.inputs.confirmed_cm + figures.questioned_cm)

    def _restate(self) -> None:
        self._change("")
        self._forget()
        self.refresh()

    def _change(self, step: str, /, **fields: Any) -> None:
        if reading := self.editor.reading:
            self._shown = replace(reading.growth, unit=self.unit.value, reference=self.reference.value, **fields)
            self.editor.edit(step, growth=self._shown)

    def _forget(self) -> None:
        self._shown = None
        for field in self.heights.values():
            field.setModified(False)
