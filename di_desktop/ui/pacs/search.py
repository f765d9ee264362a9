"""Searches the PACS and fetches from it."""

from collections.abc import Callable
from functools import partial
from threading import Event

from PySide6.QtWidgets import QLineEdit, QTreeWidgetItem, QWidget
from shiboken6 import isValid

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.domain.reading import Reading
from di_desktop.pacs.interface import Answer, FoundStudy, Pacs, Query
from di_desktop.reports.wording import SEX_NAMES, person_name
from di_desktop.service.fetching import Fetched
from di_desktop.ui.common.fields import date_field
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, Text, button, column, form, mask, row, table
from di_desktop.ui.dialogs.progress import JobProgress
from di_desktop.ui.state.notifications import Notifications
from di_desktop.ui.state.opening import Opening
from di_desktop.ui.state.pacs import PacsConnection
from di_desktop.ui.state.worker import Task

_HIDDEN = "•••"


class SearchDialog(Dialog):
    """Lists what the PACS finds. Closing it stops a search, but a retrieval goes on in the status bar."""

    def __init__(
        self, pacs: PacsConnection, opening: Opening, notifications: Notifications, is_hidden: bool, parent: QWidget
    ) -> None:
        super().__init__(parent, tr("Search the PACS"))
        self._pacs, self._opening, self._notifications = pacs, opening, notifications
        self._is_hidden, self._cancel = is_hidden, Event()
        self._task: Task | None = None
        self._found: tuple[FoundStudy, ...] = ()
        self._opens_first = True
        self.name, self.id, self.accession = (QLineEdit() for _ in range(3))
        self.since, self.until, self.state = date_field(), date_field(), Text(tone="muted")
        mask((self.name, self.id, self.accession, self.since, self.until), is_hidden)
        headings = tr("Name"), tr("Patient ID"), tr("Date of birth"), tr("Sex"), tr("Date")
        self.results = table(*headings, tr("Description"), tr("Modality"), tr("Accession number"), stretched=5)
        self.results.header().setResizeContentsPrecision(30)
        self.results.setSelectionMode(self.results.SelectionMode.ExtendedSelection)
        self.go, self.stop = button(tr("Search"), self.search), button(tr("Stop"), self._stop)
        self.fetch = button(tr("Fetch"), self._fetch)
        self.go.setObjectName("primary")
        self.fetch.setObjectName("primary")
        who = form((tr("Name"), self.name), (tr("Patient ID"), self.id))
        dates = row(self.since, Text("–"), self.until)
        what = form((tr("Accession number"), self.accession), (tr("Date of exposure"), dates))
        head = row(who, what, column(self.go, self.stop), spacing=18)
        foot = row(self.state, JobProgress(pacs.fetching, self), self.fetch, button(tr("Close"), self.reject))
        foot.setStretch(0, 1)
        self.setLayout(column(head, self.results, foot, margin=14, spacing=10))
        self.resize(min(parent.width() - 30, 1040), min(parent.height() - 30, 600))
        for typed in (self.name, self.id, self.accession, self.since, self.until):
            typed.returnPressed.connect(self.search)
        self.results.itemActivated.connect(self._fetch)
        self.results.itemSelectionChanged.connect(self._enable)
        pacs.fetching.changed.connect(self._enable)
        self.finished.connect(self._stop)
        self._enable()

    def search(self) -> None:
        query = Query(self.name.text(), self.id.text(), self.accession.text(), self.since.value, self.until.value)
        if self.since.is_unreadable or self.until.is_unreadable:
            self.state.put(tr("Write a date as 2015-03-31, and none in the future."), "warning")
        else:
            self._opens_first = True
            self._ask(lambda pacs, cancel: pacs.search(query, cancel))

    def look_for_earlier_hands(self, reading: Reading) -> None:
        """Searches for the child's earlier hands. Those that are fetched do not take the open record's place."""
        self.id.setText(reading.patient.id)
        self.until.put(reading.study.exposure_date)
        self._opens_first = False

        def ask(pacs: Pacs, cancel: Event) -> Answer:
            from di_desktop.pacs.queries import earlier_hands  # pydicom is slow to import.

            return earlier_hands(pacs, reading.patient, reading.study, cancel)

        self._ask(ask)

    def _ask(self, ask: Callable[[Pacs, Event], Answer]) -> None:
        self._stop()
        self.results.clear()
        self._cancel = cancel = Event()
        self._task = self._pacs.ask(lambda pacs: ask(pacs, cancel), self._show, self._failed)
        self.state.put(tr("Searching…"), "muted")
        self._enable()

    def _stop(self) -> None:
        self._cancel.set()
        if self._task:
            self._task.cancel()
            self.state.put(tr("Cancelled."), "muted")
        self._task = None
        self._enable()

    def _show(self, answer: Answer) -> None:
        self._task, self._found = None, answer.studies
        self.results.addTopLevelItems([QTreeWidgetItem(self._cells(each)) for each in answer.studies])
        if not answer.is_complete:
            self.state.put(
                tr("More studies may match than these {count}. Narrow the search.", count=len(self._found)), "warning"
            )
        else:
            count = len(self._found)
            self.state.put(tr("Studies: {count}", count=count) if count else tr("No study matches."), "muted")
        if first := self.results.topLevelItem(0):
            self.results.setCurrentItem(first)
            self.results.setFocus()
        self._enable()

    def _cells(self, found: FoundStudy) -> list[str]:
        patient, study = found.patient, found.study

        def private(value: object) -> str:
            return _HIDDEN if self._is_hidden else " ".join(str(value or "").split())

        return [
            *map(private, (person_name(patient.name), patient.id, patient.birth_date)),
            say(SEX_NAMES[patient.sex]),
            *map(private, (study.exposure_date, study.description)),
            " ".join(found.modalities),
            private(study.accession_number),
        ]

    def _failed(self, error: ProductError) -> None:
        self._task = None
        self.state.put(say(error.message), "warning")
        self._enable()

    def _enable(self) -> None:
        self.stop.setEnabled(self._task is not None)
        self.fetch.setEnabled(self.results.selectionModel().hasSelection() and not self._pacs.fetching.current)

    def _fetch(self) -> None:
        rows = sorted(index.row() for index in self.results.selectionModel().selectedRows())
        if rows and self.fetch.isEnabled():
            take_first = self._opening.expect_arrival() if self._opens_first else None
            self.state.put("")
            self._pacs.fetch([self._found[each] for each in rows], partial(self._fetched, take_first))

    def _fetched(self, take_first: Callable[[int], None] | None, fetched: Fetched) -> None:
        notifications, count = self._notifications, msg("Images fetched: {count}.", count=len(set(fetched.record_ids)))
        outcome = count
        for problem in dict.fromkeys(fetched.problems):
            outcome = msg("{count} {cause}", count=count, cause=problem)
            notifications.alert(outcome)
        notifications.announced.emit(count)
        if not (isValid(self) and self.isVisible()):
            return
        if fetched.problems or not fetched.record_ids or fetched.was_stopped:
            self.state.put(say(outcome), "warning")
            return
        self.accept()
        if take_first:
            take_first(fetched.record_ids[0])
