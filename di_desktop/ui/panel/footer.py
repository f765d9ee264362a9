"""Shows beneath every page whether the reading is saved, signed and sent, and offers the next step."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from di_desktop.domain.messages import Message, msg
from di_desktop.records.outbox import PRELIMINARY, OutboxState
from di_desktop.records.record import State
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, Tone, button, column, row, tip
from di_desktop.ui.common.wording import STATE_NAMES, STEP_NAMES, dotted
from di_desktop.ui.pacs.delivery import delivery, due_for_removal, version_name
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.preferences import Preferences
from di_desktop.ui.state.saving import Saving
from di_desktop.workflow.studies.case import Case
from di_desktop.workflow.studies.review import Step, next_step
from di_desktop.workflow.studies.roles import may_reopen
from di_desktop.workflow.studies.states import state_of

_BACKWARDS: dict[Step | None, Message] = {Step.APPROVE: msg("Return…"), Step.TAKE_BACK: msg("Take back")}


class Footer(QWidget):
    def __init__(self, editor: Editor, saving: Saving, preferences: Preferences, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("footer")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._editor, self._saving, self._preferences = editor, saving, preferences
        self.state, self.delivery = Text(), Text(tone="muted")
        self.sign, self.amend = (button(actions[name].text(), actions[name].trigger) for name in ("sign", "amend"))
        self.sign.setObjectName("primary")
        self.sign.setToolTip(tip(actions["sign"].toolTip()))
        self.amend.setToolTip(tip(actions["amend"].toolTip()))
        self.hand_back = button("", actions["return_report"].trigger)
        layout = row(column(self.state, self.delivery, spacing=0), self.hand_back, self.sign, self.amend)
        layout.setContentsMargins(12, 6, 10, 6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        for signal in (editor.changed, saving.changed, preferences.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if (case := self._editor.case) is None:
            return
        is_signed = case.record.standing_signature is not None
        self.state.put(*self._state(case))
        self.delivery.put(*self._delivery(case))
        step = next_step(case.record, self._editor.user, self._preferences.requires_review)
        for offered, names in ((self.sign, STEP_NAMES), (self.hand_back, _BACKWARDS)):
            offered.setText(say(names.get(step)))
            offered.setVisible(step in names)
            offered.setEnabled(self._editor.radiograph is not None and self._editor.may_change)
        self.amend.setVisible(is_signed)
        may_amend = may_reopen(case.record, self._editor.user, self._preferences.requires_review)
        self.amend.setEnabled(self._editor.may_change and may_amend)

    def _state(self, case: Case) -> tuple[str, Tone]:
        record, saving = case.record, self._saving
        if record.id in saving.failures:
            return (tr("Not saved yet"), "warning") if saving.is_offline else (tr("Not saved"), "danger")
        if signature := record.standing_signature:
            if withdrawal := signature.withdrawal:
                return tr("Withdrawn by {name}", name=withdrawal.by), "danger"
            # Most reports are signed on the day of the exposure, so the time is hidden with the identity.
            at = signature.reviewed_at or signature.signed_at
            when = "" if self._editor.is_identity_hidden else f"{at:%Y-%m-%d %H:%M}"
            names = signature.signer, signature.reviewer if signature.reviewed_at else ""
            return f"✓ {dotted(tr('Version {number}', number=signature.version), *names, when)}", "good"
        if submission := record.submission:
            return dotted(say(STATE_NAMES[State.SUBMITTED]), submission.writer), "warning"
        state = state_of(record)
        # Each rescore would otherwise flicker.
        what = say(STATE_NAMES[State.DRAFT if state is State.WAITING else state])
        if record.signature:
            what = tr("Draft of version {number}", number=record.signature.version + 1)
        return dotted(what, tr("Saving…") if record.id in saving.drafts.unsaved else tr("Saved")), "muted"

    def _delivery(self, case: Case) -> tuple[str, Tone]:
        """Words the delivery, and that of an earlier version which must be removed or is the PACS's newest."""
        signature, items = case.record.signature, case.outbox_items
        named = {item.version for item in due_for_removal(items)}
        stored = [item.version for item in items if item.state is OutboxState.SENT and not item.removal]
        named |= {max(stored)} if stored else set()
        live = {item.version for item in items if item.state is not OutboxState.CANCELLED}
        if signature is None:
            named |= live
        elif live - {PRELIMINARY} or (self._preferences.has_pacs and not signature.withdrawal):
            named.add(signature.version)
        states = {version: delivery(items, version) for version in sorted(named, reverse=True)}
        if (standing := case.record.standing_signature) and named == {standing.version}:
            return states[standing.version]
        tones = {tone for _, tone in states.values()}
        lines = (dotted(version_name(version), text) for version, (text, _) in states.items())
        return "\n".join(lines), "danger" if "danger" in tones else "warning" if "warning" in tones else "muted"
