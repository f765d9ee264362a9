"""Signing, amending and withdrawing. Each dialog stays until the archive has it, or says why it has not."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLineEdit, QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.domain.reading import Reading
from di_desktop.records.archive import Archive
from di_desktop.records.outbox import Parcel
from di_desktop.ui.desk import Desk
from di_desktop.ui.language import say, tr
from di_desktop.ui.widgets import Dialog, Part, Text, column, form, ok_and_cancel, show_text
from di_desktop.ui.worklist.wording import dotted, name_and_id
from di_desktop.workflow.sending import KIND_NAMES, is_identity_corrected
from di_desktop.workflow.signing import amend, can_be_sent, obstacle, sign, withdraw

_LONGEST_NAME, _LONGEST_REASON = 64, 500


def identity_warning(reading: Reading, is_hidden: bool) -> str:
    """Empty unless the reader corrected the name or the ID."""
    if not is_identity_corrected(reading):
        return ""
    return tr(
        "You corrected the name or ID. The PACS will file the results under the image’s own patient ({patient}), "
        "not under your correction. Have the image corrected in the PACS first if that is another child.",
        patient=tr("Identity hidden") if is_hidden else name_and_id(reading.header_patient) or tr("Unknown"),
    )


def removal_list(parcels: list[Parcel]) -> str:
    return "\n\n".join(
        dotted(say(KIND_NAMES[each.kind]), tr("Version {number}", number=each.version)) + f"\n{each.uid}"
        for each in parcels
    )


class _DeedDialog(Dialog):
    def __init__(self, desk: Desk, parent: QWidget, verb: str) -> None:
        super().__init__(parent, verb, least_width=480)
        self.desk, self.problem, self._buttons = desk, Text(tone="warning"), ok_and_cancel(self)
        self.ok = self._buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.ok.setText(verb)
        self.is_busy = False
        self.signer = QLineEdit(str(desk.memory.value("signer", "")), maxLength=_LONGEST_NAME)
        self.reason = QLineEdit(maxLength=_LONGEST_REASON, placeholderText=tr("It is printed on the report"))
        # It was about the last child. Not `reject`: PySide keeps an override connected after its dialog has gone.
        desk.editor.opened.connect(self.close)

    def lay_out(self, *parts: Part) -> None:
        editor = self.desk.editor
        record = editor.record
        assert record is not None
        who = dotted(name_and_id(record.reading.patient) or record.file_name, record.reading.study.exposure_date)
        heading = Text(tr("Identity hidden") if editor.is_identity_hidden else who, "heading")
        self.setLayout(column(heading, *parts, self.problem, None, self._buttons, margin=14, spacing=10))

    def carry_out(self, deed: Callable[[Archive, int], object], done: Callable[[Any], None]) -> None:
        def end(result: object) -> None:
            self.is_busy = False
            self.done(self.DialogCode.Accepted)
            done(result)

        if not self.is_busy:
            self._set_busy(True)
            self.problem.put(tr("Saving…"), "muted")
            self.desk.saving.act(deed, end, self._failed)

    def showEvent(self, event: QShowEvent) -> None:
        self.resize(self.width(), self.heightForWidth(self.width()))  # Qt's guess is for narrower, so taller, texts
        super().showEvent(event)

    def reject(self) -> None:
        if not self.is_busy:
            super().reject()

    def _failed(self, error: ProductError) -> None:
        self._set_busy(False)
        self.problem.put(say(error.message), "warning")

    def _set_busy(self, is_busy: bool) -> None:
        self.is_busy = is_busy
        self._buttons.setEnabled(not is_busy)


class SignDialog(_DeedDialog):
    def __init__(self, desk: Desk, parent: QWidget) -> None:
        super().__init__(desk, parent, tr("Sign"))
        editor = desk.editor
        assert editor.reading is not None
        self.figure, self._conclusion, self.reminders = Text(tone="figure"), Text(), Text(tone="warning")
        self.reviewer = QLineEdit(maxLength=_LONGEST_NAME, placeholderText=tr("Optional"))
        self.send, self.warning = QCheckBox(tr("Send the report to the PACS")), Text(tone="warning")
        fields = form((tr("Signed by"), self.signer), (tr("Reviewed by"), self.reviewer))
        note = Text(tr("Signing locks the report. The names are typed, not authenticated."), "muted")
        self.lay_out(self.figure, self._conclusion, self.reminders, fields, note, self.send, self.warning)
        is_sendable = can_be_sent(editor.reading, desk.settings)
        self.warning.put(identity_warning(editor.reading, editor.is_identity_hidden) if is_sendable else "")
        self.send.setVisible(is_sendable)
        self.send.setChecked(is_sendable and not self.warning.text())
        editor.changed.connect(self._refresh)
        self._refresh()

    def accept(self) -> None:
        desk, shown = self.desk, self.desk.editor.reading
        assert shown is not None
        signer, reviewer, send = self.signer.text(), self.reviewer.text(), self.send.isChecked()
        deed = partial(sign, shown=shown, settings=desk.settings, signer=signer, reviewer=reviewer, send=send)
        desk.memory.setValue("signer", signer.strip())
        self.carry_out(deed, self._signed)

    def _signed(self, _: object) -> None:
        self.desk.exchange.send()

    def _refresh(self) -> None:
        case, report = self.desk.editor.case, self.desk.editor.report
        if self.is_busy or case is None or report is None:
            return
        cause = obstacle(case.record)
        self.ok.setEnabled(cause is None)
        self.problem.put(say(cause), "warning")
        self.figure.put("" if cause else say(report.headline))
        self._conclusion.put("" if cause else dotted(say(report.conclusion), say(report.basis)))
        reminders = [tr("Warnings in the report: {count}", count=len(report.warnings))] * bool(report.warnings)
        if not name_and_id(case.record.reading.patient):
            reminders.append(tr("The report names no patient. Cancel and press F2 to enter a name or ID."))
        if case.follow_up.doubtful:
            reminders.append(tr("An earlier study may be of this child. It is not cited until you confirm that."))
        self.reminders.put("" if cause else "\n".join(reminders))


class AmendDialog(_DeedDialog):
    def __init__(self, desk: Desk, parent: QWidget) -> None:
        super().__init__(desk, parent, tr("Amend"))
        note = Text(tr("This opens the next version as a draft. The signed one stands until you sign that."), "muted")
        self.lay_out(form((tr("Reason"), self.reason)), note)

    def accept(self) -> None:
        self.carry_out(partial(amend, reason=self.reason.text()), lambda _: None)


class WithdrawDialog(_DeedDialog):
    def __init__(self, desk: Desk, parent: QWidget) -> None:
        super().__init__(desk, parent, tr("Withdraw"))
        self._window = parent
        note = Text(tr("Every version is marked as not to be used, and nothing more of it is sent."), "muted")
        self.lay_out(form((tr("Withdrawn by"), self.signer), (tr("Reason"), self.reason)), note)
        (self.reason if self.signer.text() else self.signer).setFocus()

    def accept(self) -> None:
        self.carry_out(partial(withdraw, by=self.signer.text(), reason=self.reason.text()), self._list_sent)

    def _list_sent(self, sent: list[Parcel]) -> None:
        self.desk.exchange.send()
        if sent:
            heading = tr("Ask the PACS’s administrator to remove these objects, which were or may have been sent.")
            show_text(self._window, heading, removal_list(sent))
