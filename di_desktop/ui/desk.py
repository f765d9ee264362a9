"""What outlives a window: the settings, the open study and the threads that work on it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.reading import Reading
from di_desktop.settings.preferences import Settings, save_settings
from di_desktop.ui.editor import Editor
from di_desktop.ui.opening import Opening
from di_desktop.ui.scoring import AnalyserMaker, Scoring, load_analyser
from di_desktop.ui.worker import Worker


class Desk(QObject):
    language_changed = Signal()

    def __init__(self, settings: Settings, make_analyser: AnalyserMaker = load_analyser) -> None:
        super().__init__()
        self.settings = settings
        self.editor = Editor(self)
        self.opening = Opening(self.editor, settings.undeclared_encoding, self)
        self.scoring = Scoring(self.editor, settings.device, make_analyser, self)
        self.outputs = Worker(self)
        """The thread that writes PDFs and renders their pages."""

    def start(self, paths: Sequence[Path]) -> None:
        """Importing torch would delay the first image, so the networks wait for it."""
        if paths:
            self.opening.open_paths(paths)
        self.opening.changed.connect(self._warm_up)
        self._warm_up()

    def readings(self) -> Iterable[Reading]:
        """All that are at hand, for a site's own fits. It is called off the GUI thread."""
        return [reading] if (reading := self.editor.reading) else []

    def adopt(self, settings: Settings) -> None:
        """Raises OSError where they cannot be saved."""
        save_settings(settings)
        before, self.settings = self.settings, settings
        self.opening.encoding = settings.undeclared_encoding
        if settings.device != before.device:
            self.scoring.load(settings.device)
        if settings.window_language != before.window_language:
            self.language_changed.emit()

    def close(self) -> None:
        self.opening.cancel()
        for worker in (self.opening.worker, self.scoring.worker, self.outputs):
            worker.close()

    def _warm_up(self) -> None:
        if not self.opening.is_busy:
            self.opening.changed.disconnect(self._warm_up)
            self.scoring.load(self.settings.device)
