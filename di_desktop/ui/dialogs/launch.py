"""The commands that open a dialog."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog, QWidget

from di_desktop.domain.identity import PRODUCT_NAME, product_version
from di_desktop.reports.remarks import NOT_A_DEVICE
from di_desktop.settings.folders import SAMPLE
from di_desktop.ui.actions import Actions
from di_desktop.ui.desk import Desk
from di_desktop.ui.dialogs.files import ask_for_files, ask_for_folder
from di_desktop.ui.language import say, tr
from di_desktop.ui.widgets import present, tell
from di_desktop.workflow.studies.editing import choose_frame


class Launcher(QObject):
    def __init__(self, desk: Desk, actions: Actions, window: QWidget) -> None:
        super().__init__(window)
        self._desk, self._window, editor = desk, window, desk.editor
        actions.bind("open", self._open_files)
        actions.bind("open_folder", self._open_folder)
        actions.bind("open_sample", lambda: desk.open_paths([SAMPLE]))
        actions.bind("patient", self._patient, lambda: editor.is_editable)
        actions.bind("fit_plots", self._fit_plots, lambda: editor.report and editor.report.fit_plots)
        actions.bind("site_fits", self._site_fits)
        actions.bind("settings", self._settings)
        actions.bind("shortcuts", self._shortcuts)
        actions.bind("about", self._about)
        actions.bind("frame", self._ask_for_frame, self._has_frames)
        actions.bind("search_pacs", self._search_pacs)
        actions.bind("earlier_hands", partial(self._search_pacs, for_earlier_hands=True), lambda: editor.reading)
        actions.bind("outbox", self._outbox)

    def _open_files(self) -> None:
        ask_for_files(self._window, tr("Open a radiograph"), self._open)

    def _open_folder(self) -> None:
        ask_for_folder(self._window, tr("Open a radiograph"), lambda name: self._open([name]))

    def _open(self, names: list[str]) -> None:
        self._desk.open_paths([Path(name) for name in names])

    def _has_frames(self) -> bool:
        record = self._desk.editor.record
        return bool(record and record.frame_count > 1 and not record.standing_signature)

    def _ask_for_frame(self) -> None:
        record, saving = self._desk.editor.record, self._desk.saving
        assert record is not None
        dialog = QInputDialog(self._window)
        dialog.setWindowTitle(PRODUCT_NAME)
        dialog.setLabelText(tr("Which frame is to be read? ROIs and stages do not carry over from another."))
        dialog.setIntRange(1, record.frame_count)
        dialog.setIntValue((record.frame or 0) + 1)
        dialog.intValueSelected.connect(lambda number: saving.act(partial(choose_frame, frame=number - 1)))
        self._desk.editor.opened.connect(dialog.reject)
        present(dialog)

    def _search_pacs(self, for_earlier_hands: bool = False) -> None:
        from di_desktop.ui.pacs.search import SearchDialog
        from di_desktop.ui.settings.dialog import SettingsDialog
        from di_desktop.ui.settings.pacs import PacsPage

        if self._desk.settings.pacs.server is None:
            present(settings := SettingsDialog(self._desk, self._window))
            settings.turn_to(PacsPage)
            settings.problem.put(tr("No PACS is set up. Enter its address in the settings."))
            return
        present(dialog := SearchDialog(self._desk, self._window))
        if for_earlier_hands:
            dialog.look_for_earlier_hands()

    def _outbox(self) -> None:
        from di_desktop.ui.pacs.outbox import OutboxDialog

        present(OutboxDialog(self._desk, self._window))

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
