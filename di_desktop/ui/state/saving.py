"""Keeps the archive and the open record alike. Each edit is stored as it is made, in order, off the GUI thread."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.domain.reading import Reading
from di_desktop.records.archive import Archive
from di_desktop.records.errors import ConnectionLostError, DeletedError
from di_desktop.records.record import WorklistRow
from di_desktop.service.threads import explained
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.worker import Task, Worker
from di_desktop.workflow.studies.case import Case, case_of
from di_desktop.workflow.studies.claims import Claimant, ClaimedError
from di_desktop.workflow.studies.drafts import Drafts
from di_desktop.workflow.studies.editing import delete, worklist_rows
from di_desktop.workflow.studies.trail import note_opened, write_due

Result = TypeVar("Result")


class SaveFailure(NamedTuple):
    error: ProductError
    entry: WorklistRow | None
    """It names the record, and is None if the archive cannot be read either."""


class _Synced(NamedTuple):
    failures: dict[int, SaveFailure]
    case: Case | None = None
    held: int | None = None
    """This window has the claim on this record."""


class Saving(QObject):
    changed = Signal()
    """`drafts.unsaved`, `failures`, `is_offline` or `lost_to` has changed."""
    stored = Signal()
    """The archive has changed."""
    reframed = Signal(int)
    """This record is on screen without its image, because another frame was chosen."""
    failed = Signal(ProductError)

    def __init__(self, editor: Editor, archive: Archive, parent: QObject) -> None:
        super().__init__(parent)
        self.worker, self.drafts, self.user = Worker(self), Drafts(archive), archive.user
        self.failures: dict[int, SaveFailure] = {}
        """They say why these records' edits are not stored."""
        self.is_offline = False
        self.lost_to = ""
        """This is who took the open record over from this window."""
        self._editor, self._archive, self._claimant = editor, archive, Claimant(archive)
        self._task: Task | None = None
        self._held: int | None = None
        self._is_stale = False
        editor.edited.connect(self._note)
        editor.opened.connect(self._note_opening)

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def sync(self) -> None:
        """Stores what is unsaved, then shows what else has changed, such as the child's earlier studies."""
        if self._task:
            self._task.cancel()
        record_id, shown = self._editor.record_id, self._editor.reading

        self._is_stale = False
        work = partial(self._sync, record_id)
        self._task = self.worker.run(work, partial(self._synced, shown), partial(self._not_synced, record_id))

    def refresh(self) -> None:
        """Syncs now, or after the sync that is under way, which a stream of changes would otherwise keep cancelling."""
        if self.is_busy:
            self._is_stale = True
        else:
            self.sync()

    def take_over(self, record_id: int) -> None:
        """Takes a record from the window that has it, and stores the edits that were refused for that reason."""

        def work() -> None:
            self.drafts.take_over(record_id)
            self.drafts.store()

        self.worker.run(work, lambda _: self.forget_loss(), self.failed.emit)
        self.sync()

    def forget_loss(self) -> None:
        self.lost_to = ""
        self.changed.emit()

    def flush(self, done: Callable[[ProductError | None], object]) -> None:
        """Stores what is unsaved, and passes `done` the reason why an edit is still not stored, if there is one."""
        self.worker.run(lambda: next((each.error for each in self._store().values()), None), done, done)
        self.sync()

    def close(self) -> None:
        """Makes a last try at the unsaved edits, lets go of the open record, and waits for that."""

        def work() -> None:
            self.drafts.store()
            write_due(self._archive)
            self._claimant.hold(None)

        self.worker.run(work, lambda _: None, lambda _: None)
        self.worker.close()

    def give_up(self) -> None:
        """Drops the edits that cannot be stored."""
        self.drafts.discard(self.failures)
        self.sync()

    def perform(
        self,
        operation: Callable[[Archive, int], Result],
        done: Callable[[Result], object] = lambda result: None,
        failed: Callable[[ProductError], object] | None = None,
        worker: Worker | None = None,
    ) -> None:
        """Does `operation` to the open record once its edits are stored, and shows the record that results.

        An operation that needs the networks is given their `worker`.
        """
        record_id = self._editor.record_id
        assert record_id is not None
        self._editor.hold(True)

        def work() -> tuple[Result, Case]:
            self.drafts.require_stored([record_id])
            return operation(self._archive, record_id), case_of(self._archive, record_id)

        def end(tell: Callable[[], object], case: Case | None = None) -> None:
            if self._editor.record_id == record_id:
                if case:
                    self._held = None  # Submitting, returning and signing let go of the record.
                    self._show(case)
                self._editor.hold(False)
            self.stored.emit()
            tell()

        (worker or self.worker).run(
            work,
            lambda outcome: end(partial(done, outcome[0]), outcome[1]),
            lambda error: end(partial(failed or self.failed.emit, error)),
        )

    def delete(self, record_ids: Sequence[int], shown: Sequence[WorklistRow] = ()) -> None:
        if self._editor.record_id in record_ids:
            self._editor.open(None, None)

        def work() -> None:
            delete(self._archive, record_ids, shown)
            self.drafts.discard(record_ids)

        self.worker.run(work, lambda _: None, self.failed.emit)
        self.sync()

    def _sync(self, record_id: int | None) -> _Synced:
        failures = self._store()
        if _is_offline(failures):
            return _Synced(failures)
        write_due(self._archive)
        held = self._claimant.hold(record_id)
        if record_id is None:
            return _Synced(failures)
        if record_id not in failures:
            return _Synced(failures, case_of(self._archive, record_id), held)
        is_claimed = isinstance(failures[record_id].error, ClaimedError)
        return _Synced(failures, self.drafts.case(record_id) if is_claimed else None, held)

    def _store(self) -> dict[int, SaveFailure]:
        errors, entries = self.drafts.store(), {}
        if errors and not any(isinstance(error, ConnectionLostError) for error in errors.values()):
            with suppress(ProductError):
                entries = {entry.id: entry for entry in worklist_rows(self._archive, errors)}
        return {each: SaveFailure(explained(error), entries.get(each)) for each, error in errors.items()}

    def _note(self, record_id: int, before: Reading, after: Reading) -> None:
        self.drafts.note(record_id, before, after)
        self.sync()
        self.changed.emit()

    def _note_opening(self) -> None:
        self._held, self.lost_to = None, ""
        if record_id := self._editor.record_id:
            self.worker.run(partial(note_opened, self._archive, record_id), lambda _: None, lambda _: None)
        if self.user:
            self.sync()

    def _synced(self, shown: Reading | None, outcome: _Synced) -> None:
        self._task, self.failures, case = None, outcome.failures, outcome.case
        self.is_offline = _is_offline(self.failures)
        if case and self._editor.reading is shown:
            if case.claim and self._held == case.record.id:
                self.lost_to = case.claim.name
            self._held = outcome.held
            self._show(case)
        self.changed.emit()
        self.stored.emit()
        if self._is_stale and not self.is_busy:
            self.sync()

    def _not_synced(self, record_id: int | None, error: ProductError) -> None:
        self._task = None
        if isinstance(error, ConnectionLostError):
            self.is_offline = True
            self.changed.emit()
            if self._is_stale:
                self.sync()
            return
        if isinstance(error, DeletedError) and self._editor.record_id == record_id:
            self._editor.open(None, None)
            self.sync()
        self.failed.emit(error)

    def _show(self, case: Case) -> None:
        if self._editor.record and self._editor.record.frame != case.record.frame:
            self._editor.open(None, case)
            self.reframed.emit(case.record.id)
        else:
            self._editor.restate(case)


def _is_offline(failures: dict[int, SaveFailure]) -> bool:
    return any(isinstance(failure.error, ConnectionLostError) for failure in failures.values())
