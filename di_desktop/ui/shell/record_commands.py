"""These commands change the open record through a dialog, or show it in one."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog, QWidget

from di_desktop.domain.identity import PRODUCT_NAME
from di_desktop.records.archive import Archive
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.widgets import confirm, present
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.saving import Saving
from di_desktop.ui.state.scoring import Scoring
from di_desktop.workflow.studies.editing import choose_frame
from di_desktop.workflow.studies.scoring import rescore


class RecordCommands(QObject):
    def __init__(self, editor: Editor, saving: Saving, scoring: Scoring, actions: Actions, window: QWidget) -> None:
        super().__init__(window)
        self._editor, self._saving, self._scoring, self._window = editor, saving, scoring, window
        actions.bind("patient", self._correct_patient, lambda: editor.is_editable)
        actions.bind("fit_plots", self._show_fit_plots, lambda: editor.report and editor.report.fit_plots)
        actions.bind("frame", self._ask_for_frame, self._has_frames)
        actions.bind("rescore", self._confirm_rescoring, lambda: editor.is_editable and not scoring.is_pending)

    def _correct_patient(self) -> None:
        from di_desktop.ui.dialogs.patient import PatientDialog

        present(PatientDialog(self._editor, self._window))

    def _show_fit_plots(self) -> None:
        from di_desktop.ui.dialogs.fit_plots import FitPlotsDialog

        present(FitPlotsDialog(self._editor, self._window))

    def _has_frames(self) -> bool:
        record = self._editor.record
        return bool(record and record.frame_count > 1 and not record.standing_signature and self._editor.may_change)

    def _ask_for_frame(self) -> None:
        record, saving = self._editor.record, self._saving
        assert record is not None
        dialog = QInputDialog(self._window)
        dialog.setWindowTitle(PRODUCT_NAME)
        dialog.setLabelText(tr("Which frame is to be read? ROIs and stages do not carry over from another."))
        dialog.setIntRange(1, record.frame_count)
        dialog.setIntValue((record.frame or 0) + 1)
        dialog.intValueSelected.connect(lambda number: saving.perform(partial(choose_frame, frame=number - 1)))
        self._editor.opened.connect(dialog.reject)
        present(dialog)

    def _confirm_rescoring(self) -> None:
        def operation(archive: Archive, record_id: int) -> None:
            rescore(archive, record_id, self._scoring.analyser())

        text = tr("Score this study again with today’s model and fits? Its figures may change. Your own edits stay.")
        go_on = partial(self._saving.perform, operation, worker=self._scoring.worker)
        self._editor.opened.connect(confirm(self._window, text, tr("Score again"), go_on).close)
