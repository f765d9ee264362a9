"""Keeps the archive and the open record alike. Each edit is stored as it is made, in order, off the GUI thread."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.domain.reading import Reading
from di_desktop.records.archive import Archive
from di_desktop.records.errors import DeletedError
from di_desktop.records.record import WorklistRow
from di_desktop.service.threads import explained
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.worker import Task, Worker
from di_desktop.workflow.studies.case import Case, case_of
from di_desktop.workflow.studies.drafts import Drafts
from di_desktop.workflow.studies.editing import delete, worklist_rows

Result = TypeVar("Result")


class SaveFailure(NamedTuple):
    error: ProductError
    entry: WorklistRow | None
    """It names the record, and is None if the archive cannot be read either."""


class Saving(QObject):
    changed = Signal()
    """`drafts.unsaved` or `failures` has changed."""
    stored = Signal()
    """The archive has changed."""
    reframed = Signal(int)
    """This record is on screen without its image, because another frame was chosen."""
    failed = Signal(ProductError)

    def __init__(self, editor: Editor, archive: Archive, parent: QObject) -> None:
        super().__init__(parent)
        self.worker, self.drafts = Worker(self), Drafts(archive)
        self.failures: dict[int, SaveFailure] = {}
        """They say why these records' edits are not stored."""
        self._editor, self._archive = editor, archive
        self._task: Task | None = None
        editor.edited.connect(self._note)

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def sync(self) -> None:
        """Stores what is unsaved, then shows what else has changed, such as the child's earlier studies."""
        if self._task:
            self._task.cancel()
        record_id, shown = self._editor.record_id, self._editor.reading

        def work() -> tuple[dict[int, SaveFailure], Case | None]:
            failures = self._store()
            return failures, case_of(self._archive, record_id) if record_id and record_id not in failures else None

        self._task = self.worker.run(work, partial(self._synced, shown), partial(self._not_synced, record_id))

    def flush(self, done: Callable[[ProductError | None], object]) -> None:
        """Stores what is unsaved, and passes `done` the reason why an edit is still not stored, if there is one."""
        self.worker.run(lambda: next((each.error for each in self._store().values()), None), done, done)
        self.sync()

    def close(self) -> None:
        """Makes a last try at the unsaved edits, and waits for it."""
        self.worker.run(self.drafts.store, lambda _: None, lambda _: None)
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

    def _store(self) -> dict[int, SaveFailure]:
        errors, entries = self.drafts.store(), {}
        if errors:
            with suppress(ProductError):
                entries = {entry.id: entry for entry in worklist_rows(self._archive, errors)}
        return {each: SaveFailure(explained(error), entries.get(each)) for each, error in errors.items()}

    def _note(self, record_id: int, before: Reading, after: Reading) -> None:
        self.drafts.note(record_id, before, after)
        self.sync()
        self.changed.emit()

    def _synced(self, shown: Reading | None, outcome: tuple[dict[int, SaveFailure], Case | None]) -> None:
        self._task, (self.failures, case) = None, outcome
        if case and self._editor.reading is shown:
            self._show(case)
        self.changed.emit()
        self.stored.emit()

    def _not_synced(self, record_id: int | None, error: ProductError) -> None:
        self._task = None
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
