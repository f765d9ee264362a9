"""Refits the 11 lines on a department's own graded hands, and compares them before they are adopted."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QTreeWidgetItem,
    QWidget,
)

from di_desktop.clinical.chn_fits.files import active_fits, site_fits_path
from di_desktop.clinical.chn_fits.fitting import GradedHand
from di_desktop.domain.errors import ProductError
from di_desktop.domain.fits import Fits
from di_desktop.domain.messages import Message
from di_desktop.networks.description import shipped_version
from di_desktop.records.archive import Archive
from di_desktop.records.department import Role
from di_desktop.reports.wording import figure
from di_desktop.settings.preferences import Settings
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, Text, button, column, form, row, table
from di_desktop.ui.dialogs.files import ask_for_file
from di_desktop.ui.state.refitting import Refitting
from di_desktop.ui.state.saving import Saving
from di_desktop.ui.state.scoring import Scoring
from di_desktop.ui.state.worker import Task
from di_desktop.workflow.site import site_fits
from di_desktop.workflow.site.graded_table import columns, read_graded_table
from di_desktop.workflow.site.refitting import prepared
from di_desktop.workflow.studies.editing import confirmed_worksheets
from di_desktop.workflow.studies.roles import has_role


class SiteFitsDialog(Dialog):
    def __init__(
        self,
        archive: Archive,
        saving: Saving,
        scoring: Scoring,
        refitting: Refitting,
        settings: Settings,
        parent: QWidget,
    ) -> None:
        super().__init__(parent, tr("The site’s own CHN fits"))
        self._archive, self._saving, self._scoring = archive, saving, scoring
        self._refitting, self._settings = refitting, settings
        self._may_adopt = has_role(saving.user, Role.ADMINISTRATOR)
        self._task: Task | None = None
        self._hands: list[GradedHand] = []
        self._rest: Iterator[GradedHand | Message] = iter(())
        self._proposed: Fits | None = None
        self.name = QLineEdit(settings.department or tr("Our department"))
        self.state, self.in_use = Text(), Text(tone="muted")
        self.comparison, self.left_out = table(""), QPlainTextEdit(readOnly=True)
        self.left_out.setMaximumHeight(70)
        self._progress = QProgressBar(textVisible=False)
        self.adopt = button(tr("Adopt these fits"), self._adopt_proposed)
        self.revert = button(tr("Return to the built-in fits"), lambda: self._adopt(None))
        self.from_worksheets = button(tr("From confirmed worksheets"), self._read_worksheets)
        sources = row(button(tr("From a CSV file…"), self._choose_table), self.from_worksheets, None)
        hint = Text(
            tr("The CSV file has one row for each image, and these columns: {names}", names=", ".join(columns())),
            "muted",
        )
        fields = form((tr("Name in reports"), self.name), (tr("Graded hands"), sources))
        rights = Text("" if self._may_adopt else tr("Only an administrator can change them."), "muted", wrap=False)
        foot = row(self.revert, None, rights, self.adopt, button(tr("Close"), self.reject))
        parts = fields, hint, self._progress, self.state, self.left_out, self.comparison, self.in_use, foot
        self.setLayout(column(*parts, margin=14, spacing=8))
        self.resize(860, min(parent.height() - 30, 680))
        self.finished.connect(self._reset)
        refitting.changed.connect(self._show_prepared)
        self._reset()
        self._show_in_use()
        self._show_prepared()

    def read_table(self, name: str) -> None:
        self._reset()
        scoring, encoding = self._scoring, self._settings.undeclared_encoding

        def begin() -> tuple[int, Iterator[GradedHand | Message]]:
            files = read_graded_table(Path(name))
            return len(files), site_fits.hands_from_files(files, scoring.analyser(), encoding)

        self._run(begin, self._begun)

    def _show_prepared(self) -> None:
        """Shows the proposal that the service has prepared, unless the reader has begun one of their own."""
        if self._task is None and self._proposed is None and (proposal := prepared(shipped_version())):
            self.name.setText(proposal.fits.name)
            self._compare(proposal)

    def _choose_table(self) -> None:
        ask_for_file(self, tr("Graded hands"), self.read_table, "CSV (*.csv)")

    def _read_worksheets(self) -> None:
        self._reset()

        def begin() -> tuple[int, Iterator[GradedHand | Message]]:
            self._saving.drafts.store()
            record_ids = confirmed_worksheets(self._archive)
            return len(record_ids), site_fits.hands_from_worksheets(self._archive, record_ids, self._scoring.analyser())

        self._run(begin, self._begun)

    def _run(self, work: Callable[[], object], done: Callable[[Any], None]) -> None:
        self._progress.show()
        self._task = self._scoring.worker.run(work, done, self._failed)

    def _begun(self, begun: tuple[int, Iterator[GradedHand | Message]]) -> None:
        count, self._rest = begun
        self._progress.setRange(0, count)
        self._progress.setValue(0)
        self._score_next()

    def _score_next(self) -> None:
        """Scores one hand in each task, so that closing waits for no more than one."""
        rest = self._rest
        self._run(lambda: next(rest, None), self._scored)

    def _scored(self, outcome: GradedHand | Message | None) -> None:
        if outcome is None:
            self._propose(self._hands)
            return
        if isinstance(outcome, Message):
            self.left_out.show()
            self.left_out.appendPlainText(say(outcome))
        else:
            self._hands.append(outcome)
        self._progress.setValue(self._progress.value() + 1)
        self.state.put(tr("Hands scored: {count}", count=len(self._hands)), "plain")
        self._score_next()

    def _propose(self, hands: list[GradedHand]) -> None:
        name = self.name.text()
        self._run(lambda: site_fits.propose(name, hands, shipped_version()), self._compare)

    def _compare(self, proposal: site_fits.Proposal) -> None:
        self._progress.hide()
        self._proposed = proposal.fits
        self.adopt.setEnabled(self._may_adopt)
        self.comparison.setHeaderLabels([say(heading) for heading in proposal.comparison.headings])
        self.comparison.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.comparison.header().setStretchLastSection(True)
        for number, cells in enumerate(proposal.comparison.rows):
            item = QTreeWidgetItem(self.comparison, list(map(say, cells)))
            for place in range(len(cells)):
                item.setForeground(place, QColor(theme.MUTED if number % 2 else theme.TEXT))
        text = tr(
            "Mean error on your hands, in CHN points: {own} with the new fits, {shipped} with the built-in ones.",
            own=figure(proposal.site_error, ".2f"),
            shipped=figure(proposal.shipped_error, ".2f"),
        )
        self.state.put(text, "good" if proposal.site_error < proposal.shipped_error else "warning")

    def _adopt_proposed(self) -> None:
        if self._proposed:
            self._adopt(replace(self._proposed, name=self.name.text().strip() or self._proposed.name))

    def _adopt(self, fits: Fits | None) -> None:
        if self._saving.user:
            adopt = partial(site_fits.adopt, fits, self._archive)
            self._task = self._saving.worker.run(adopt, self._adopted, self._failed)
        else:
            try:
                self._adopted(site_fits.adopt(fits))
            except ProductError as error:
                self._failed(error)
        self._saving.sync()  # An open draft that waited for these fits gets its estimate.

    def _adopted(self, former: Path | None) -> None:
        if former:
            self.state.put(tr("The former fits are kept as {path}.", path=former), "plain")
        self._show_in_use()
        self._refitting.look_again()
        self._scoring.retry()  # Damaged fits may have stopped the scoring.

    def _show_in_use(self) -> None:
        self.revert.setEnabled(self._may_adopt and site_fits_path().exists())
        try:
            fits = active_fits(shipped_version())
            if fits.model_version == shipped_version():
                text = tr("New readings use “{name}”. Earlier ones keep their fits.", name=fits.name)
                self.in_use.put(text, "muted")
            else:
                text = tr(
                    "“{name}” belongs to an earlier model, and gives no CHN estimates. "
                    "Adopt new fits, or return to the built-in ones.",
                    name=fits.name,
                )
                self.in_use.put(text, "warning")
        except ProductError as error:
            self.in_use.put(say(error.message), "warning")

    def _failed(self, error: ProductError) -> None:
        self._progress.hide()
        self.state.put(say(error.message), "warning")

    def _reset(self) -> None:
        if self._task:
            self._task.cancel()
        self._hands, self._proposed = [], None
        self.adopt.setEnabled(False)
        self.comparison.clear()
        self.state.put("")
        self.left_out.clear()
        self.left_out.hide()
        self._progress.setRange(0, 0)
        self._progress.hide()
