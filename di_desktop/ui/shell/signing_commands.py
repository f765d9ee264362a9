"""These commands sign, review, amend, withdraw and send the open record."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QSettings
from PySide6.QtWidgets import QWidget

from di_desktop.domain.messages import Message, msg
from di_desktop.domain.signature import Signature
from di_desktop.records.department import Role
from di_desktop.records.outbox import OutboxItem
from di_desktop.records.record import Record, SignedVersion, WorklistRow
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import confirm, present, show_text
from di_desktop.ui.common.wording import STEP_NAMES, result_title, title_of
from di_desktop.ui.dialogs.signing import AmendDialog, ReturnDialog, SignDialog, WithdrawDialog, identity_warning
from di_desktop.ui.dialogs.versions import VersionsDialog
from di_desktop.ui.pacs.delivery import due_for_removal, filed_under, removal_list
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.notifications import Notifications
from di_desktop.ui.state.outbox import Outbox
from di_desktop.ui.state.preferences import Preferences
from di_desktop.ui.state.queries import Queries
from di_desktop.ui.state.saving import Saving
from di_desktop.workflow.studies.case import citing_lapsed
from di_desktop.workflow.studies.review import Step, next_step, take_back
from di_desktop.workflow.studies.roles import has_role, may_reopen
from di_desktop.workflow.studies.sending import send
from di_desktop.workflow.studies.signing import discard_amendment, history

_RETURNING: dict[Step | None, Message] = {
    Step.APPROVE: msg("Return to the writer…"),
    Step.TAKE_BACK: msg("Take back from review"),
}


class SigningCommands(QObject):
    def __init__(
        self,
        editor: Editor,
        saving: Saving,
        queries: Queries,
        outbox: Outbox,
        preferences: Preferences,
        notifications: Notifications,
        window_state: QSettings,
        export_version: Callable[[int, QWidget], None],
        actions: Actions,
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._editor, self._saving, self._queries, self._outbox = editor, saving, queries, outbox
        self._preferences, self._notifications, self._window_state = preferences, notifications, window_state
        self._export_version, self._window = export_version, window
        self._actions, is_reader = actions, has_role(editor.user, Role.READER)
        actions.bind("sign", self._sign, lambda: editor.is_editable and self._step in STEP_NAMES)
        actions.bind("return_report", self._return, lambda: editor.may_change and self._step in _RETURNING)
        actions["return_report"].setVisible(editor.user is not None)
        actions.bind(
            "amend", self._amend, lambda: self._signed and self._signed.standing_signature and self._may_reopen
        )
        actions.bind(
            "discard_amendment",
            self._discard,
            lambda: editor.may_change and self._signed and self._signed.amendment_reason,
        )
        actions.bind("withdraw", self._withdraw, lambda: self._in_force and self._may_reopen)
        actions.bind("versions", partial(self._with_history, self._show_versions), lambda: self._signed)
        actions.bind(
            "send",
            partial(self._with_history, self._send),
            lambda: is_reader and self._in_force and preferences.has_pacs,
        )
        editor.changed.connect(self._rename)
        preferences.changed.connect(self._rename)
        self._rename()

    @property
    def _step(self) -> Step | None:
        record = self._editor.record
        return next_step(record, self._editor.user, self._preferences.requires_review) if record else None

    @property
    def _may_reopen(self) -> bool:
        record, user = self._editor.record, self._editor.user
        return bool(record and self._editor.may_change and may_reopen(record, user, self._preferences.requires_review))

    @property
    def _in_force(self) -> Signature | None:
        signature = self._signed.signature if self._signed else None
        return None if signature is None or signature.withdrawal else signature

    @property
    def _signed(self) -> Record | None:
        """Returns the open record if any version of it is signed."""
        record = self._editor.record
        return record if record and record.signature else None

    def _rename(self) -> None:
        """Names the two commands after what they do to the open record."""
        usual = Step.SUBMIT if self._preferences.requires_review else Step.SIGN
        self._actions["sign"].setText(say(STEP_NAMES.get(self._step) or STEP_NAMES[usual]))
        self._actions["return_report"].setText(say(_RETURNING.get(self._step) or _RETURNING[Step.APPROVE]))

    def _sign(self) -> None:
        if step := self._step:
            done = (lambda: None) if step is Step.SUBMIT else partial(self._after_signing, self._editor.record)
            state = self._window_state
            present(SignDialog(self._editor, self._saving, self._preferences, state, done, self._window, step))

    def _return(self) -> None:
        if self._step is Step.APPROVE:
            present(ReturnDialog(self._editor, self._saving, self._window))
        elif shown := self._editor.record:
            self._saving.perform(partial(take_back, shown=shown))

    def _amend(self) -> None:
        present(AmendDialog(self._editor, self._saving, self._window))

    def _withdraw(self) -> None:
        done = partial(self._tell_consequences, self._editor.record)
        present(WithdrawDialog(self._editor, self._saving, self._window_state, done, self._window))

    def _after_signing(self, before: Record | None) -> None:
        case = self._editor.case
        is_open = case and before and case.record.id == before.id
        self._tell_consequences(before, due_for_removal(case.outbox_items) if case and is_open else [])

    def _tell_consequences(self, before: Record | None, to_remove: list[OutboxItem]) -> None:
        """Sends what is due, and tells what is now wrong: objects in the PACS, and reports that cite the old result."""
        assert before is not None
        self._outbox.send()
        if to_remove:
            heading = tr("Ask the PACS’s administrator to remove these objects, which were or may have been sent.")
            filed = "" if self._editor.is_identity_hidden else f"{filed_under(before.reading)}\n\n"
            show_text(self._window, heading, filed + removal_list(to_remove))
        if before.signature:
            self._queries.ask(lambda archive: citing_lapsed(archive, before.id), self._tell_of_citations)

    def _tell_of_citations(self, later: list[WorklistRow]) -> None:
        if later:
            text = msg("Signed reports that cite the old result: {count}. The worklist marks them.", count=len(later))
            self._notifications.alert(text, [(title_of(entry, False), msg("Amend it.")) for entry in later])

    def _confirm(self, text: str, verb: str, go_on: Callable[[], None]) -> None:
        """Asks about the open record. The question closes if another record opens."""
        self._editor.opened.connect(confirm(self._window, text, verb, go_on).close)

    def _discard(self) -> None:
        text = tr("Discard this amendment and its edits? The signed version stands.")
        operation = partial(discard_amendment, shown=self._editor.record)
        self._confirm(text, tr("Discard"), partial(self._saving.perform, operation))

    def _with_history(self, go_on: Callable[[Record, list[SignedVersion]], None]) -> None:
        """Reads the open record's signed versions, and goes on if that record is still the open one."""
        shown = self._editor.record
        assert shown is not None

        def done(versions: list[SignedVersion]) -> None:
            if versions and self._editor.record_id == shown.id:
                go_on(shown, versions)

        self._queries.ask(lambda archive: history(archive, shown.id), done)

    def _show_versions(self, shown: Record, versions: list[SignedVersion]) -> None:
        settings = self._preferences.settings
        present(VersionsDialog(self._editor, versions, settings, self._export_version, self._window))

    def _send(self, shown: Record, versions: list[SignedVersion]) -> None:
        signed = versions[-1].reading
        warning = identity_warning(signed, self._editor.is_identity_hidden)
        lapsed = self._editor.case.lapsed if self._editor.case else ()
        settings = self._preferences.settings
        operation = partial(
            send, settings=settings, despite_correction=bool(warning), despite_lapsed=lapsed, shown=shown
        )
        if lapsed:
            text = tr("This report cites an earlier result that no longer stands. Send it all the same?")
            results = (result_title(each, self._editor.is_identity_hidden) for each in lapsed)
            warning = "\n".join([warning, "", text, *results]).strip()
        go_on = partial(self._saving.perform, operation, lambda _: self._outbox.send())
        if warning:
            self._confirm(warning, tr("Send"), go_on)
        elif not signed.header_study.study_uid:
            text = tr("This image has no study in the PACS. Sending its report makes a new one there.")
            self._confirm(text, tr("Send"), go_on)
        else:
            go_on()
