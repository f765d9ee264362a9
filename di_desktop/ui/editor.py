"""The state of the study on screen. Every part of the window shows this, and changes nothing else."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.reports.build import build_report
from di_desktop.reports.report import Report

Change = Callable[[Reading], Reading]


class Editor(QObject):
    opened = Signal()
    """Another image is on screen, or none. `changed` follows."""
    changed = Signal()
    """The reading, the read-only switch or the identity switch."""
    selected = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.is_identity_hidden = False
        self.open(None, None)

    def open(self, radiograph: Radiograph | None, reading: Reading | None, is_read_only: bool = False) -> None:
        self.radiograph, self.reading, self.is_read_only = radiograph, reading, is_read_only
        self.selection: str | None = None
        """An ROI's name."""
        self._past: list[Reading] = []
        self._future: list[Reading] = []
        self._step = ""
        self._report: Report | None = None
        self.opened.emit()
        self.changed.emit()

    @property
    def report(self) -> Report | None:
        if self._report is None and self.reading is not None:
            self._report = self.build_report()
        return self._report

    def build_report(self, is_anonymous: bool = False) -> Report:
        assert self.reading is not None
        return build_report(self.reading, anonymous=is_anonymous)

    @property
    def is_editable(self) -> bool:
        return self.reading is not None and not self.is_read_only

    @property
    def can_undo(self) -> bool:
        return self.is_editable and bool(self._past)

    @property
    def can_redo(self) -> bool:
        return self.is_editable and bool(self._future)

    def apply(self, change: Change, step: str = "") -> None:
        """An edit by the reader. Edits in a row that name the same `step` are undone together."""
        if self.reading is None or self.is_read_only or (edited := change(self.reading)) == self.reading:
            return
        if not step or step != self._step:
            self._past.append(self.reading)
        self._future, self._step = [], step
        self._show(edited)

    def edit(self, step: str = "", /, **fields: Any) -> None:
        self.apply(lambda reading: replace(reading, **fields), step)

    def absorb(self, change: Change) -> None:
        """What is no edit, such as the networks' result: it cannot be undone, and holds for the undone states too."""
        if self.reading is not None and not self.is_read_only:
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

    def set_read_only(self, is_read_only: bool) -> None:
        self.is_read_only = is_read_only
        self.changed.emit()

    def hide_identity(self, is_hidden: bool) -> None:
        """On screen only."""
        self.is_identity_hidden = is_hidden
        self.changed.emit()

    def _travel(self, source: list[Reading], target: list[Reading]) -> None:
        if source and self.reading is not None and not self.is_read_only:
            target.append(self.reading)
            self._step = ""
            self._show(source.pop())

    def _show(self, reading: Reading) -> None:
        self.reading, self._report = reading, None
        self.changed.emit()
