"""These commands take a study over, and show the audit trail and a shared archive's rules."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from di_desktop.records.archive import Archive
from di_desktop.records.department import Role
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import tr
from di_desktop.ui.common.widgets import confirm, present
from di_desktop.ui.state.department import Department
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.preferences import Preferences
from di_desktop.ui.state.saving import Saving


class DepartmentCommands(QObject):
    def __init__(
        self,
        department: Department,
        editor: Editor,
        saving: Saving,
        archive: Archive,
        preferences: Preferences,
        actions: Actions,
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._department, self._editor, self._saving, self._archive = department, editor, saving, archive
        self._preferences, self._window = preferences, window
        is_reader = department.has_role(Role.READER)
        actions.bind("take_over", self._confirm_taking_over, lambda: is_reader and editor.case and editor.case.claim)
        actions.bind("department", self._show_rules)
        actions.bind("trail", lambda: self._show_trail(editor.record_id), lambda: editor.case)
        actions.bind("whole_trail", partial(self._show_trail, None), lambda: department.has_role(Role.ADMINISTRATOR))
        for name in ("take_over", "department"):
            actions[name].setVisible(department.user is not None)

    def _confirm_taking_over(self) -> None:
        case = self._editor.case
        if case and case.claim:
            text = tr("Take this study over? It becomes read-only for {name}, who is told.", name=case.claim.name)
            question = confirm(self._window, text, tr("Take over"), partial(self._saving.take_over, case.record.id))
            self._editor.opened.connect(question.close)

    def _show_rules(self) -> None:
        from di_desktop.ui.dialogs.rules import RulesDialog

        if rules := self._preferences.rules:
            present(RulesDialog(self._department, rules, self._window))

    def _show_trail(self, record_id: int | None) -> None:
        from di_desktop.ui.dialogs.trail import TrailDialog

        # On the thread that saves, so that the trail holds the latest edit.
        worker, is_hidden = self._saving.worker, self._editor.is_identity_hidden
        present(TrailDialog(self._archive, worker, record_id, is_hidden, self._window))
