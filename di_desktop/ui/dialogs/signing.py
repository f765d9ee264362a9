"""These dialogs sign, review, amend and withdraw. Each stays until the archive has the change, or says why not."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSettings, QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.reading import Reading
from di_desktop.records.archive import Archive
from di_desktop.records.department import User
from di_desktop.records.outbox import OutboxItem
from di_desktop.records.record import Record
from di_desktop.reports.text import field_lines
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, Part, Text, column, form, ok_and_cancel
from di_desktop.ui.common.wording import dotted, name_and_id, result_title
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.preferences import Preferences
from di_desktop.ui.state.saving import Saving
from di_desktop.workflow.studies.case import Case
from di_desktop.workflow.studies.claims import ClaimedError
from di_desktop.workflow.studies.plausibility import doubts
from di_desktop.workflow.studies.review import Step, approval_obstacle, approve, return_to_writer, submit
from di_desktop.workflow.studies.sending import is_identity_corrected
from di_desktop.workflow.studies.signing import amend, can_be_sent, is_as_read, obstacle, reminders, sign, withdraw

_LONGEST_NAME, _LONGEST_REASON = 64, 500
_SIGNER_KEY = "signer"
_VERBS = {Step.SIGN: msg("Sign"), Step.SUBMIT: msg("Submit for review"), Step.APPROVE: msg("Approve")}
_NOTES = {
    Step.SIGN: msg("Signing locks the report."),
    Step.SUBMIT: msg("Another person approves or returns it. Until then it stays a draft, and is not sent."),
    Step.APPROVE: msg("Approving signs and locks the report, with both names."),
}


def identity_warning(reading: Reading, is_hidden: bool) -> str:
    """Returns the warning for a corrected name or ID, or an empty text if neither was corrected."""
    if not is_identity_corrected(reading):
        return ""
    return tr(
        "You corrected the name or ID. The PACS will file the results under the image’s own patient ({patient}), "
        "not under your correction. Have the image corrected in the PACS first if that is another child.",
        patient=tr("Identity hidden") if is_hidden else name_and_id(reading.header_patient) or tr("Unknown"),
    )


def _signer_field(window_state: QSettings, user: User | None) -> QLineEdit:
    if user:
        return QLineEdit(user.name, readOnly=True)
    return QLineEdit(str(window_state.value(_SIGNER_KEY, "")), maxLength=_LONGEST_NAME)


def _reason_field() -> QLineEdit:
    return QLineEdit(maxLength=_LONGEST_REASON, placeholderText=tr("It is printed on the report"))


class _SignatureDialog(Dialog):
    def __init__(self, editor: Editor, saving: Saving, parent: QWidget, verb: str) -> None:
        super().__init__(parent, verb, least_width=480)
        self._editor, self._saving = editor, saving
        self.problem, self._buttons = Text(tone="warning"), ok_and_cancel(self)
        self.ok = self._buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.ok.setText(verb)
        assert editor.record is not None
        self.shown, self.is_busy = editor.record, False
        # This must not be `reject`: PySide keeps an override connected after its dialog has gone.
        editor.opened.connect(self.close)

    def lay_out(self, *parts: Part) -> None:
        editor = self._editor
        record = editor.record
        assert record is not None
        who = dotted(name_and_id(record.reading.patient) or record.file_name, record.reading.study.exposure_date)
        heading = Text(tr("Identity hidden") if editor.is_identity_hidden else who, "heading")
        self.setLayout(column(heading, *parts, self.problem, None, self._buttons, margin=14, spacing=10))

    def carry_out(self, operation: Callable[[Archive, int], object], done: Callable[[Any], None]) -> None:
        def end(result: object) -> None:
            self.is_busy = False
            self.done(self.DialogCode.Accepted)
            done(result)

        if not self.is_busy:
            self._set_busy(True)
            self.problem.put(tr("Saving…"), "muted")
            self._saving.perform(operation, end, self._failed)

    def fit(self) -> None:
        self.resize(self.width(), self.heightForWidth(self.width()))  # Qt's guess is for narrower, so taller, texts.

    def showEvent(self, event: QShowEvent) -> None:
        self.fit()
        super().showEvent(event)

    def reject(self) -> None:
        if not self.is_busy:
            super().reject()

    def _failed(self, error: ProductError) -> None:
        self._set_busy(False)
        self.problem.put(say(error.message), "warning")
        self._saving.sync()  # The cause may be something that the window has not shown yet.

    def _set_busy(self, is_busy: bool) -> None:
        self.is_busy = is_busy
        self._buttons.setEnabled(not is_busy)


class SignDialog(_SignatureDialog):
    """Shows the result once more before it is signed, submitted or approved."""

    def __init__(
        self,
        editor: Editor,
        saving: Saving,
        preferences: Preferences,
        window_state: QSettings,
        signed: Callable[[], None],
        parent: QWidget,
        step: Step = Step.SIGN,
    ) -> None:
        super().__init__(editor, saving, parent, say(_VERBS[step]))
        self._settings, self._window_state, self._signed, self._step = preferences.settings, window_state, signed, step
        self.signer = _signer_field(window_state, editor.user)
        assert editor.case is not None
        self._read, reading = editor.case, editor.case.record.reading
        self._doubts: tuple[Message, ...] = ()
        self._drafts: tuple[EarlierResult, ...] = ()
        self.figure, self._conclusion, self.reminders = Text(tone="figure"), Text(), Text(tone="warning")
        self.free_text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.free_text.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 18)
        self.doubts, self.is_checked = Text(tone="danger"), QCheckBox(tr("I have checked this"))
        self.drafts, self.cites_drafts = Text(), QCheckBox(tr("Cite these unsigned results"))
        self.reviewer = QLineEdit(maxLength=_LONGEST_NAME, placeholderText=tr("Optional"))
        self.send, self.warning = QCheckBox(tr("Send the report to the PACS")), Text(tone="warning")
        typed = tr("Signing locks the report. The names are typed, not authenticated.")
        fields, note = self._names(), Text(say(_NOTES[step]) if editor.user else typed, "muted")
        result = self.figure, self._conclusion, self.free_text, self.reminders
        questions = self.drafts, self.cites_drafts, self.doubts, self.is_checked
        self.lay_out(*result, *questions, fields, note, self.send, self.warning)
        is_sendable = can_be_sent(reading, preferences.has_pacs)
        self.warning.put(identity_warning(reading, editor.is_identity_hidden) if is_sendable else "")
        self.send.setVisible(is_sendable)
        is_wanted = self.shown.submission is None or self.shown.submission.send
        self.send.setChecked(is_sendable and is_wanted and not self.warning.text())
        editor.changed.connect(self._refresh)
        self.is_checked.toggled.connect(self._refresh)
        self.cites_drafts.toggled.connect(self._refresh)
        self._refresh()
        (self.ok if editor.user else self.signer).setFocus()

    def accept(self) -> None:
        case = self._editor.case
        if case is None or not self.ok.isEnabled():
            return
        if self._editor.user is None:
            self._window_state.setValue(_SIGNER_KEY, self.signer.text().strip())
        self.carry_out(self._operation(case), lambda _: self._signed())

    def _operation(self, case: Case) -> Callable[[Archive, int], Record]:
        record, settings, send = case.record, self._settings, self.send.isChecked()
        confirmed = self._doubts if self.is_checked.isChecked() else ()
        despite = bool(self.warning.text())  # The box was ticked beside the warning.
        if self._step is Step.APPROVE:
            return partial(
                approve, shown=record, settings=settings, send=send, confirmed=confirmed, despite_correction=despite
            )
        accepted = self._drafts if self.cites_drafts.isChecked() else ()
        if self._step is Step.SUBMIT:
            hand_in = partial(submit, send=send or self.send.isHidden())
        else:
            signer, reviewer = self.signer.text(), self.reviewer.text()
            hand_in = partial(sign, signer=signer, reviewer=reviewer, send=send, despite_correction=despite)
        return partial(
            hand_in, shown=record.reading, settings=settings, cited=case.cited, accepted=accepted, confirmed=confirmed
        )

    def _names(self) -> QFormLayout:
        submission = self.shown.submission
        if self._editor.user is None:
            return form((tr("Signed by"), self.signer), (tr("Reviewed by"), self.reviewer))
        name = Text(self._editor.user.name)
        if submission and self._step is Step.APPROVE:
            return form((tr("Written by"), Text(submission.writer)), (tr("Reviewed by"), name))
        return form((tr("Written by") if self._step is Step.SUBMIT else tr("Signed by"), name))

    def _refresh(self) -> None:
        case, report = self._editor.case, self._editor.report
        if self.is_busy or case is None or report is None:
            return
        cause = obstacle(case.record) or case.filing.objection
        cause = cause or (approval_obstacle(case) if self._step is Step.APPROVE else None)
        if case.claim:
            cause = ClaimedError(case.claim).message
        elif not (case.record.standing_signature or is_as_read(self._read, case)):
            cause = msg("The report has changed since you pressed Sign. Cancel, read it again, and then sign.")
        elif cause is None:
            self._read = case
        is_accepted = self.cites_drafts.isChecked() and self._drafts == case.unaccepted
        earlier = case.citing(self._drafts if is_accepted else ())
        self._ask(() if cause else doubts(case.record.reading, earlier), case.unaccepted)
        self.ok.setEnabled(cause is None and (not self._doubts or self.is_checked.isChecked()))
        self.problem.put(say(cause), "warning")
        self.figure.put("" if cause else say(report.headline))
        judged = dotted(say(report.conclusion), say(report.difference))
        self._conclusion.put("" if cause else f"{judged}\n{say(report.basis)}".strip())
        self.free_text.setPlainText("\n".join(map(say, field_lines(report.free_text))))
        self.free_text.setVisible(bool(report.free_text) and not cause)
        lines = list(map(say, reminders(case.record.reading)))
        lines += [tr("Warnings in the report: {count}", count=len(report.warnings))] * bool(report.warnings)
        if not name_and_id(case.record.reading.patient):
            lines.append(tr("The report names no patient. Cancel and press F2 to enter a name or ID."))
        if case.follow_up.doubtful:
            lines.append(tr("An earlier study may be of this child. It is not cited until you confirm that."))
        self.reminders.put("" if cause else "\n".join(lines))
        if self.isVisible():
            self.fit()

    def _ask(self, doubted: tuple[Message, ...], drafts: tuple[EarlierResult, ...]) -> None:
        """Shows the questions. A tick holds only for the question beside which it was made."""
        for box, old, new in ((self.is_checked, self._doubts, doubted), (self.cites_drafts, self._drafts, drafts)):
            with QSignalBlocker(box):
                box.setChecked(box.isChecked() and old == new)
            box.setVisible(bool(new))
        self._doubts, self._drafts = doubted, drafts
        self.doubts.put("\n".join(map(say, doubted)))
        results = "; ".join(result_title(each, self._editor.is_identity_hidden) for each in drafts)
        text = tr("Not signed by anyone, so left out of the follow-up: {results}", results=results)
        if any(each.growth for each in drafts):
            text += "\n" + tr("The heights and the treatment that were entered there are left out with it.")
        self.drafts.put(text if drafts else "")


class ReturnDialog(_SignatureDialog):
    def __init__(self, editor: Editor, saving: Saving, parent: QWidget) -> None:
        super().__init__(editor, saving, parent, tr("Return to the writer"))
        self.reason = QLineEdit(maxLength=_LONGEST_REASON, placeholderText=tr("What should be changed?"))
        note = Text(tr("The writer sees this beside the study. It is not printed on the report."), "muted")
        self.lay_out(form((tr("Reason"), self.reason)), note)

    def accept(self) -> None:
        self.carry_out(partial(return_to_writer, shown=self.shown, reason=self.reason.text()), lambda _: None)


class AmendDialog(_SignatureDialog):
    def __init__(self, editor: Editor, saving: Saving, parent: QWidget) -> None:
        super().__init__(editor, saving, parent, tr("Amend"))
        self.reason = _reason_field()
        note = Text(tr("This opens the next version as a draft. The signed one stands until you sign that."), "muted")
        self.lay_out(form((tr("Reason"), self.reason)), note)

    def accept(self) -> None:
        self.carry_out(partial(amend, reason=self.reason.text(), shown=self.shown), lambda _: None)


class WithdrawDialog(_SignatureDialog):
    def __init__(
        self,
        editor: Editor,
        saving: Saving,
        window_state: QSettings,
        withdrawn: Callable[[list[OutboxItem]], None],
        parent: QWidget,
    ) -> None:
        super().__init__(editor, saving, parent, tr("Withdraw"))
        self.signer, self.reason, self._withdrawn = _signer_field(window_state, editor.user), _reason_field(), withdrawn
        note = Text(tr("Every version is marked as not to be used, and nothing more of it is sent."), "muted")
        self.lay_out(form((tr("Withdrawn by"), self.signer), (tr("Reason"), self.reason)), note)
        (self.reason if self.signer.text() else self.signer).setFocus()

    def accept(self) -> None:
        operation = partial(withdraw, by=self.signer.text(), reason=self.reason.text(), shown=self.shown)
        self.carry_out(operation, self._withdrawn)
