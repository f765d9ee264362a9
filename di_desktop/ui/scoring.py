"""Keeps the open reading scored: one run at a time, always of the newest state."""

import gc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.ui.editor import Editor
from di_desktop.ui.worker import Worker
from di_desktop.workflow.assess import Status, analyse, standing

if TYPE_CHECKING:
    from di_desktop.analysis.analyser import Analyser

AnalyserMaker = Callable[[str], "Analyser"]


def load_analyser(device: str) -> "Analyser":
    from di_desktop.analysis.analyser import Analyser

    analyser = Analyser(device)
    gc.freeze()  # or each full collection would hold the window while it walks torch's objects
    return analyser


def with_result(reading: Reading, result: Reading) -> Reading:
    """Takes from `result` only what the networks found, and only what still applies to `reading`."""
    if reading.location is None and reading.refusal is None:
        placement = reading.placement or (result.placement if result.location else None)
        reading = replace(reading, location=result.location, refusal=result.refusal, placement=placement)
    scored = result.assessment
    if scored and reading.needs_scoring and (scored.placement, scored.sex) == (reading.placement, reading.sex):
        fits = reading.fits if reading.fits and reading.fits.model_version == scored.model_version else result.fits
        reading = replace(reading, assessment=scored, found=result.found, fits=fits)
    return reading


class Scoring(QObject):
    changed = Signal()
    """`is_busy`, `error`, `device_name` or `notice`."""

    def __init__(self, editor: Editor, device: str, make_analyser: AnalyserMaker, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        """The networks' thread."""
        self.is_busy = False
        self.error: ProductError | None = None
        """Why the open reading could not be scored."""
        self._editor, self._device, self._make_analyser = editor, device, make_analyser
        self._loaded: tuple[str, Analyser] | None = None
        editor.changed.connect(self.catch_up)

    @property
    def device_name(self) -> str:
        """Empty until the networks are loaded."""
        return self._loaded[1].device_name if self._loaded else ""

    @property
    def notice(self) -> Message | None:
        return self._loaded[1].notice if self._loaded else None

    @property
    def is_pending(self) -> bool:
        return self._editor.reading is not None and standing(self._editor.reading).status is Status.WAITING

    def analyser(self) -> "Analyser":
        """Only for jobs on `worker`."""
        device = self._device
        if self._loaded is None or self._loaded[0] != device:
            self._loaded = device, self._make_analyser(device)
        return self._loaded[1]

    def load(self, device: str) -> None:
        """Ahead of the first image."""
        self._device = device
        self.worker.run(self.analyser, lambda _: self.changed.emit(), self._failed_to_load)

    def retry(self) -> None:
        self.load(self._device)
        self.catch_up()

    def catch_up(self) -> None:
        radiograph, reading = self._editor.radiograph, self._editor.reading
        self.error = None
        if radiograph and reading and self.is_pending and self._editor.is_editable and not self.is_busy:
            self.is_busy = True
            self.worker.run(
                lambda: analyse(reading, radiograph, self.analyser()),
                partial(self._done, radiograph),
                partial(self._failed, reading),
            )
        self.changed.emit()

    def _done(self, radiograph: Radiograph, result: Reading) -> None:
        if radiograph is self._editor.radiograph:
            self._editor.absorb(partial(with_result, result=result))
        self.is_busy = False
        self.catch_up()

    def _failed(self, reading: Reading, error: ProductError) -> None:
        self.is_busy = False
        if reading is self._editor.reading:
            self.error = error
            self.changed.emit()
        else:
            self.catch_up()

    def _failed_to_load(self, error: ProductError) -> None:
        self.error = error
        self.changed.emit()
