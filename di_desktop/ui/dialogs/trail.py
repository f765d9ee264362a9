"""Shows the audit trail of one record, or of the whole archive."""

import re

from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.records.archive import Archive
from di_desktop.records.department import TrailEntry
from di_desktop.reports.wording import STANDARD_NAMES, listed, verbatim
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, Text, button, column, row, table, tip
from di_desktop.ui.common.wording import dotted, title_of
from di_desktop.ui.state.worker import Task, Worker
from di_desktop.workflow.studies.sending import KIND_NAMES
from di_desktop.workflow.studies.trail import PAGE, Action, Output, Page, trail_page

ACTION_NAMES: dict[str, Message] = {
    Action.RECEIVED: msg("Added to the archive"),
    Action.IMPORTED: msg("Moved in from another archive"),
    Action.SCORED: msg("Read by the AI"),
    Action.OPENED: msg("Opened"),
    Action.TAKEN_OVER: msg("Took over from"),
    Action.CHANGED: msg("Changed"),
    Action.SUBMITTED: msg("Submitted for review"),
    Action.VOIDED: msg("Took out of review"),
    Action.RETURNED: msg("Returned to the writer"),
    Action.SIGNED: msg("Signed"),
    Action.AMENDED: msg("Began an amendment"),
    Action.DISCARDED: msg("Discarded the amendment"),
    Action.WITHDRAWN: msg("Withdrew the report"),
    Action.EXPORTED: msg("Exported"),
    Action.QUEUED: msg("Put in the outbox"),
    Action.SENT: msg("Sent to the PACS"),
    Action.DELETED: msg("Deleted"),
    Action.CONFIGURED: msg("Changed the department’s rules"),
    Action.USER_ADDED: msg("Added or changed a user"),
    Action.USER_REMOVED: msg("Removed a user"),
}
_ABOUT_LOGINS = Action.TAKEN_OVER, Action.USER_ADDED, Action.USER_REMOVED
_OUTPUT_NAMES: dict[str, Message] = {
    Output.PDF: verbatim("PDF"),
    Output.DICOM: verbatim("DICOM"),
    Output.CSV: verbatim("CSV"),
    Output.PRINT: msg("Printout"),
    Output.COPY: msg("Copied text"),
    Output.FAMILY_PAGE: msg("Family page"),
    Output.BACKUP: msg("Backup"),
    Output.AUDIT_CSV: msg("Audit table"),
    Output.AUDIT_PDF: msg("Audit report"),
}
_CODE_NAMES: dict[str, Message] = {
    **{str(standard): name for standard, name in STANDARD_NAMES.items()},
    **KIND_NAMES,
    "patient": msg("Patient"),
    "study": msg("Study"),
    "placement": msg("ROIs"),
    "location": msg("ROIs"),
    "assessment": msg("Automatic result"),
    "standard_sex": msg("Sex to score by"),
    "stages": msg("Stages"),
    "final": msg("Final bone age"),
    "indication": msg("Indication"),
    "findings": msg("Findings"),
    "impression": msg("Impression"),
    "conclusion": msg("Conclusion"),
    "growth": msg("Growth"),
    "typed_earlier": msg("Earlier results"),
    "links": msg("Earlier studies"),
    "filing": msg("Whose hand it is"),
    "frame_changes": msg("Frame"),
    "measurements": msg("Measurements"),
    "approved": msg("Approved as reviewer"),
    "preliminary": msg("Preliminary result"),
    "review_required": msg("Review is required"),
    "review_not_required": msg("Review is not required"),
    "site_fits": msg("The site’s own CHN fits"),
    "shipped_fits": msg("The built-in CHN fits"),
}


def what_happened(entry: TrailEntry) -> str:
    """Words an entry. A code that this release does not know is shown as it is."""
    action = ACTION_NAMES.get(entry.action) or verbatim(entry.action)
    if entry.action in _ABOUT_LOGINS:
        return tr("{label}: {value}", label=action, value=entry.detail)
    names = _OUTPUT_NAMES if entry.action == Action.EXPORTED else _CODE_NAMES
    details = [names.get(code) or _worded(code) for code in re.split("[,:] ", entry.detail) if code]
    return tr("{label}: {value}", label=action, value=listed(details)) if details else say(action)


def _worded(code: str) -> Message:
    number = code.removeprefix("version ")
    return msg("Version {number}", number=number) if number != code else verbatim(code)


class TrailDialog(Dialog):
    def __init__(
        self, archive: Archive, worker: Worker, record_id: int | None, is_hidden: bool, parent: QWidget
    ) -> None:
        super().__init__(parent, tr("Audit trail"))
        self._archive, self._worker, self._record_id, self._is_hidden = archive, worker, record_id, is_hidden
        self._before: int | None = None
        self._task: Task | None = None
        self.heading, self.problem = Text(tr("The whole archive"), "heading"), Text(tone="warning")
        self.entries = table(tr("Time"), tr("User"), tr("Computer"), tr("Study"), tr("Action"), stretched=4)
        self.entries.setColumnHidden(0, is_hidden)  # Most studies are read on the day of the exposure.
        self.entries.setColumnHidden(3, record_id is not None)
        self.older = button(tr("Show older entries"), self._read)
        foot = row(self.older, None, button(tr("Close"), self.reject))
        self.setLayout(column(self.heading, self.entries, self.problem, foot, margin=14, spacing=10))
        self.resize(760 if record_id else 1000, min(parent.height() - 30, 560))
        self.finished.connect(self._stop)
        if record_id:
            self.heading.setText(tr("Study {number}", number=record_id))
        self._read()

    def _read(self) -> None:
        self.older.hide()
        self.problem.put("")
        archive, record_id, before = self._archive, self._record_id, self._before
        self._task = self._worker.run(lambda: trail_page(archive, record_id, before), self._show, self._failed)

    def _show(self, page: Page) -> None:
        if self._record_id in page.rows:
            self.heading.setText(title_of(page.rows[self._record_id], self._is_hidden))
        for entry in page.entries:
            who = dotted(entry.name, entry.login if entry.login != entry.name else "")
            cells = f"{entry.at:%Y-%m-%d %H:%M:%S}", who, entry.computer, self._study(entry, page), what_happened(entry)
            QTreeWidgetItem(self.entries, cells).setToolTip(4, tip(cells[4]))
            self._before = entry.id
        self.older.setVisible(len(page.entries) == PAGE)

    def _study(self, entry: TrailEntry, page: Page) -> str:
        if entry.record_id is None:
            return ""
        if (found := page.rows.get(entry.record_id)) is None:
            return tr("Study {number}, deleted", number=entry.record_id)
        return title_of(found, self._is_hidden)

    def _failed(self, error: ProductError) -> None:
        self.problem.put(say(error.message))

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()
