"""The commands that open a dialog."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

from di_desktop.domain.identity import PRODUCT_NAME, product_version
from di_desktop.reports.remarks import NOT_A_DEVICE
from di_desktop.settings.folders import SAMPLE
from di_desktop.ui.actions import Actions
from di_desktop.ui.desk import Desk
from di_desktop.ui.language import say, tr
from di_desktop.ui.widgets import present, tell

if TYPE_CHECKING:
    from di_desktop.imaging.errors import SeveralFramesError
    from di_desktop.imaging.source import Source


class Launcher(QObject):
    def __init__(self, desk: Desk, actions: Actions, window: QWidget) -> None:
        super().__init__(window)
        self._desk, self._window, editor = desk, window, desk.editor
        actions.bind("open", lambda: self._choose(QFileDialog.FileMode.ExistingFiles))
        actions.bind("open_folder", lambda: self._choose(QFileDialog.FileMode.Directory))
        actions.bind("open_sample", lambda: desk.opening.open_paths([SAMPLE]))
        actions.bind("patient", self._patient, lambda: editor.is_editable)
        actions.bind("fit_plots", self._fit_plots, lambda: editor.report and editor.report.fit_plots)
        actions.bind("site_fits", self._site_fits)
        actions.bind("settings", self._settings)
        actions.bind("shortcuts", self._shortcuts)
        actions.bind("about", self._about)
        desk.opening.frame_needed.connect(self._ask_for_frame)

    def _choose(self, mode: QFileDialog.FileMode) -> None:
        # No filter: the files on a disc have no extension.
        dialog = QFileDialog(self._window, tr("Open a radiograph"), fileMode=mode)
        dialog.filesSelected.connect(lambda names: self._desk.opening.open_paths([Path(name) for name in names]))
        present(dialog)

    def _ask_for_frame(self, source: "Source", question: "SeveralFramesError") -> None:
        dialog = QInputDialog(self._window)
        dialog.setWindowTitle(PRODUCT_NAME)
        dialog.setLabelText(say(question.message))
        dialog.setIntRange(1, question.count)
        dialog.setIntValue(1)
        dialog.intValueSelected.connect(lambda number: self._desk.opening.open_source(source.with_frame(number - 1)))
        present(dialog)

    def _patient(self) -> None:
        from di_desktop.ui.dialogs.patient import PatientDialog

        present(PatientDialog(self._desk.editor, self._window))

    def _fit_plots(self) -> None:
        from di_desktop.ui.dialogs.fit_plots import FitPlotsDialog

        present(FitPlotsDialog(self._desk.editor, self._window))

    def _site_fits(self) -> None:
        from di_desktop.ui.dialogs.site_fits import SiteFitsDialog

        present(SiteFitsDialog(self._desk, self._window))

    def _settings(self) -> None:
        from di_desktop.ui.settings.dialog import SettingsDialog

        present(SettingsDialog(self._desk, self._window))

    def _shortcuts(self) -> None:
        from di_desktop.ui.dialogs.shortcuts import ShortcutsDialog

        present(ShortcutsDialog(self._window))

    def _about(self) -> None:
        method = tr("Bone age from hand radiographs, joint by joint, after Chen et al., MICCAI 2020.")
        tell(self._window, f"{PRODUCT_NAME} {product_version()}\n\n{method}\n\n{say(NOT_A_DEVICE)}")
