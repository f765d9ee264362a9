"""Holds what the open hand is being compared with."""

from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, Signal

from di_desktop.clinical.final_age import atlas_choice
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import GREULICH_PYLE
from di_desktop.imaging.atlas import Plate, shipped_atlas
from di_desktop.records.archive import Archive
from di_desktop.reports.report import Report
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.worker import Task, Worker
from di_desktop.workflow.studies.earlier_hand import EarlierHand, comparable, earlier_hand
from di_desktop.workflow.studies.follow_up import EarlierRecord

Source = Literal["atlas", "earlier"]

_MID_CHILDHOOD_MONTHS = 120


class Comparison(QObject):
    """Ends whenever a study opens, so that nothing chosen for one child is shown or taken for the next."""

    changed = Signal()

    def __init__(self, editor: Editor, archive: Archive, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self.editor, self._archive, self._worker = editor, archive, worker
        self.source: Source | None = None
        self.shows_all_joints = False
        self.plate: Plate | None = None
        self.earlier: EarlierRecord | None = None
        self.hand: EarlierHand | None = None
        """It is the image of `earlier`, once that is decoded."""
        self.notice: Message | None = None
        """It says why there is nothing to show."""
        self._chosen: Plate | None = None
        self._loading: list[Task] = []
        self.destroyed.connect(partial(_cancel, self._loading))  # A change of language builds the window anew.
        editor.opened.connect(self.close)
        editor.changed.connect(self._follow)

    @property
    def plates(self) -> tuple[Plate, ...]:
        return shipped_atlas().plates(self.plate.sex) if self.plate else ()

    @property
    def records(self) -> tuple[EarlierRecord, ...]:
        return comparable(self.editor.case.follow_up) if self.editor.case else ()

    @property
    def is_age_taken(self) -> bool:
        plate, reading = self.plate, self.editor.reading
        return bool(plate and reading and reading.final == atlas_choice(plate.sex, plate.months))

    def toggle(self, source: Source) -> None:
        self._start(None if source == self.source else source)

    def close(self) -> None:
        self._start(None)

    def toggle_all_joints(self) -> None:
        self.shows_all_joints = not self.shows_all_joints
        if self.source:
            self.changed.emit()
        else:
            self._start("atlas")

    def can_step(self, step: int) -> bool:
        return self._neighbour(step) is not None

    def step(self, step: int) -> None:
        if isinstance(neighbour := self._neighbour(step), Plate):
            self.plate = self._chosen = neighbour
        elif neighbour:
            self._load(neighbour)
        self.changed.emit()

    def take_age(self) -> None:
        if plate := self.plate:
            self._chosen = plate
            self.editor.edit(final=atlas_choice(plate.sex, plate.months))

    def _neighbour(self, step: int) -> Plate | EarlierRecord | None:
        series: tuple[Plate | EarlierRecord, ...] = self.plates or self.records
        if (shown := self.plate or self.earlier) is None or shown not in series:
            return None
        index = series.index(shown) + step
        return series[index] if 0 <= index < len(series) else None

    def _start(self, source: Source | None) -> None:
        self.source, self.plate, self._chosen = source, None, None
        self.shows_all_joints = self.shows_all_joints and source is not None
        self._load(None)
        self._look_up()
        self.changed.emit()

    def _follow(self) -> None:
        if self.source:
            self._look_up()
            self.changed.emit()

    def _look_up(self) -> None:
        if self.source == "atlas" and (report := self.editor.report):
            self._find_plate(report.sex, report)
        elif self.source == "earlier" and self.earlier not in (records := self.records):
            same = [each for each in records if self.earlier and each.row.id == self.earlier.row.id]
            self._load(next(reversed(same or records), None))
            if not records:
                self.notice = msg("No earlier image is linked to this child. See the Follow-up page.")

    def _find_plate(self, sex: Sex | None, report: Report) -> None:
        self.plate = self.notice = None
        if sex is None:
            self.notice = msg("Give the sex first: boys and girls have different pictures.")
        elif self._chosen and self._chosen.sex is sex:
            self.plate = self._chosen
        else:
            try:
                self.plate = shipped_atlas().nearest(sex, likeliest_months(report))
            except ProductError as error:
                self.notice = error.message

    def _load(self, earlier: EarlierRecord | None) -> None:
        _cancel(self._loading)
        self.earlier, self.hand, self.notice = earlier, None, None
        if earlier and (record_id := self.editor.record_id):
            self.notice = msg("Opening the earlier hand…")
            decode = partial(earlier_hand, self._archive, record_id, earlier.row.id)
            self._loading.append(self._worker.run(decode, self._show, self._fail))

    def _show(self, hand: EarlierHand) -> None:
        self.hand, self.notice = hand, None
        self.changed.emit()

    def _fail(self, error: ProductError) -> None:
        self.notice = error.message
        self.changed.emit()


def _cancel(tasks: list[Task], *_: object) -> None:
    while tasks:
        tasks.pop().cancel()


def likeliest_months(report: Report) -> float:
    """Returns where to open the atlas: at the Greulich-Pyle age, or else at any other age that is known."""
    final, calendar = report.final, report.calendar_age
    ages = (
        final.months if final and final.standard == GREULICH_PYLE else None,
        report.bone_age_months,
        final.months if final else None,
        calendar.months if calendar else None,
    )
    return next((months for months in ages if months is not None), _MID_CHILDHOOD_MONTHS)
