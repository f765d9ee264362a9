"""Lists each object that was or is to be sent, with its outcome."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.domain.reading import Reading
from di_desktop.records.archive import Archive
from di_desktop.records.outbox import DELETED, OutboxItem, OutboxState, Removal
from di_desktop.records.record import WorklistRow
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, Text, button, column, row, table
from di_desktop.ui.common.wording import dotted, title_of
from di_desktop.ui.pacs.delivery import due_for_removal, filed_under
from di_desktop.ui.state.outbox import Outbox
from di_desktop.ui.state.queries import Queries
from di_desktop.ui.state.worker import Task
from di_desktop.workflow.studies.editing import load, worklist_rows
from di_desktop.workflow.studies.sending import KIND_NAMES, recent

_MOST_SHOWN = 1000
_OUTCOME = 3


class _Listing(NamedTuple):
    items: list[OutboxItem]
    entries: dict[int, WorklistRow]
    readings: dict[int, Reading]
    """These are of the records whose objects must be removed from the PACS."""


class OutboxDialog(Dialog):
    def __init__(self, outbox: Outbox, queries: Queries, has_pacs: bool, is_hidden: bool, parent: QWidget) -> None:
        super().__init__(parent, tr("Outbox"))
        self._outbox, self._queries, self._has_pacs, self._is_hidden = outbox, queries, has_pacs, is_hidden
        self._listing = _Listing([], {}, {})
        self._task: Task | None = None
        self.table = table(tr("Study"), tr("Version"), tr("Object"), tr("Outcome"), stretched=_OUTCOME)
        self.table.header().setResizeContentsPrecision(30)
        self.detail, self.again = Text(), button(tr("Send the unsent now"), self._send_again)
        self.detail.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.removed = button(tr("This version has been removed"), self._mark_removed)
        foot = row(self.again, self.removed, None, button(tr("Close"), self.reject))
        self.setLayout(column(self.table, self.detail, foot, margin=14, spacing=10))
        self.resize(min(parent.width() - 30, 980), min(parent.height() - 30, 520))
        self.again.setEnabled(False)
        self.removed.hide()
        self.table.itemSelectionChanged.connect(self._explain)
        outbox.changed.connect(self._refresh)
        self.finished.connect(self._leave)
        self._refresh()

    def _refresh(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = self._queries.ask(_read, self._show)

    def _leave(self) -> None:
        self._outbox.changed.disconnect(self._refresh)
        if self._task:
            self._task.cancel()

    def _show(self, listing: _Listing) -> None:
        place = max(self.table.currentIndex().row(), 0)
        self.table.clear()
        self._listing = listing
        for item in listing.items:
            outcome, colour = _outcome(item)
            entry = listing.entries.get(item.record_id)
            title = title_of(entry, self._is_hidden) if entry else tr("A deleted study")
            version = tr("Preliminary") if item.is_preliminary else str(item.version)
            cells = QTreeWidgetItem(self.table, [title, version, say(KIND_NAMES[item.kind]), outcome])
            cells.setForeground(_OUTCOME, QColor(colour))
        self.removed.setVisible(bool(due_for_removal(listing.items)))
        if current := self.table.topLevelItem(place):
            self.table.setCurrentItem(current)
        else:
            self.detail.setText(tr("Nothing has been queued. A report joins the outbox when you sign or send it."))
        self.again.setEnabled(self._has_pacs and bool(self._unsent_ids()))

    def _explain(self) -> None:
        for cells in self.table.selectedItems():
            item = self._listing.items[self.table.indexOfTopLevelItem(cells)]
            reading, is_due = self._listing.readings.get(item.record_id), item.removal is Removal.DUE
            filed = filed_under(reading) if reading and is_due and not self._is_hidden else ""
            if item.study_uid:
                filed = f"Study Instance UID {item.study_uid}"
            self.detail.setText("\n".join(filter(None, (cells.text(_OUTCOME), filed, f"SOP Instance UID {item.uid}"))))
            self.removed.setEnabled(is_due)

    def _mark_removed(self) -> None:
        items = self._listing.items
        one = items[self.table.currentIndex().row()]
        self._outbox.mark_removed([each for each in items if _version_of(each) == _version_of(one)])

    def _unsent_ids(self) -> set[int]:
        return {each.record_id for each in self._listing.items if each.state in (OutboxState.QUEUED, OutboxState.HELD)}

    def _send_again(self) -> None:
        self._outbox.retry(self._unsent_ids())


def _version_of(item: OutboxItem) -> tuple[int, str, int]:
    return item.record_id, item.study_uid, item.version


def _read(archive: Archive) -> _Listing:
    items = recent(archive)[:_MOST_SHOWN]
    entries, readings = {entry.id: entry for entry in worklist_rows(archive, {item.record_id for item in items})}, {}
    for record_id in {item.record_id for item in due_for_removal(items)}:
        with suppress(ProductError):  # The UID is enough to find the object.
            readings[record_id] = load(archive, record_id).reading
    return _Listing(
        [item for item in items if item.record_id in entries or item.record_id == DELETED], entries, readings
    )


def _outcome(item: OutboxItem) -> tuple[str, str]:
    if item.removal is Removal.DUE:
        doubt = "" if item.state is OutboxState.SENT else tr("Not confirmed, but it may have arrived")
        return dotted(tr("Remove it from the PACS"), doubt), theme.DANGER
    if item.removal is Removal.DONE:
        return tr("Removed from the PACS"), theme.MUTED
    if item.state is OutboxState.SENT:
        return tr("Stored in the PACS"), theme.GOOD
    if item.state is OutboxState.CANCELLED:
        return tr("Cancelled. The PACS did not confirm it.") if item.attempts else tr("Cancelled."), theme.MUTED
    if item.state is OutboxState.HELD:
        return tr("Held. {cause}", cause=item.outcome), theme.DANGER
    if item.outcome and item.due:
        when = f"{datetime.fromtimestamp(item.due):%H:%M:%S}"
        return tr("Next try at {time}. {cause}", time=when, cause=item.outcome), theme.WARNING
    return tr("Waiting"), theme.MUTED
