"""Holds the record on screen. Every part of the window shows this, and changes nothing else."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.records.department import Role, User
from di_desktop.records.record import Record
from di_desktop.reports.report import Report
from di_desktop.workflow.studies.case import Case
from di_desktop.workflow.studies.roles import has_role

Change = Callable[[Reading], Reading]


class Editor(QObject):
    opened = Signal()
    """Another image is on screen, or none. `changed` follows."""
    changed = Signal()
    """The case, the read-only switch or the identity switch has changed."""
    edited = Signal(int, object, object)
    """It carries the record's id, and its reading before and after a change that the archive does not have yet."""
    touched = Signal()
    """The reader made an edit."""
    voided = Signal()
    """That edit has taken a submitted report out of review."""
    selected = Signal()

    def __init__(self, parent: QObject | None = None, user: User | None = None) -> None:
        super().__init__(parent)
        self.user = user
        """This is who has logged in to a shared archive."""
        self.is_identity_hidden = False
        self.open(None, None)

    def open(self, radiograph: Radiograph | None, case: Case | None, problem: ProductError | None = None) -> None:
        self.radiograph, self.case, self._is_held = radiograph, case, False
        self.first_assessment = case.reported.current_assessment if case else None
        """The record had this assessment when it was opened."""
        self.problem = problem
        """It says why the record has no radiograph."""
        self.selection: str | None = None
        """This is the selected ROI's name."""
        self._past: list[Reading] = []
        self._future: list[Reading] = []
        self._step = ""
        self._report: Report | None = None
        self.opened.emit()
        self.changed.emit()

    def restate(self, case: Case) -> None:
        """Shows the open record as the archive now has it. Undo stops at a change that was made there."""
        if case != self.case:
            if self.record is None or _apart_from_review(case.record) != _apart_from_review(self.record):
                self._past, self._future, self._step = [], [], ""
            self.case, self._report = case, None
            self.changed.emit()

    @property
    def record(self) -> Record | None:
        return self.case.record if self.case else None

    @property
    def record_id(self) -> int | None:
        return self.case.record.id if self.case else None

    @property
    def reading(self) -> Reading | None:
        return self.case.record.reading if self.case else None

    @property
    def report(self) -> Report | None:
        if self._report is None and self.case is not None:
            self._report = self.case.report(self.is_identity_hidden)
        return self._report

    @property
    def may_change(self) -> bool:
        """Tells whether this user is a reader, and no other window has the record."""
        return self.case is not None and self.case.claim is None and has_role(self.user, Role.READER)

    @property
    def is_editable(self) -> bool:
        is_locked = self.record is None or self.record.standing_signature or self._is_held
        return bool(self.radiograph and self.may_change and not is_locked)

    @property
    def can_undo(self) -> bool:
        return self.is_editable and bool(self._past)

    @property
    def can_redo(self) -> bool:
        return self.is_editable and bool(self._future)

    def apply(self, change: Change, step: str = "") -> None:
        """Makes a reader's edit. Edits in a row that name the same `step` are undone together."""
        if self.reading is None or not self.is_editable or (edited := change(self.reading)) == self.reading:
            return
        if not step or step != self._step:
            self._past.append(self.reading)
        self._future, self._step = [], step
        self._show(edited)
        self.touched.emit()

    def edit(self, step: str = "", /, **fields: Any) -> None:
        self.apply(lambda reading: replace(reading, **fields), step)

    def absorb(self, change: Change) -> None:
        """Takes in a change that is no edit, such as the networks' result. It holds for the undone states too."""
        if self.reading is not None and self.is_editable:
            self._past, self._future = list(map(change, self._past)), list(map(change, self._future))
            self._show(change(self.reading))

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def select(self, name: str | None) -> None:
        if name != self.selection:
            self.selection = name
            self.selected.emit()

    def hold(self, is_held: bool) -> None:
        """Refuses edits while the archive signs or changes the record."""
        self._is_held = is_held
        self.changed.emit()

    def hide_identity(self, is_hidden: bool) -> None:
        """Hides the identity on screen, and by default in what is copied or exported meanwhile."""
        self.is_identity_hidden, self._report = is_hidden, None
        self.changed.emit()

    def _travel(self, source: list[Reading], target: list[Reading]) -> None:
        if source and self.reading is not None and self.is_editable:
            target.append(self.reading)
            self._step = ""
            self._show(source.pop())

    def _show(self, reading: Reading) -> None:
        assert self.case is not None
        before = self.case.record
        self.case, self._report = replace(self.case, record=replace(before, reading=reading, submission=None)), None
        self.edited.emit(before.id, before.reading, reading)
        self.changed.emit()
        if before.submission:
            self.voided.emit()


def _apart_from_review(record: Record) -> Record:
    return replace(record, submission=None, returned=None)
