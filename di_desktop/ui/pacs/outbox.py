"""Each object that was or is to be sent, with its outcome."""

from contextlib import suppress
from datetime import datetime

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.records.outbox import OutboxItem, ParcelState, Removal
from di_desktop.ui import theme
from di_desktop.ui.desk import Desk
from di_desktop.ui.language import say, tr
from di_desktop.ui.pacs.delivery import filed_under
from di_desktop.ui.widgets import Dialog, Text, button, column, row, table
from di_desktop.ui.worklist.wording import dotted, title_of
from di_desktop.workflow.studies.editing import lines, load
from di_desktop.workflow.studies.sending import KIND_NAMES, mark_removed, recent, retry

_MOST_SHOWN = 1000
_OUTCOME = 3


class OutboxDialog(Dialog):
    def __init__(self, desk: Desk, parent: QWidget) -> None:
        super().__init__(parent, tr("Outbox"))
        self._desk = desk
        self._parcels: list[OutboxItem] = []
        self.table = table(tr("Study"), tr("Version"), tr("Object"), tr("Outcome"), stretched=_OUTCOME)
        self.table.header().setResizeContentsPrecision(30)
        self.detail, self.again = Text(), button(tr("Send the unsent now"), self._send_again)
        self.detail.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.removed = button(tr("This version has been removed"), self._mark_removed)
        foot = row(self.again, self.removed, None, button(tr("Close"), self.reject))
        self.setLayout(column(self.table, self.detail, foot, margin=14, spacing=10))
        self.resize(min(parent.width() - 30, 980), min(parent.height() - 30, 520))
        self.table.itemSelectionChanged.connect(self._explain)
        desk.exchange.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        desk, place = self._desk, max(self.table.currentIndex().row(), 0)
        parcels = recent(desk.archive)[:_MOST_SHOWN]
        studies = {line.id: line for line in lines(desk.archive, {parcel.study for parcel in parcels})}
        self.table.clear()
        self._parcels = [parcel for parcel in parcels if parcel.study in studies]
        for parcel in self._parcels:
            line = studies[parcel.study]
            outcome, colour = _outcome(parcel)
            title, kind = title_of(line, desk.editor.is_identity_hidden), say(KIND_NAMES[parcel.kind])
            item = QTreeWidgetItem(self.table, [title, str(parcel.version), kind, outcome])
            item.setForeground(_OUTCOME, QColor(colour))
        self.removed.setVisible(any(parcel.removal is Removal.DUE for parcel in self._parcels))
        if current := self.table.topLevelItem(place):
            self.table.setCurrentItem(current)
        else:
            self.detail.setText(tr("Nothing has been queued. A report joins the outbox when you sign or send it."))
        self.again.setEnabled(bool(desk.settings.pacs.server and self._unsent_studies()))

    def _explain(self) -> None:
        for item in self.table.selectedItems():
            parcel = self._parcels[self.table.indexOfTopLevelItem(item)]
            filed = ""
            if parcel.removal is Removal.DUE and not self._desk.editor.is_identity_hidden:
                with suppress(ProductError):  # the UID is enough to find it
                    filed = filed_under(load(self._desk.archive, parcel.study).reading)
            self.detail.setText("\n".join(filter(None, (item.text(_OUTCOME), filed, f"SOP Instance UID {parcel.uid}"))))
            self.removed.setEnabled(parcel.removal is Removal.DUE)

    def _mark_removed(self) -> None:
        desk, chosen = self._desk, self._parcels[self.table.currentIndex().row()]
        removed = [each for each in self._parcels if (each.study, each.version) == (chosen.study, chosen.version)]
        desk.saving.worker.run(
            lambda: mark_removed(desk.archive, removed), lambda _: desk.exchange.send(), desk.news.fail
        )
        desk.saving.sync()

    def _unsent_studies(self) -> set[int]:
        return {each.study for each in self._parcels if each.state in (ParcelState.QUEUED, ParcelState.HELD)}

    def _send_again(self) -> None:
        desk, studies = self._desk, self._unsent_studies()
        desk.saving.worker.run(lambda: retry(desk.archive, studies), lambda _: desk.exchange.send(), desk.news.fail)


def _outcome(parcel: OutboxItem) -> tuple[str, str]:
    if parcel.removal is Removal.DUE:
        doubt = "" if parcel.state is ParcelState.SENT else tr("Not confirmed, but it may have arrived")
        return dotted(tr("Remove it from the PACS"), doubt), theme.DANGER
    if parcel.removal is Removal.DONE:
        return tr("Removed from the PACS"), theme.MUTED
    if parcel.state is ParcelState.SENT:
        return tr("Stored in the PACS"), theme.GOOD
    if parcel.state is ParcelState.CANCELLED:
        return tr("Cancelled. The PACS did not confirm it.") if parcel.attempts else tr("Cancelled."), theme.MUTED
    if parcel.state is ParcelState.HELD:
        return tr("Held. {cause}", cause=parcel.outcome), theme.DANGER
    if parcel.outcome and parcel.due:
        when = f"{datetime.fromtimestamp(parcel.due):%H:%M:%S}"
        return tr("Next try at {time}. {cause}", time=when, cause=parcel.outcome), theme.WARNING
    return tr("Waiting"), theme.MUTED
