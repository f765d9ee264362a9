"""This bar says how a study stands in a shared archive: who has it, what its review needs, and a lost connection."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from di_desktop.records.department import Role
from di_desktop.records.record import Record
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.wording import dotted
from di_desktop.ui.shell.bars import Bar, Question
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.saving import Saving
from di_desktop.workflow.studies.review import Step, next_step
from di_desktop.workflow.studies.roles import REFUSALS, has_role


class DepartmentBar(Bar):
    def __init__(self, editor: Editor, saving: Saving, actions: Actions, parent: QWidget) -> None:
        super().__init__("prompt", parent)
        self._editor, self._saving, self._actions = editor, saving, actions
        editor.changed.connect(self.refresh)
        saving.changed.connect(self.refresh)
        self.refresh()

    def question(self) -> Question | None:
        if self._saving.is_offline:
            text = tr(
                "The department’s archive is out of reach. You can go on with this study: your edits stay in this "
                "window, and are saved when the connection returns."
            )
            return Question(text, {})
        record = self._editor.record
        if record is None or self._editor.user is None:
            return None
        return self._claim() or self._review(record)

    def _claim(self) -> Question | None:
        case, saving = self._editor.case, self._saving
        if case is None or case.record.id in saving.failures:  # The red bar says who has it then.
            return None
        if claim := case.claim:
            who = dotted(claim.name, claim.computer)
            text = tr("This study is open elsewhere ({who}), so it is read-only here.", who=who)
            if saving.lost_to == claim.name:
                text = tr(
                    "This study has been taken over ({who}), and is read-only now. Your edits are saved.", who=who
                )
            answers: dict[str, Callable[[], object]] = {tr("Take over…"): self._actions["take_over"].trigger}
            return Question(text, answers if has_role(self._editor.user, Role.READER) else {})
        if saving.lost_to:
            text = tr("{name} took this study over, and has left it again. It may have changed.", name=saving.lost_to)
            return Question(text, {tr("Dismiss"): saving.forget_loss})
        return None

    def _review(self, record: Record) -> Question | None:
        if record.standing_signature:
            return None
        if not has_role(self._editor.user, Role.READER):
            return Question(say(REFUSALS[Role.READER]), {})
        if returned := record.returned:
            return Question(tr("Returned by {name}: {reason}", name=returned.by, reason=returned.reason), {})
        if record.submission and next_step(record, self._editor.user, True) is Step.APPROVE:
            text = tr(
                "{name} has submitted this report. Approve it as it is, or return it. An edit takes it out of review.",
                name=record.submission.writer,
            )
            return Question(text, {})
        return None
