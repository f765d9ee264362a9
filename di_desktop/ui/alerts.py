"""The red bar above the image: what went wrong, and how to mend it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from di_desktop.clinical.chn_fits.files import site_fits_path
from di_desktop.domain.errors import ModelError, ProductError
from di_desktop.domain.messages import msg
from di_desktop.records.record import State
from di_desktop.ui.actions import Actions
from di_desktop.ui.bars import Bar, Question
from di_desktop.ui.desk import Desk
from di_desktop.ui.language import say, tr
from di_desktop.ui.news import Alert
from di_desktop.ui.scoring import Scoring
from di_desktop.ui.widgets import confirm, show_text
from di_desktop.ui.worklist.wording import birth_and_sex, dotted, result_title, title_of
from di_desktop.workflow.studies.case import Case
from di_desktop.workflow.studies.editing import lines
from di_desktop.workflow.studies.filing import choose_owner, is_other_patient
from di_desktop.workflow.studies.states import state_of

_MOST_NAMED = 3


def scoring_remedies(error: ProductError, scoring: Scoring, actions: Actions) -> dict[str, Callable[[], object]]:
    """A site's fits stop all scoring once the weights have changed, until they are refitted or given up."""
    remedies: dict[str, Callable[[], object]] = {tr("Try again"): scoring.retry}
    if isinstance(error, ModelError) and site_fits_path().exists():
        return {tr("Refit or give up our fits…"): actions["site_fits"].trigger, **remedies}
    return remedies


class Alerts(Bar):
    """What went wrong, whichever study is open. An edit that is not saved comes first, and cannot be dismissed."""

    def __init__(self, desk: Desk, actions: Actions, parent: QWidget) -> None:
        super().__init__("alerts", parent)
        self._desk, self._actions = desk, actions
        for signal in (desk.saving.changed, desk.news.changed, desk.editor.changed, desk.scoring.changed):
            signal.connect(self.refresh)
        self.refresh()

    def question(self) -> Question | None:
        return self._unsaved() or self._alert() or self._filing() or self._lapsed() or self._unscored()

    def _unsaved(self) -> Question | None:
        desk = self._desk
        for study, error in desk.saving.failures.items():
            answers: dict[str, Callable[[], object]] = {tr("Try again"): desk.saving.sync}
            answers[tr("Discard the edits…")] = self._confirm_discarding
            text = tr("{cause} Your edits are kept for as long as this window is open.", cause=error.message)
            if study != desk.editor.study:
                titles = (title_of(line, desk.editor.is_identity_hidden) for line in lines(desk.archive, [study]))
                text = "\n".join([*titles, text])
            return Question(text, answers)
        return None

    def _alert(self) -> Question | None:
        news = self._desk.news
        if not news.alerts:
            return None
        alert = news.alerts[-1]
        details = {tr("Details…"): partial(self._show_details, alert)} if alert.details else {}
        return Question(say(alert.message), {**details, tr("Dismiss"): news.dismiss})

    def _filing(self) -> Question | None:
        case, is_hidden = self._desk.editor.case, self._desk.editor.is_identity_hidden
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
        answers: dict[str, Callable[[], object]] = {tr("Open the other"): partial(self._desk.opening.open, other.id)}
        answers[tr("This patient’s")] = keep
        if len(case.filing.rivals) == 1:
            answers[tr("The other patient’s")] = partial(self._choose, case, other.id)
        named = (
            dotted(title_of(line, is_hidden), birth_and_sex(line.patient, is_hidden)) for line in case.filing.rivals
        )
        text = tr("The same image is also filed under another patient. Whose hand is it?")
        return Question("\n".join([text, *list(named)[-_MOST_NAMED:]]), answers)

    def _choose(self, case: Case, owner: int) -> None:
        desk, rivals = self._desk, case.filing.rivals
        shown = {case.record.id: case.record.reading.patient} | {line.id: line.patient for line in rivals}
        wrong = [line for line in rivals if line.state is State.SIGNED and is_other_patient(line.patient, shown[owner])]

        def done(_: None) -> None:
            desk.exchange.send()
            if wrong:
                text = msg("A report on this image was signed under the other patient. The worklist marks it.")
                desk.news.alert(text, [(title_of(line, False), msg("Withdraw it.")) for line in wrong])

        desk.saving.act(lambda archive, _: choose_owner(archive, owner, shown), done)

    def _lapsed(self) -> Question | None:
        case, amend = self._desk.editor.case, self._actions["amend"]
        if case is None or not case.lapsed:
            return None
        results = (result_title(each, self._desk.editor.is_identity_hidden) for each in case.lapsed[-_MOST_NAMED:])
        text = tr("This report cites an earlier result that has since been withdrawn, changed, unlinked or deleted.")
        return Question("\n".join([text, *results]), {amend.text(): amend.trigger})

    def _unscored(self) -> Question | None:
        scoring = self._desk.scoring
        error = scoring.background_error
        if error is None or (scoring.error and scoring.error.message == error.message):  # the prompt says that
            return None
        text = tr("A study in the worklist was not scored. {cause}", cause=error.message)
        return Question(
            text, {**scoring_remedies(error, scoring, self._actions), tr("Dismiss"): scoring.dismiss_background_error}
        )

    def _show_details(self, alert: Alert) -> None:
        is_hidden = self._desk.editor.is_identity_hidden
        entries = (say(cause) if is_hidden else f"{what}\n{say(cause)}" for what, cause in alert.details)
        show_text(self.window(), say(alert.message), "\n\n".join(entries))

    def _confirm_discarding(self) -> None:
        text = tr("Discard the edits that could not be saved, and go back to what the archive holds?")
        confirm(self.window(), text, tr("Discard"), self._desk.saving.give_up)
