"""Shows beneath every page whether the reading is saved, signed and sent, and offers the next step."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from di_desktop.records.outbox import OutboxState
from di_desktop.records.record import State
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, Tone, button, column, row, tip
from di_desktop.ui.common.wording import STATE_NAMES, dotted
from di_desktop.ui.pacs.delivery import delivery, due_for_removal
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.preferences import Preferences
from di_desktop.ui.state.saving import Saving
from di_desktop.workflow.studies.case import Case
from di_desktop.workflow.studies.states import state_of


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
        layout = row(column(self.state, self.delivery, spacing=0), self.sign, self.amend)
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
        self.sign.setVisible(not is_signed)
        self.sign.setEnabled(self._editor.radiograph is not None)
        self.amend.setVisible(is_signed)

    def _state(self, case: Case) -> tuple[str, Tone]:
        record, saving = case.record, self._saving
        if record.id in saving.failures:
            return tr("Not saved"), "danger"
        if signature := record.standing_signature:
            if withdrawal := signature.withdrawal:
                return tr("Withdrawn by {name}", name=withdrawal.by), "danger"
            # Most reports are signed on the day of the exposure, so the time is hidden with the identity.
            when = "" if self._editor.is_identity_hidden else f"{signature.signed_at:%Y-%m-%d %H:%M}"
            text = dotted(tr("Version {number}", number=signature.version), signature.signer, when)
            return f"✓ {text}", "good"
        state = state_of(record)
        # Each rescore would otherwise flicker.
        what = say(STATE_NAMES[State.DRAFT if state is State.WAITING else state])
        if record.signature:
            what = tr("Draft of version {number}", number=record.signature.version + 1)
        return dotted(what, tr("Saving…") if record.id in saving.drafts.unsaved else tr("Saved")), "muted"

    def _delivery(self, case: Case) -> tuple[str, Tone]:
        """Words the delivery, and that of an earlier version which must be removed or is the PACS's newest."""
        signature = case.record.signature
        if signature is None:
            return "", "muted"
        named = {item.version for item in due_for_removal(case.outbox_items)}
        stored = [item.version for item in case.outbox_items if item.state is OutboxState.SENT and not item.removal]
        named |= {max(stored)} if stored else set()
        is_expected = self._preferences.settings.pacs.server and not signature.withdrawal
        if is_expected or any(item.state is not OutboxState.CANCELLED for item in case.outbox_items):
            named.add(signature.version)
        states = {version: delivery(case.outbox_items, version) for version in sorted(named, reverse=True)}
        if named == {signature.version} and case.record.standing_signature:
            return states[signature.version]
        tones = {tone for _, tone in states.values()}
        lines = (dotted(tr("Version {number}", number=version), text) for version, (text, _) in states.items())
        return "\n".join(lines), "danger" if "danger" in tones else "warning" if "warning" in tones else "muted"
