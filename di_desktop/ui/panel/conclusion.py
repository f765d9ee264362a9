"""This page takes the final age and the reader's own text, and shows the result in full."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from di_desktop.domain.reading import FinalChoice, Reading
from di_desktop.domain.standards import GREULICH_PYLE, Origin
from di_desktop.reports.impression import with_draft
from di_desktop.reports.report import Report
from di_desktop.reports.wording import STANDARD_NAMES
from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.fields import Choice, GrowingBox, number_field, typed_months
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Part, Text, column, link_button, row, scrolling, tip
from di_desktop.ui.panel.impression import FamilyChoices, ImpressionBox, StaleNotice
from di_desktop.ui.panel.page import FieldList, Page
from di_desktop.ui.panel.phrases import PhraseButton
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.preferences import Preferences


class ConclusionPage(Page):
    wanted = Signal()
    """A command has changed this page, which should come to the front."""

    def __init__(self, editor: Editor, preferences: Preferences, actions: Actions) -> None:
        super().__init__(editor)
        self._preferences, self._shows_atlas_age = preferences, False
        self.automatic, self.own = QRadioButton(tr("As read")), QRadioButton(tr("My own:"))
        self.automatic.setToolTip(
            tip(tr("The automatic (AI) bone age in this standard, with the stages that you confirm."))
        )
        origins = QButtonGroup(self)
        for radio in (self.automatic, self.own):
            origins.addButton(radio)
        origins.buttonClicked.connect(self._choose)
        self.years, self.months = number_field(tr("years")), number_field(tr("months"))
        self.standard = Choice({each: say(name) for each, name in STANDARD_NAMES.items()}, GREULICH_PYLE)
        self.standard.setAccessibleName(tr("Standard"))
        for field in (self.years, self.months):
            field.setFixedWidth(62)
            field.textEdited.connect(self._choose_own)
        self.standard.activated.connect(self._choose_standard)
        self._final = QWidget()
        own_age = row(self.own, self.years, Text(tr("y")), self.months, Text(tr("m")), spacing=6)
        heading = row(Text(tr("Final age"), "heading", wrap=False), self.standard, None, spacing=12)
        self._final.setLayout(column(heading, row(self.automatic, own_age, None, spacing=20)))
        self.use_reason, self._reason = link_button(tr("Use")), Text(tone="muted")
        self.use_reason.clicked.connect(self._take_reason)
        self.draft, self.stale, self.family = link_button(tr("Draft it")), StaleNotice(editor), FamilyChoices(editor)
        self.draft.setToolTip(actions["draft_impression"].toolTip())
        self.draft.clicked.connect(self._draft_impression)
        actions.bind("draft_impression", self._draft_impression, self._can_draft)
        self.texts: dict[str, GrowingBox] = {
            "indication": GrowingBox(2),
            "findings": GrowingBox(3),
            "impression": ImpressionBox(editor),
        }
        self.phrases = {name: PhraseButton(self.texts[name], preferences) for name in ("findings", "impression")}
        self.draft.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # It has a key of its own.
        offer = row(self._reason, self.use_reason)
        offer.setStretch(0, 1)
        parts: list[Part] = [self._final]
        for name, title, beside, below in (
            ("indication", tr("Indication"), (), (offer,)),
            ("findings", tr("Findings"), (self.phrases["findings"],), ()),
            ("impression", tr("Impression"), (self.draft, self.phrases["impression"]), (self.stale, self.family)),
        ):
            box = self.texts[name]
            box.setAccessibleName(title)
            box.textChanged.connect(partial(self._write, name))
            parts += [row(Text(title, "heading", wrap=False), None, *beside), box, *below]
        self._results, self._notes = FieldList(), Text(tone="muted")
        parts += [Text(tr("The result in full"), "heading"), self._results, self._notes]
        self._area = scrolling(column(*parts, None, margin=12))
        self.setLayout(column(self._area))
        # Tab goes from one text straight to the next, and reaches the links after them.
        links = self.stale.holds, self.phrases["impression"], self.phrases["findings"], self.use_reason
        for first, second in pairwise((*self.texts.values(), *links)):
            self.setTabOrder(first, second)
        self.setFocusProxy(self.texts["findings"])
        editor.opened.connect(self._clear)

    def show_report(self, report: Report, reading: Reading) -> None:
        choice = reading.final
        (self.own if choice.origin is Origin.READER else self.automatic).setChecked(True)
        self.standard.put(choice.standard)
        if choice.origin is Origin.READER and choice.months != typed_months(self.years, self.months):
            years, months = (None, None) if choice.months is None else divmod(choice.months, 12)
            self.years.put(years)
            self.months.put(months)
        elif choice.origin is not Origin.READER and self._shows_atlas_age:
            self._clear_age()  # It would otherwise pass for a typed age, in any standard and for either sex.
        self._shows_atlas_age = choice.atlas_sex is not None
        self._final.setEnabled(self.editor.is_editable)
        for name, box in self.texts.items():
            box.setReadOnly(not self.editor.is_editable)
            if box.toPlainText() != getattr(reading, name):
                with QSignalBlocker(box):
                    box.setPlainText(getattr(reading, name))
        is_editable, reason = self.editor.is_editable, reading.header_study.reason
        is_offered = is_editable and bool(reason) and not (reading.indication.strip() or report.is_anonymous)
        self._reason.put(tr("From the header: {reason}", reason=reason) if is_offered else "")
        self.use_reason.setVisible(is_offered)
        self.draft.setEnabled(self._can_draft())
        for link in (self.draft, *self.phrases.values()):
            link.setVisible(is_editable)
        self.stale.setVisible(report.is_impression_stale and is_editable)
        self.family.put(report)
        self._results.put(report.results)
        self._notes.put("\n".join(map(say, (*report.changes, *report.signing, *report.notes))))

    def start(self) -> None:
        super().start()
        self.texts["findings"].moveCursor(QTextCursor.MoveOperation.End)

    def _can_draft(self) -> bool:
        report = self.editor.report
        return bool(self.editor.is_editable and report and report.final and not report.is_pending)

    def _draft_impression(self) -> None:
        if (report := self.editor.report) and self._can_draft():
            language, box = self._preferences.settings.report_language, self.texts["impression"]
            self.editor.apply(lambda reading: with_draft(reading, report, language))
            self.wanted.emit()
            box.setFocus()
            box.moveCursor(QTextCursor.MoveOperation.End)
            self._area.ensureWidgetVisible(box)

    def _take_reason(self) -> None:
        self.editor.apply(lambda reading: replace(reading, indication=reading.header_study.reason))

    def _choose_own(self) -> None:
        self.own.setChecked(True)
        self._choose()

    def _choose_standard(self) -> None:
        """Gives up an age from the atlas for another standard, because its pictures show Greulich-Pyle ages."""
        if self._shows_atlas_age and self.standard.value != GREULICH_PYLE:
            self.automatic.setChecked(True)
        self._choose()

    def _choose(self) -> None:
        if self.own.isChecked():
            choice = FinalChoice(Origin.READER, self.standard.value, typed_months(self.years, self.months))
            # An age from the atlas stays marked as such until it is changed.
            if self.editor.reading and replace(self.editor.reading.final, atlas_sex=None) != choice:
                self.editor.edit("own age", final=choice)
        else:
            self.editor.edit(final=FinalChoice(Origin.NETWORKS, self.standard.value))

    def _write(self, name: str) -> None:
        self.editor.edit(name, **{name: self.texts[name].toPlainText()})

    def _clear_age(self) -> None:
        self.years.put(None)
        self.months.put(None)

    def _clear(self) -> None:
        """Empties the fields and their own undo, so that nothing typed for one child is offered for the next."""
        self._clear_age()
        for box in self.texts.values():
            with QSignalBlocker(box):
                box.setPlainText("")
