"""Exports several records, and backs up the archive, as jobs that show their progress."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject

from di_desktop.domain.messages import Message, msg
from di_desktop.records.archive import Archive
from di_desktop.records.backup import back_up
from di_desktop.records.record import WorklistRow
from di_desktop.ui.common.wording import title_of
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.jobs import Job, Jobs
from di_desktop.ui.state.notifications import Notifications
from di_desktop.workflow.exports.from_archive import Steps
from di_desktop.workflow.studies.drafts import Drafts
from di_desktop.workflow.studies.editing import worklist_rows
from di_desktop.workflow.studies.trail import Output, note_export

Export = Callable[[Archive, Sequence[int]], Steps]


class _Outcome(NamedTuple):
    tried: int
    failures: dict[int, Message]
    failed_entries: list[WorklistRow]


class Exporting(Jobs):
    def __init__(
        self, editor: Editor, archive: Archive, drafts: Drafts, notifications: Notifications, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._editor, self._archive, self._drafts, self._notifications = editor, archive, drafts, notifications

    def export(self, record_ids: Sequence[int], export: Export) -> None:
        self.start(msg("Exporting"), partial(self._export, record_ids, export), self._tell, self._notifications.fail)

    def back_up(self, name: str) -> None:
        done = msg("The archive has been copied to {path} and the copy checked.", path=name)
        self.start(
            msg("Backing up"),
            lambda _: self._back_up(Path(name)),
            lambda _: self._notifications.announced.emit(done),
            self._notifications.fail,
        )

    def _back_up(self, path: Path) -> None:
        back_up(self._archive.folder, path)
        note_export(self._archive, None, Output.BACKUP)

    def _export(self, record_ids: Sequence[int], export: Export, job: Job) -> _Outcome:
        self._drafts.require_stored(record_ids)
        tried, failures = 0, {}
        with closing(export(self._archive, record_ids)) as steps:
            for tried, (record_id, failure) in enumerate(steps, 1):
                if failure:
                    failures[record_id] = failure
                job.advance(tried, len(record_ids))
                if job.stop.is_set():
                    break
        return _Outcome(tried, failures, worklist_rows(self._archive, failures) if failures else [])

    def _tell(self, outcome: _Outcome) -> None:
        failures, is_hidden = outcome.failures, self._editor.is_identity_hidden
        self._notifications.announced.emit(msg("Studies exported: {count}.", count=outcome.tried - len(failures)))
        if failures:
            details = [(title_of(entry, is_hidden), failures[entry.id]) for entry in outcome.failed_entries]
            self._notifications.alert(msg("Studies that were not exported: {count}.", count=len(failures)), details)
