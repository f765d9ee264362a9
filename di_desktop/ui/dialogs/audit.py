"""Audits the archive in the background, shows the result, and saves it as a CSV or a PDF."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from threading import Event
from typing import TypeVar

from PySide6.QtWidgets import QListWidget, QProgressBar, QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.records.archive import Archive
from di_desktop.reports.audit.build import TITLE, Audit, build_audit
from di_desktop.reports.audit.findings import Period
from di_desktop.settings.preferences import Settings
from di_desktop.ui.common.fields import date_field
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, Text, button, column, row
from di_desktop.ui.dialogs.audit_section import SectionView
from di_desktop.ui.dialogs.files import ask_for_file, ask_where_to_save
from di_desktop.ui.state.jobs import Job, Jobs
from di_desktop.workflow.audit.independent import COLUMNS, ReadingsTable
from di_desktop.workflow.audit.run import Target, audit_archive, checked_period, target, write_pdf

Result = TypeVar("Result")
Advance = Callable[[int, int], None]

_LEAST_LIST_WIDTH = 220
_STOPPED = msg("The audit was stopped.")


class AuditDialog(Dialog):
    def __init__(self, archive: Archive, jobs: Jobs, settings: Settings, parent: QWidget) -> None:
        super().__init__(parent, say(TITLE))
        self._archive, self._jobs, self._settings = archive, jobs, settings
        self._audit: Audit | None = None
        self._period = Period()
        self._readings: Path | None = None
        self._stop = Event()
        """Setting it ends the work that was begun last, and keeps its outcome from being shown."""
        self.since, self.until = date_field(), date_field()
        for field, name in ((self.since, tr("Exposures from")), (self.until, tr("up to"))):
            field.setAccessibleName(name)
            field.setFixedWidth(120)
            field.returnPressed.connect(self._update)
        self._choose = button(tr("Independent readings…"), self._ask_for_readings)
        self._choose.setToolTip(tr("A CSV table with these columns: {columns}", columns=", ".join(COLUMNS)))
        self._forget = button(tr("Without the table"), partial(self._use_readings, None))
        self.status, self._progress = Text(), QProgressBar(textVisible=False)
        self._progress.setFixedWidth(160)
        self.contents, self.section = QListWidget(), SectionView()
        self.contents.setFixedWidth(_LEAST_LIST_WIDTH)
        self.contents.currentRowChanged.connect(self._show_section)
        self._savers = [
            button(tr("Save PDF…"), partial(self._ask_where, ".pdf", self._save_pdf)),
            button(tr("Save CSV with patient IDs…"), partial(self._ask_where, ".csv", self._save_csv)),
        ]
        period = Text(tr("Exposures from"), wrap=False), self.since, Text(tr("up to"), wrap=False), self.until
        head = row(*period, button(tr("Update"), self._update), None, self._choose, self._forget)
        foot = row(self.status, self._progress, *self._savers, button(tr("Close"), self.reject))
        foot.setStretch(0, 1)
        body = row(self.contents, self.section)
        body.setStretch(1, 1)
        self.setLayout(column(head, body, foot, margin=14, spacing=10))
        self.resize(min(parent.width() - 30, 1200), min(parent.height() - 30, 760))
        jobs.changed.connect(self._show_progress)
        self.finished.connect(self._stop_work)
        self._update()

    def _ask_for_readings(self) -> None:
        ask_for_file(self, tr("Independent readings"), self._use_readings, "CSV (*.csv *.tsv *.txt)")

    def _use_readings(self, name: str | None) -> None:
        self._readings = Path(name) if name else None
        self._update()

    def _update(self) -> None:
        self._forget.setVisible(self._readings is not None)
        self._stop_work()
        self._show(None)
        if self.since.is_unreadable or self.until.is_unreadable:
            self._end(msg("Give each date as YYYY-MM-DD and not in the future, or leave it empty."), is_failure=True)
            return
        self._period = period = Period(self.since.value, self.until.value)
        archive, settings, path = self._archive, self._settings, self._readings

        def work(advance: Advance) -> Audit:
            readings = ReadingsTable(path, period) if path else None
            return build_audit(audit_archive(archive, settings, checked_period(period), readings, advance=advance))

        self._start(work, self._show)

    def _ask_where(self, suffix: str, save: Callable[[Target, Advance], object]) -> None:
        def write(name: str, advance: Advance) -> Message:
            with target(Path(name)) as opened:
                save(opened, advance)
            if opened.earlier:
                return msg("Written: {path}. The earlier file is kept as {earlier}.", path=name, earlier=opened.earlier)
            return msg("Written: {path}", path=name)

        proposal = Path.home() / f"bone-age-audit_{date.today()}{suffix}"
        ask_where_to_save(self, say(TITLE), lambda name: self._start(partial(write, name), self._end), proposal, False)

    def _save_csv(self, table: Target, advance: Advance) -> None:
        audit_archive(self._archive, self._settings, self._period, table=table, advance=advance)

    def _save_pdf(self, document: Target, _: Advance) -> None:
        assert self._audit
        write_pdf(self._archive, self._audit, self._settings, document)

    def _start(self, work: Callable[[Advance], Result], done: Callable[[Result], object]) -> None:
        self._stop = stop = Event()

        def run(job: Job) -> Result:
            def advance(count: int, total: int) -> None:
                if stop.is_set() or job.stop.is_set():
                    raise ProductError(_STOPPED)
                job.advance(count, total)

            advance(0, 0)
            return work(advance)

        self._set_busy(True)
        self.status.setText(tr("Reading the archive"))
        self._jobs.start(
            msg("Reading the archive"),
            run,
            lambda result: None if stop.is_set() else done(result),
            lambda error: None if stop.is_set() else self._end(error.message, is_failure=True),
        )

    def _show(self, audit: Audit | None) -> None:
        self.contents.clear()
        self._audit = audit
        if audit:
            self.contents.addItems([say(section.title) for section in audit.sections])
            self.contents.setFixedWidth(max(self.contents.sizeHintForColumn(0) + 24, _LEAST_LIST_WIDTH))
            self.contents.setCurrentRow(1 if self._readings else 0)
            self._end(audit.scope)

    def _show_section(self, place: int) -> None:
        self.section.put(self._audit.sections[place] if self._audit and place >= 0 else None)

    def _end(self, outcome: Message, is_failure: bool = False) -> None:
        self._set_busy(False)
        self.status.put(say(outcome), "warning" if is_failure else "plain")

    def _set_busy(self, is_busy: bool) -> None:
        self._progress.setVisible(is_busy)
        for saver in self._savers:
            saver.setEnabled(self._audit is not None and not is_busy)

    def _show_progress(self) -> None:
        if job := self._jobs.current:
            self._progress.setRange(0, job.total)
            self._progress.setValue(job.done)

    def _stop_work(self) -> None:
        self._stop.set()
