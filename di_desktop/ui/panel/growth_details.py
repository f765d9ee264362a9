"""The growth page's optional part, which stays folded away until it is wanted."""

from collections.abc import Sequence
from datetime import date
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from di_desktop.clinical.growth.checks import height_text, weight_text
from di_desktop.clinical.growth.figures import TANNER_STAGES
from di_desktop.domain.growth import BodySize, GrowthInputs, HeightUnit, Treatment
from di_desktop.reports.growth import TREATMENT_NAMES
from di_desktop.reports.wording import REFERENCE_NAMES
from di_desktop.ui.common.fields import Choice, date_field
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, button, column, form, mask, row
from di_desktop.ui.common.wording import dotted


class GrowthDetails(QWidget):
    changed = Signal(str, object)
    """It carries the name of a field of `GrowthInputs`, and its new value."""
    adding = Signal()
    removing = Signal(object)
    """It carries the day of a measurement."""

    def __init__(self) -> None:
        super().__init__()
        references = {each: say(name) for each, name in REFERENCE_NAMES.items()}
        self.reference = Choice(references, GrowthInputs.default_reference)
        self.tanner: Choice[int | None] = Choice({None: "–"} | {stage: str(stage) for stage in TANNER_STAGES}, None)
        treatments = {None: tr("None recorded")} | {each: say(name) for each, name in TREATMENT_NAMES.items()}
        self.treatment: Choice[Treatment | None] = Choice(treatments, None)
        self.dates = {name: date_field() for name in ("menarche", "treatment_start", "treatment_end")}
        self.add = button(tr("Add a visit without a radiograph…"), self.adding.emit)
        self.dates["treatment_start"].setAccessibleName(tr("Start of treatment"))
        self.dates["treatment_end"].setAccessibleName(tr("End of treatment"))
        self._form = form(
            (tr("Reference"), self.reference),
            (tr("Tanner stage"), self.tanner),
            (tr("Menarche"), self.dates["menarche"]),
            (tr("Treatment"), self.treatment),
            (
                tr("Started"),
                row(self.dates["treatment_start"], Text(tr("Ended"), wrap=False), self.dates["treatment_end"]),
            ),
        )
        self._sizes = column(spacing=2)
        self._rows: list[QWidget] = []
        self._listed: object = None
        self.setLayout(column(self._form, row(self.add, None), self._sizes))
        for name, choice in (
            ("reference", self.reference),
            ("tanner_stage", self.tanner),
            ("treatment", self.treatment),
        ):
            choice.activated.connect(lambda _, name=name, choice=choice: self.changed.emit(name, choice.value))
        for name, field in self.dates.items():
            field.textEdited.connect(lambda _, name=name, field=field: self.changed.emit(name, field.value))

    def put(self, inputs: GrowthInputs) -> None:
        self.reference.put(inputs.used_reference)
        self.tanner.put(inputs.tanner_stage)
        self.treatment.put(inputs.treatment)
        for name, field in self.dates.items():
            field.put(getattr(inputs, name))

    def show_child(self, has_menarche: bool, sizes: Sequence[BodySize], unit: HeightUnit, is_hidden: bool) -> None:
        self._form.setRowVisible(self.dates["menarche"], has_menarche)
        mask(self.dates.values(), is_hidden)
        if (sizes, unit, is_hidden) == self._listed:
            return
        self._listed = sizes, unit, is_hidden
        for old in self._rows:
            old.hide()
            old.deleteLater()
        self._rows = [self._row(size, unit, is_hidden) for size in reversed(sizes)]
        for new in self._rows:
            self._sizes.addWidget(new)

    def _row(self, size: BodySize, unit: HeightUnit, is_hidden: bool) -> QWidget:
        text = dotted(
            "" if is_hidden else size.day.isoformat(),
            say(height_text(size.height_cm, unit)) if size.height_cm else "",
            say(weight_text(size.weight_kg, unit)) if size.weight_kg else "",
        )
        made, remove = QWidget(self), button(tr("Remove"), partial(self._remove, size.day))
        made.setLayout(row(Text(text, wrap=False), None, remove))
        QWidget.setTabOrder(self.add, remove)
        return made

    def _remove(self, day: date) -> None:
        self.add.setFocus()
        self.removing.emit(day)
