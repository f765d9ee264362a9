"""The red bar above the image: what went wrong, and how to mend it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from di_desktop.clinical.fits import site_fits_path
from di_desktop.domain.errors import ModelError, ProductError
from di_desktop.ui.actions import Actions
from di_desktop.ui.bars import Bar, Question
from di_desktop.ui.desk import Desk
from di_desktop.ui.language import say, tr
from di_desktop.ui.news import Alert
from di_desktop.ui.scoring import Scoring
from di_desktop.ui.widgets import confirm, show_text
from di_desktop.ui.worklist.wording import title_of
from di_desktop.workflow.studies import lines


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
        return self._unsaved() or self._alert() or self._unscored()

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
