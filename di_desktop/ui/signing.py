"""The commands that sign, amend, withdraw and send the open study."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from di_desktop.domain.signature import Signature
from di_desktop.records.record import Record
from di_desktop.ui.actions import Actions
from di_desktop.ui.desk import Desk
from di_desktop.ui.dialogs.signing import AmendDialog, SignDialog, WithdrawDialog, identity_warning
from di_desktop.ui.dialogs.versions import VersionsDialog
from di_desktop.ui.language import tr
from di_desktop.ui.outputs import Outputs
from di_desktop.ui.widgets import confirm, present
from di_desktop.workflow.studies.scoring import rescore
from di_desktop.workflow.studies.sending import send
from di_desktop.workflow.studies.signing import discard_amendment, history


class Signing(QObject):
    def __init__(self, desk: Desk, actions: Actions, outputs: Outputs, window: QWidget) -> None:
        super().__init__(window)
        self._desk, self._editor, self._window = desk, desk.editor, window
        editor = desk.editor
        actions.bind("sign", lambda: present(SignDialog(desk, window)), lambda: editor.is_editable)
        actions.bind(
            "amend",
            lambda: present(AmendDialog(desk, window)),
            lambda: self._signed and self._signed.standing_signature,
        )
        actions.bind("discard_amendment", self._discard, lambda: self._signed and self._signed.amendment_reason)
        actions.bind("withdraw", lambda: present(WithdrawDialog(desk, window)), lambda: self._in_force)
        actions.bind("versions", lambda: present(VersionsDialog(desk, outputs, window)), lambda: self._signed)
        actions.bind("send", self._send, lambda: self._in_force and desk.settings.pacs.server)
        actions.bind("rescore", self._rescore, lambda: editor.is_editable and not desk.scoring.is_pending)

    @property
    def _in_force(self) -> Signature | None:
        signature = self._signed.signature if self._signed else None
        return None if signature is None or signature.withdrawal else signature

    @property
    def _signed(self) -> Record | None:
        """The open study, if any version of it is signed."""
        record = self._editor.record
        return record if record and record.signature else None

    def _confirm(self, text: str, verb: str, go_on: Callable[[], None]) -> None:
        """The answer is about this study, and lapses if another opens."""
        self._editor.opened.connect(confirm(self._window, text, verb, go_on).close)

    def _discard(self) -> None:
        text = tr("Discard this amendment and its edits? The signed version stands.")
        deed = partial(discard_amendment, shown=self._editor.record)
        self._confirm(text, tr("Discard"), partial(self._desk.saving.act, deed))

    def _rescore(self) -> None:
        text = tr("Score this study again with today’s model and fits? Its figures may change. Your own edits stay.")
        act, scoring = self._desk.saving.act, self._desk.scoring

        def go_on() -> None:
            act(lambda archive, study: rescore(archive, study, scoring.analyser()), worker=scoring.worker)

        self._confirm(text, tr("Score again"), go_on)

    def _send(self) -> None:
        desk = self._desk
        assert self._editor.study
        signed = history(desk.archive, self._editor.study)[-1].reading
        warning = identity_warning(signed, self._editor.is_identity_hidden)
        deed = partial(send, settings=desk.settings, despite_correction=bool(warning), shown=self._editor.record)
        go_on = partial(desk.saving.act, deed, lambda _: desk.exchange.send())
        if warning:
            self._confirm(warning, tr("Send"), go_on)
        elif not signed.header_study.study_uid:
            text = tr("This image has no study in the PACS. Sending its report makes a new one there.")
            self._confirm(text, tr("Send"), go_on)
        else:
            go_on()
