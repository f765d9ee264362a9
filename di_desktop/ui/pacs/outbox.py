"""Each object that was or is to be sent, with its outcome."""

from datetime import datetime

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from di_desktop.records.outbox import Parcel, ParcelState
from di_desktop.records.record import State
from di_desktop.ui import theme
from di_desktop.ui.desk import Desk
from di_desktop.ui.language import say, tr
from di_desktop.ui.widgets import Dialog, Text, button, column, row, table
from di_desktop.ui.worklist.wording import title_of
from di_desktop.workflow.sending import KIND_NAMES, recent, retry
from di_desktop.workflow.studies import lines

_MOST_SHOWN = 1000
_OUTCOME = 3


class OutboxDialog(Dialog):
    def __init__(self, desk: Desk, parent: QWidget) -> None:
        super().__init__(parent, tr("Outbox"))
        self._desk = desk
        self._parcels: list[Parcel] = []
        self.table = table(tr("Study"), tr("Version"), tr("Object"), tr("Outcome"), stretched=_OUTCOME)
        self.table.header().setResizeContentsPrecision(30)
        self.detail, self.again = Text(), button(tr("Send the unsent now"), self._send_again)
        self.detail.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        foot = row(self.again, None, button(tr("Close"), self.reject))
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
            outcome, colour = _outcome(parcel, line.state is State.WITHDRAWN)
            title, kind = title_of(line, desk.editor.is_identity_hidden), say(KIND_NAMES[parcel.kind])
            item = QTreeWidgetItem(self.table, [title, str(parcel.version), kind, outcome])
            item.setForeground(_OUTCOME, QColor(colour))
        if current := self.table.topLevelItem(place):
            self.table.setCurrentItem(current)
        else:
            self.detail.setText(tr("Nothing has been queued. A report joins the outbox when you sign or send it."))
        self.again.setEnabled(bool(desk.settings.pacs.server and self._unsent_studies()))

    def _explain(self) -> None:
        for item in self.table.selectedItems():
            uid = self._parcels[self.table.indexOfTopLevelItem(item)].uid
            self.detail.setText(f"{item.text(_OUTCOME)}\nSOP Instance UID {uid}")

    def _unsent_studies(self) -> set[int]:
        return {each.study for each in self._parcels if each.state in (ParcelState.QUEUED, ParcelState.HELD)}

    def _send_again(self) -> None:
        desk, studies = self._desk, self._unsent_studies()
        desk.saving.worker.run(lambda: retry(desk.archive, studies), lambda _: desk.exchange.send(), desk.news.fail)


def _outcome(parcel: Parcel, is_withdrawn: bool) -> tuple[str, str]:
    if is_withdrawn and parcel.attempts:
        return tr("Remove it from the PACS"), theme.DANGER
    if parcel.state is ParcelState.SENT:
        return tr("Stored in the PACS"), theme.GOOD
    if parcel.state is ParcelState.CANCELLED:
        return tr("Cancelled."), theme.MUTED
    if parcel.state is ParcelState.HELD:
        return tr("Held. {cause}", cause=parcel.outcome), theme.DANGER
    if parcel.outcome and parcel.due:
        when = f"{datetime.fromtimestamp(parcel.due):%H:%M:%S}"
        return tr("Next try at {time}. {cause}", time=when, cause=parcel.outcome), theme.WARNING
    return tr("Waiting"), theme.MUTED
