"""The prompt above the image asks for what the open record lacks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from di_desktop.clinical.lower_limit import is_lower_limit
from di_desktop.domain.patient import Sex
from di_desktop.reports.result import OFF_JOINTS
from di_desktop.reports.wording import SEX_NAMES, age_text
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.shell.alerts import scoring_remedies
from di_desktop.ui.shell.bars import Bar, Question
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.scoring import Scoring
from di_desktop.ui.viewer.placing import Placing
from di_desktop.workflow.assess import Status, choose_hand, standing
from di_desktop.workflow.studies.states import why_no_age


class Prompt(Bar):
    def __init__(
        self,
        editor: Editor,
        scoring: Scoring,
        placing: Placing,
        actions: Actions,
        ask_for_own_age: Callable[[], None],
        parent: QWidget,
    ) -> None:
        super().__init__("prompt", parent)
        self._editor, self._scoring, self._placing = editor, scoring, placing
        self._actions, self._ask_for_own_age = actions, ask_for_own_age
        for signal in (editor.changed, scoring.changed, placing.changed):
            signal.connect(self.refresh)
        self.refresh()

    def question(self) -> Question | None:
        needed = self._failure() or self._placing_step() or self._missing_input()
        return needed or self._older_model() or self._doubtful_link() or self._newer_model() or self._second_hand()

    def _failure(self) -> Question | None:
        if (record := self._editor.record) and record.needs_frame:
            return Question(say(why_no_age(record)), {self._actions["frame"].text(): self._actions["frame"].trigger})
        if problem := self._editor.problem:
            return Question(say(problem.message), {})
        if error := self._scoring.error:
            return Question(say(error.message), scoring_remedies(error, self._scoring, self._actions))
        return None

    def _doubtful_link(self) -> Question | None:
        if (case := self._editor.case) and case.follow_up.doubtful and self._editor.is_editable:
            text = tr("An earlier study may be of this child. It is not cited until you confirm that.")
            return Question(text, {tr("Compare"): self._actions["page_follow_up"].trigger})
        return None

    def _older_model(self) -> Question | None:
        if self._editor.is_editable and self._scoring.is_outdated:
            text = tr("An earlier model scored this draft. Changing an ROI or the sex scores all of it with today’s.")
            return Question(text, {tr("Score again"): self._actions["rescore"].trigger})
        return None

    def _newer_model(self) -> Question | None:
        """Tells of a change of model, which the report's figures from before the edits would not explain."""
        first, reading = self._editor.first_assessment, self._editor.reading
        now = reading.current_assessment if reading and self._editor.is_editable else None
        if first and now and first.model_version != now.model_version:
            age = age_text(round(first.bone_age_months, 1), is_lower_limit(first))
            return Question(
                tr("Today’s model has scored the whole hand anew. The earlier one gave {age}.", age=age), {}
            )
        return None

    def _placing_step(self) -> Question | None:
        placing = self._placing
        if placing.wanted:
            return Question(say(placing.wanted), {tr("Cancel"): placing.cancel})
        if placing.is_active:
            return Question(
                tr("Drag each ROI onto its joint, then score them."),
                {tr("Score the ROIs"): placing.finish, tr("Start again"): placing.start, tr("Cancel"): placing.cancel},
            )
        return None

    def _missing_input(self) -> Question | None:
        reading, report = self._editor.reading, self._editor.report
        if reading is None or report is None or not self._editor.is_editable:
            return None
        state = standing(reading)
        if state.status is Status.REFUSED and report.final is None:
            place, own_age = tr("Place the ROIs by hand"), tr("Enter an age")
            return Question(say(state.reason), {place: self._placing.start, own_age: self._ask_for_own_age})
        if reading.sex is None:
            answers: dict[str, Callable[[], object]] = {say(SEX_NAMES[sex]): partial(self._set_sex, sex) for sex in Sex}
            answers[tr("Sex and dates…")] = self._actions["patient"].trigger
            return Question(tr("The file does not give the patient’s sex. The bone age depends on it."), answers)
        if reading.location and reading.placement is None:
            return Question(tr("Which is the flat left hand?"), self._hands(len(reading.location.hands)))
        if report.basis == OFF_JOINTS:
            return Question(say(OFF_JOINTS), {tr("Enter an age"): self._ask_for_own_age})
        return None

    def _second_hand(self) -> Question | None:
        reading = self._editor.reading
        if self._editor.is_editable and reading and reading.location and len(reading.location.hands) > 1:
            text = tr("There is more than one hand on this image. The one with the ROIs is being read.")
            return Question(text, {tr("Read the other hand"): self._actions["other_hand"].trigger})
        return None

    def _hands(self, count: int) -> dict[str, Callable[[], object]]:
        return {
            tr("Hand {number}", number=index + 1): partial(self._editor.apply, partial(choose_hand, index=index))
            for index in range(count)
        }

    def _set_sex(self, sex: Sex) -> None:
        if reading := self._editor.reading:
            self._editor.edit(patient=replace(reading.patient, sex=sex))
