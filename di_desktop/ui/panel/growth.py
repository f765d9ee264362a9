"""This page takes the heights and the weight, and shows what the report makes of them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from di_desktop.clinical.growth.carrying import CARRIED_FIELDS
from di_desktop.clinical.growth.checks import POSSIBLE_CM, height_text, weight_text
from di_desktop.clinical.growth.figures import Growth
from di_desktop.domain.growth import GrowthInputs, HeightUnit
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import Reading
from di_desktop.reports.report import Field, Report, Table
from di_desktop.reports.wording import NO_VALUE, verbatim
from di_desktop.ui.common.fields import Choice, date_field, number_field
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, button, column, form, mask, present, row, scrolling
from di_desktop.ui.common.wording import dotted
from di_desktop.ui.dialogs.measurement import MeasurementDialog
from di_desktop.ui.panel.chart_place import ChartPlace
from di_desktop.ui.panel.growth_details import GrowthDetails
from di_desktop.ui.panel.page import FieldList, Page
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.preferences import Preferences
from di_desktop.workflow.studies import growth
from di_desktop.workflow.studies.case import Case


class GrowthPage(Page):
    def __init__(self, editor: Editor, preferences: Preferences) -> None:
        super().__init__(editor)
        self._preferences, self._last_chosen = preferences, GrowthInputs.default_reference
        self._shown: GrowthInputs | None = None
        """The fields hold these inputs. Knowing that keeps typing from being disturbed by its own echo."""
        self._is_typing = False
        self._form = self._make_form()
        self.offer, self._offered = button(tr("Use"), self._take_offer), Text()
        self.undated = Text(tone="warning")
        self._source, self._notes = Text(tone="muted"), Text(tone="muted")
        self.more, self.details = button(tr("Reference, puberty, treatment, other visits"), self._fold), GrowthDetails()
        self.more.setCheckable(True)
        self.details.hide()
        self.details.changed.connect(self._detail_changed)
        self.details.adding.connect(self._add_size)
        self.details.removing.connect(self._remove_size)
        self.confirm = button(tr("The questioned figures are right"), self._confirm)
        self.figures, self.visits, self._chart = FieldList(), FieldList(), ChartPlace()
        offer = row(self._offered, self.offer)
        offer.setStretch(0, 1)
        entry = self._form, self.undated, offer, self._source, self.confirm, self.more, self.details
        content = column(*entry, self._chart, self.figures, self.visits, self._notes, None, margin=12, spacing=8)
        self.setLayout(column(scrolling(content)))
        self.setFocusProxy(self.date)
        editor.opened.connect(self._forget)
        preferences.changed.connect(self.refresh)

    def _make_form(self) -> QWidget:
        own, weight, mother, father = tr("Height"), tr("Body weight"), tr("Mother’s height"), tr("Father’s height")
        names = {"height_cm": own, "weight_kg": weight, "mother_cm": mother, "father_cm": father}
        self.heights = {name: number_field(label) for name, label in names.items()}
        """The weight's field is among them."""
        for name, field in self.heights.items():
            field.textEdited.connect(partial(self._size_typed, name))
            field.editingFinished.connect(partial(self._size_finished, name))
        self.date = date_field()
        self.date.textEdited.connect(lambda: self._type("height_date", self.date.value))
        self.same_day = button(tr("Day of the exposure"), self._use_exposure_date)
        self.unit = Choice({HeightUnit.CENTIMETRE: tr("cm, kg"), HeightUnit.INCH: tr("in, lb")}, GrowthInputs.unit)
        self.unit.setAccessibleName(tr("Units"))
        self.unit.activated.connect(self._change_unit)
        fields = form(
            (tr("Measured on"), row(self.date, self.same_day)),
            (own, row(self.heights["height_cm"], Text(weight, wrap=False), self.heights["weight_kg"], self.unit)),
            (mother, row(self.heights["mother_cm"], Text(father, wrap=False), self.heights["father_cm"])),
        )
        made = QWidget()
        made.setLayout(column(fields))
        return made

    def show_report(self, report: Report, reading: Reading) -> None:
        editor, section = self.editor, report.growth
        assert editor.case is not None
        case, is_editable = editor.case, editor.is_editable
        if not reading.growth.is_empty:  # An empty form keeps the last child's unit.
            self.unit.put(reading.growth.unit)
        inputs = growth.completed_inputs(case, self._own())
        if inputs != self._shown and not self._is_typing:
            self._fill(inputs)
        self._shown = inputs
        mask([self.date], editor.is_identity_hidden)
        has_menarche = Sex.FEMALE in (reading.sex, reading.patient.sex) or inputs.menarche is not None
        self.details.show_child(has_menarche, growth.known_sizes(case), inputs.unit, editor.is_identity_hidden)
        self._form.setEnabled(is_editable)
        self.details.setEnabled(is_editable)
        self.same_day.setEnabled(reading.study.exposure_date is not None)
        is_undated = is_editable and inputs.height_date is None and (inputs.height_cm or inputs.weight_kg)
        self.undated.put(tr("When was this measured? Give the day above.") if is_undated else "")
        self._show_offer(growth.header_offer(case) if is_editable else None)
        self._source.put(self._sources(case, inputs) if is_editable else "")
        figures = section.figures if section else None
        self.confirm.setVisible(bool(figures and (figures.questioned_cm or figures.questioned_kg) and is_editable))
        self._chart.put(section.chart if section else None)
        self.figures.put(section.fields if section else ())
        self.visits.put(_visits(section.visits) if section and section.visits else ())
        hint = [_hint(figures)] if figures and is_editable else []
        self._notes.put("\n".join(filter(None, (*hint, *map(say, report.growth_notes)))))

    def _fill(self, inputs: GrowthInputs) -> None:
        self.date.put(inputs.height_date)
        for name, field in self.heights.items():
            field.put(None if (value := getattr(inputs, name)) is None else value / self._scale(name))
        self.details.put(inputs)

    def _show_offer(self, offer: growth.HeaderOffer | None) -> None:
        self.offer.setVisible(offer is not None)
        if offer is None:
            self._offered.put("")
            return
        sizes = dotted(
            say(height_text(offer.height_cm, self.unit.value)) if offer.height_cm else "",
            say(weight_text(offer.weight_kg, self.unit.value)) if offer.weight_kg else "",
        )
        if offer.is_stale:
            text = tr("The file’s header gives {sizes}, as at an earlier visit. It may be out of date.", sizes=sizes)
        else:
            text = tr("The file’s header gives {sizes}. Use it if it was measured for this visit.", sizes=sizes)
        self._offered.put(text, "warning" if offer.is_stale else "muted")

    def _sources(self, case: Case, inputs: GrowthInputs) -> str:
        own = case.record.reading.growth
        taken = {name for name in CARRIED_FIELDS if getattr(own, name) is None and getattr(inputs, name)}
        names = {
            "mother_cm": tr("Mother’s height"),
            "father_cm": tr("Father’s height"),
            "menarche": tr("Menarche"),
            "treatment": tr("Treatment"),
        }
        listed = dotted(*(text for name, text in names.items() if name in taken))
        return listed and tr("From an earlier visit: {names}", names=listed)

    def _own(self) -> GrowthInputs:
        """Returns the reading's inputs. While they are empty, they take the page's unit and the site's reference."""
        assert self.editor.reading is not None
        reference = growth.site_reference(self._preferences.settings, self._last_chosen)
        return growth.started(replace(self.editor.reading.growth, unit=self.unit.value), reference)

    def _scale(self, name: str) -> float:
        return self.unit.value.kilograms if name == "weight_kg" else self.unit.value.centimetres

    def _typed(self, name: str) -> float | None:
        value = self.heights[name].value
        return None if value is None else value * self._scale(name)

    def _size_typed(self, name: str, text: str) -> None:
        """Takes a size as it is typed. Its first digits are no size yet, and nothing to warn of."""
        value = self._typed(name) or 0
        is_whole = value > 0 and len(text) > 1 if name == "weight_kg" else value >= POSSIBLE_CM[0]
        self._type(name, value if is_whole else None)

    def _size_finished(self, name: str) -> None:
        if self.heights[name].isModified():
            self._type(name, self._typed(name))

    def _detail_changed(self, name: str, value: Any) -> None:
        if name in self.details.dates:
            self._type(name, value)
            return
        if name == "reference":
            self._last_chosen = value
        self._change("", **{name: value})

    def _type(self, name: str, value: float | date | None) -> None:
        self._is_typing = True
        try:
            self._change(name, **{name: value})
        finally:
            self._is_typing = False

    def _change(self, step: str, /, **values: Any) -> None:
        if case := self.editor.case:
            self.editor.edit(step, growth=growth.with_values(case, self._own(), **values))

    def _change_unit(self) -> None:
        self._change("")
        self.refresh()

    def _use_exposure_date(self) -> None:
        if reading := self.editor.reading:
            self._change("", height_date=reading.study.exposure_date)
            self.date.put(reading.study.exposure_date)
            self.heights["height_cm"].setFocus()

    def _take_offer(self) -> None:
        if (case := self.editor.case) and (offer := growth.header_offer(case)):
            self.heights["mother_cm"].setFocus()
            self.editor.edit(growth=growth.with_offer(self._own(), offer, case.record.reading.study.exposure_date))

    def _confirm(self) -> None:
        if (report := self.editor.report) and report.growth:
            own, figures = self._own(), report.growth.figures
            cms, kgs = own.confirmed_cm + figures.questioned_cm, own.confirmed_kg + figures.questioned_kg
            self._change("", confirmed_cm=cms, confirmed_kg=kgs)

    def _fold(self) -> None:
        self.details.setVisible(self.more.isChecked())

    def _add_size(self) -> None:
        present(MeasurementDialog(self.editor, self._own(), self.window()))

    def _remove_size(self, day: date) -> None:
        self.editor.edit(growth=growth.without_size(self._own(), day))

    def _forget(self) -> None:
        self._shown = None
        for field in self.heights.values():
            field.setModified(False)


def _visits(table: Table) -> Iterator[Field]:
    """Yields the table's rows, the latest first, in the panel's narrower shape."""
    for name, age, size, *cells in reversed(table.rows):
        named = zip(table.headings[3:], cells, strict=True)
        lines = [tr("{label}: {value}", label=say(label), value=say(cell)) for label, cell in named if cell != NO_VALUE]
        yield Field(name, verbatim("\n".join([dotted(say(age), say(size)), *lines])))


def _hint(figures: Growth) -> str:
    if figures.height_cm and figures.adult_basis and not (figures.weight_kg and figures.target):
        return tr("A prediction by Roche-Wainer-Thissen needs the weight and both parents’ heights.")
    return ""
