"""The red bar above the image says what went wrong, and how to mend it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from di_desktop.clinical.chn_fits.files import site_fits_path
from di_desktop.domain.errors import ModelError, ProductError
from di_desktop.domain.messages import msg
from di_desktop.records.errors import ConnectionLostError
from di_desktop.records.record import State, WorklistRow
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import confirm, show_text
from di_desktop.ui.common.wording import birth_and_sex, dotted, result_title, title_of
from di_desktop.ui.shell.bars import Bar, Question
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.notifications import Alert, Notifications
from di_desktop.ui.state.opening import Opening
from di_desktop.ui.state.outbox import Outbox
from di_desktop.ui.state.refitting import Refitting
from di_desktop.ui.state.saving import Saving
from di_desktop.ui.state.scoring import Scoring
from di_desktop.workflow.studies.case import Case
from di_desktop.workflow.studies.claims import ClaimedError
from di_desktop.workflow.studies.filing import choose_owner, confirm_same_child, is_other_patient, may_be_same_child
from di_desktop.workflow.studies.states import state_of

_MOST_NAMED = 3


def scoring_remedies(error: ProductError, scoring: Scoring, actions: Actions) -> dict[str, Callable[[], object]]:
    """Returns the buttons for a failed scoring. A site's damaged fits stop it until they are refitted or given up."""
    remedies: dict[str, Callable[[], object]] = {tr("Try again"): scoring.retry}
    if isinstance(error, ModelError) and site_fits_path().exists():
        return {tr("Refit or give up our fits…"): actions["site_fits"].trigger, **remedies}
    return remedies


class Alerts(Bar):
    """Shows one problem at a time. An edit that is not saved comes first, and cannot be dismissed."""

    def __init__(
        self,
        editor: Editor,
        saving: Saving,
        opening: Opening,
        scoring: Scoring,
        outbox: Outbox,
        refitting: Refitting,
        notifications: Notifications,
        actions: Actions,
        parent: QWidget,
    ) -> None:
        super().__init__("alerts", parent)
        self._editor, self._saving, self._opening, self._scoring = editor, saving, opening, scoring
        self._outbox, self._refitting, self._notifications, self._actions = outbox, refitting, notifications, actions
        for signal in (saving.changed, notifications.changed, editor.changed, scoring.changed, refitting.changed):
            signal.connect(self.refresh)
        self.refresh()

    def question(self) -> Question | None:
        return self._unsaved() or self._alert() or self._filing() or self._lapsed() or self._unscored() or self._refit()

    def _unsaved(self) -> Question | None:
        for record_id, (error, entry) in self._saving.failures.items():
            if isinstance(error, ConnectionLostError):  # The department's bar tells of that.
                continue
            cause = error.message
            answers: dict[str, Callable[[], object]] = {tr("Try again"): self._saving.sync}
            if isinstance(error, ClaimedError):
                cause = msg("{name} took this study over before your latest edits were saved.", name=error.holder)
                answers = {tr("Take it back and save them"): partial(self._saving.take_over, record_id)}
            answers[tr("Discard the edits…")] = self._confirm_discarding
            text = tr("{cause} Your edits are kept for as long as this window is open.", cause=cause)
            if entry and record_id != self._editor.record_id:
                text = f"{title_of(entry, self._editor.is_identity_hidden)}\n{text}"
            return Question(text, answers)
        return None

    def _alert(self) -> Question | None:
        notifications = self._notifications
        if not notifications.alerts:
            return None
        alert = notifications.alerts[-1]
        details = {tr("Details…"): partial(self._show_details, alert)} if alert.details else {}
        return Question(say(alert.message), {**details, tr("Dismiss"): notifications.dismiss})

    def _filing(self) -> Question | None:
        case, is_hidden = self._editor.case, self._editor.is_identity_hidden
        if case is None or case.filing.objection is None or state_of(case.record) is State.WITHDRAWN:
            return None
        keep = partial(self._choose, case, case.record.id)
        if case.filing.is_misfiled:
            mine: dict[str, Callable[[], object]] = {tr("It is this patient’s after all"): keep}
            if (signature := case.record.signature) and not signature.withdrawal:
                text = tr("This image has been marked as another child’s. Withdraw its report.")
                return Question(text, {self._actions["withdraw"].text(): self._actions["withdraw"].trigger, **mine})
            return Question(say(case.filing.objection), mine)
        other = case.filing.rivals[-1]
        answers: dict[str, Callable[[], object]] = {tr("Open the other"): partial(self._opening.open, other.id)}
        answers[tr("This patient’s")] = keep
        if len(case.filing.rivals) == 1:
            answers[tr("The other patient’s")] = partial(self._choose, case, other.id)
            if may_be_same_child(case.record.reading.patient, other.patient):
                answers[tr("Same child")] = partial(self._confirm_same_child, case, other)
        named = (
            dotted(title_of(entry, is_hidden), birth_and_sex(entry.patient, is_hidden)) for entry in case.filing.rivals
        )
        text = tr("The same image is also filed under another patient. Whose hand is it?")
        return Question("\n".join([text, *list(named)[-_MOST_NAMED:]]), answers)

    def _choose(self, case: Case, owner: int) -> None:
        rivals = case.filing.rivals
        shown = {case.record.id: case.record.reading.patient} | {entry.id: entry.patient for entry in rivals}
        wrong = [
            entry for entry in rivals if entry.state is State.SIGNED and is_other_patient(entry.patient, shown[owner])
        ]

        def done(_: None) -> None:
            self._outbox.send()
            if wrong:
                text = msg("A report on this image was signed under the other patient. The worklist marks it.")
                self._notifications.alert(text, [(title_of(entry, False), msg("Withdraw it.")) for entry in wrong])

        self._saving.perform(lambda archive, _: choose_owner(archive, owner, shown), done)

    def _confirm_same_child(self, case: Case, other: WorklistRow) -> None:
        shown = {case.record.id: case.record.reading.patient, other.id: other.patient}
        self._saving.perform(partial(confirm_same_child, other=other.id, shown=shown), lambda _: self._outbox.send())

    def _lapsed(self) -> Question | None:
        case, amend = self._editor.case, self._actions["amend"]
        if case is None or not case.lapsed:
            return None
        results = (result_title(each, self._editor.is_identity_hidden) for each in case.lapsed[-_MOST_NAMED:])
        text = tr("This report cites an earlier result that has since been withdrawn, changed, unlinked or deleted.")
        return Question("\n".join([text, *results]), {amend.text(): amend.trigger})

    def _unscored(self) -> Question | None:
        scoring = self._scoring
        error = scoring.background_error
        if error is None or (scoring.error and scoring.error.message == error.message):  # The prompt says that.
            return None
        text = tr("A study in the worklist was not scored. {cause}", cause=error.message)
        return Question(
            text, {**scoring_remedies(error, scoring, self._actions), tr("Dismiss"): scoring.dismiss_background_error}
        )

    def _refit(self) -> Question | None:
        if not self._refitting.is_notice_due:
            return None
        text = tr(
            "The model has changed. Bone ages are given as usual, but the CHN estimate waits until you adopt "
            "refitted lines under File > The site’s own CHN fits."
        )
        fits = self._actions["site_fits"]
        return Question(text, {fits.text(): fits.trigger, tr("Dismiss"): self._refitting.acknowledge})

    def _show_details(self, alert: Alert) -> None:
        is_hidden = self._editor.is_identity_hidden
        entries = (say(cause) if is_hidden else f"{what}\n{say(cause)}" for what, cause in alert.details)
        show_text(self.window(), say(alert.message), "\n\n".join(entries))

    def _confirm_discarding(self) -> None:
        text = tr("Discard the edits that could not be saved, and go back to what the archive holds?")
        confirm(self.window(), text, tr("Discard"), self._saving.give_up)
