"""This page shows the gain, the plot and each joint over time, and asks which earlier records are the child's."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.reading import Reading
from di_desktop.records.record import WorklistRow
from di_desktop.reports.report import FollowUpSection, Report, Table
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Text, Tone, button, column, present, row, scrolling
from di_desktop.ui.common.wording import birth_and_sex, card_of, dotted, result_title, title_of
from di_desktop.ui.dialogs.earlier import EarlierResultDialog
from di_desktop.ui.panel.chart_place import ChartPlace
from di_desktop.ui.panel.page import Page
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.opening import Opening
from di_desktop.ui.state.preferences import Preferences
from di_desktop.ui.state.saving import Saving
from di_desktop.workflow.studies.case import Case
from di_desktop.workflow.studies.follow_up import link


class FollowUpPage(Page):
    def __init__(
        self, editor: Editor, saving: Saving, opening: Opening, preferences: Preferences, actions: Actions
    ) -> None:
        super().__init__(editor)
        self._saving, self._opening, self._preferences, self._shown = saving, opening, preferences, object()
        self.add = button(tr("Type in a result…"), self._type_in)
        self.look = button(tr("Look in the PACS"), actions["earlier_hands"].trigger)
        self.questions, self.visits, self.joints, self.sources = _Block(), _Block(), _Block(), _Block()
        self.chart, self._notes = ChartPlace(), Text(tone="muted")
        parts = self.questions, self.visits, self.chart, self.joints, self._notes, self.sources
        content = column(row(self.add, self.look, None), *parts, None, margin=12, spacing=10)
        self.setLayout(column(scrolling(content)))
        self.setFocusProxy(self.add)
        preferences.changed.connect(self.refresh)

    def show_report(self, report: Report, reading: Reading) -> None:
        editor, section = self.editor, report.follow_up
        assert editor.case is not None
        self.add.setEnabled(editor.is_editable)
        self.look.setVisible(self._preferences.settings.pacs.server is not None)
        state = section, editor.case.follow_up, reading.typed_earlier, editor.is_identity_hidden, editor.is_editable
        if (editor.record_id, reading.study, state) != self._shown:
            self._shown = editor.record_id, reading.study, state
            self._show_section(section, reading)
            self._show_sources(editor.case)

    def _show_section(self, section: FollowUpSection | None, reading: Reading) -> None:
        self.chart.put(section.chart if section else None)
        self.joints.put([_grid(section.joints, tr("Joint by joint, in months"))] if section and section.joints else [])
        if section is None:
            self.visits.put([])
            undated = tr("Without a date of exposure, no study is known to be earlier.")
            self._notes.put(tr("No earlier result is cited.") if reading.study.exposure_date else undated)
            return
        visits = []
        for visit, cells in zip(section.visits, section.studies.rows, strict=True):
            name, calendar, bone, origin, gain = map(say, cells)
            ages = tr("Bone age {bone} at {calendar}", bone=bone, calendar=calendar)
            gained = tr("{label}: {value}", label=tr("Bone age gain per year"), value=gain) if visit.gain else ""
            visits.append(_paragraph([(dotted(name, ages), "heading"), (origin, "muted"), (gained, "plain")], {}))
        self.visits.put(visits[::-1])
        self._notes.put("\n".join(map(say, section.notes)))

    def _show_sources(self, case: Case) -> None:
        known, same, other = case.follow_up, tr("Same child"), tr("Another child")
        self.questions.put(
            [
                self._other_record(entry, tr("Is this the same child?"), "warning", {same: True, other: False})
                for entry in known.doubtful
            ]
        )
        disputed = tr("Not cited: its image is also filed under another patient")
        linked = [
            self._other_record(each.row, disputed, "warning", {})
            if each.is_disputed
            else self._other_record(each.row, tr("Linked"), "muted", {other: False})
            for each in known.earlier
        ]
        denied = [self._other_record(entry, tr("Not linked"), "muted", {same: True}) for entry in known.denied]
        self.sources.put([*linked, *map(self._typed, case.record.reading.typed_earlier), *denied])

    def _other_record(self, entry: WorklistRow, heading: str, tone: Tone, answers: dict[str, bool]) -> QWidget:
        patient, is_hidden = entry.patient, self.editor.is_identity_hidden
        card = card_of(entry, is_hidden)
        facts = dotted(birth_and_sex(patient, is_hidden), "" if is_hidden else patient.issuer, card.ages, card.state)
        buttons: dict[str, Callable[[], object]] = {
            text: partial(self._answer, entry, is_same) for text, is_same in answers.items()
        }
        buttons[tr("Open it")] = partial(self._opening.open, entry.id)
        return _paragraph([(heading, tone), (title_of(entry, is_hidden), "plain"), (facts, "muted")], buttons)

    def _answer(self, entry: WorklistRow, is_same_child: bool) -> None:
        if record := self.editor.record:
            shown = {record.id: record.reading.patient, entry.id: entry.patient}
            self._saving.perform(partial(link, other=entry.id, is_same_child=is_same_child, shown=shown))

    def _typed(self, result: EarlierResult) -> QWidget:
        text = result_title(result, self.editor.is_identity_hidden)
        buttons = {tr("Remove"): partial(self._remove, result)} if self.editor.is_editable else {}
        return _paragraph([(tr("Typed in"), "muted"), (text, "plain")], buttons)

    def _remove(self, result: EarlierResult) -> None:
        if reading := self.editor.reading:
            self.editor.edit(typed_earlier=tuple(each for each in reading.typed_earlier if each != result))

    def _type_in(self) -> None:
        present(EarlierResultDialog(self.editor, self.window()))


class _Block(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._entries: Sequence[QWidget] = ()
        self._column = column(spacing=10)
        self.setLayout(self._column)

    def put(self, entries: Sequence[QWidget]) -> None:
        for old in self._entries:
            old.hide()
            old.deleteLater()
        self._entries = entries
        for entry in entries:
            self._column.addWidget(entry)
            entry.show()
        self.setVisible(bool(entries))


def _paragraph(texts: Sequence[tuple[str, Tone]], buttons: Mapping[str, Callable[[], object]]) -> QWidget:
    made, layout = QWidget(), column(*(Text(text, tone) for text, tone in texts if text), spacing=2)
    if buttons:
        layout.addLayout(row(*(button(text, pressed) for text, pressed in buttons.items()), None))
    made.setLayout(layout)
    return made


def _grid(table: Table, title: str) -> QWidget:
    made = QWidget()
    grid = QGridLayout(made)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setVerticalSpacing(2)
    grid.addWidget(Text(title, "heading"), 0, 0, 1, len(table.headings))
    for number, cells in enumerate((table.headings, *table.rows)):
        for place, cell in enumerate(cells):
            side = Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
            grid.addWidget(Text(say(cell), "plain" if number else "muted", wrap=False), number + 1, place, side)
    return made
