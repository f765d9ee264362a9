"""Beneath every page: whether the reading is saved, signed and sent, and the next step."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from di_desktop.records.outbox import ParcelState
from di_desktop.records.record import State
from di_desktop.ui.actions import Actions
from di_desktop.ui.desk import Desk
from di_desktop.ui.language import say, tr
from di_desktop.ui.widgets import Text, Tone, button, column, row, tip
from di_desktop.ui.worklist.wording import STATE_NAMES, dotted
from di_desktop.workflow.case import Case
from di_desktop.workflow.states import state_of


class Footer(QWidget):
    def __init__(self, desk: Desk, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("footer")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._desk = desk
        self.state, self.delivery = Text(), Text(tone="muted")
        self.sign, self.amend = (button(actions[name].text(), actions[name].trigger) for name in ("sign", "amend"))
        self.sign.setObjectName("primary")
        self.sign.setToolTip(tip(actions["sign"].toolTip()))
        self.amend.setToolTip(tip(actions["amend"].toolTip()))
        layout = row(column(self.state, self.delivery, spacing=0), self.sign, self.amend)
        layout.setContentsMargins(12, 6, 10, 6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        for signal in (desk.editor.changed, desk.saving.changed, desk.exchange.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if (case := self._desk.editor.case) is None:
            return
        is_signed = case.record.standing_signature is not None
        self.state.put(*self._state(case))
        self.delivery.put(*self._delivery(case))
        self.sign.setVisible(not is_signed)
        self.sign.setEnabled(self._desk.editor.radiograph is not None)
        self.amend.setVisible(is_signed)

    def _state(self, case: Case) -> tuple[str, Tone]:
        record, saving = case.record, self._desk.saving
        if record.id in saving.failures:
            return tr("Not saved"), "danger"
        if signature := record.standing_signature:
            if withdrawal := signature.withdrawal:
                return tr("Withdrawn by {name}", name=withdrawal.by), "danger"
            when = f"{signature.signed_at:%Y-%m-%d %H:%M}"
            text = tr("Version {number} · {name} · {time}", number=signature.version, name=signature.signer, time=when)
            return f"✓ {text}", "good"
        state = state_of(record)
        what = say(STATE_NAMES[State.DRAFT if state is State.WAITING else state])  # or each rescore would flicker
        if record.signature:
            what = tr("Draft of version {number}", number=record.signature.version + 1)
        return dotted(what, tr("Saving…") if record.id in saving.drafts.unsaved else tr("Saved")), "muted"

    def _delivery(self, case: Case) -> tuple[str, Tone]:
        signature = case.record.standing_signature
        if signature is None:
            return "", "muted"
        if signature.withdrawal:
            return tr("Remove it from the PACS") if any(each.attempts for each in case.parcels) else "", "warning"
        states = [parcel.state for parcel in case.parcels if parcel.version == signature.version]
        if not states:
            return tr("Not sent to the PACS") if self._desk.settings.pacs.server else "", "warning"
        sent = states.count(ParcelState.SENT)
        text = tr("Objects in the PACS: {sent} of {count}", sent=sent, count=len(states))
        return text, "muted" if sent == len(states) else "warning"
