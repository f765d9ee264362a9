"""Keeps the archive and the study on screen alike: each edit is stored as it is made, in order, off the GUI thread."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from di_desktop.domain.errors import ProductError
from di_desktop.domain.reading import Reading
from di_desktop.records.archive import Archive
from di_desktop.records.errors import DeletedError
from di_desktop.records.record import WorklistRow
from di_desktop.ui.editor import Editor
from di_desktop.ui.worker import Task, Worker, explained
from di_desktop.workflow.studies.case import Case, case_of
from di_desktop.workflow.studies.drafts import Drafts
from di_desktop.workflow.studies.editing import delete

Result = TypeVar("Result")


class Saving(QObject):
    changed = Signal()
    """`drafts.unsaved` or `failures`."""
    stored = Signal()
    """The archive has changed."""
    reframed = Signal(int)
    """This study is on screen without its image, because another frame was chosen."""
    failed = Signal(ProductError)

    def __init__(self, editor: Editor, archive: Archive, parent: QObject) -> None:
        super().__init__(parent)
        self.worker, self.drafts = Worker(self), Drafts(archive)
        self.failures: dict[int, ProductError] = {}
        """Why these studies' edits are not stored."""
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
        study, shown = self._editor.study, self._editor.reading

        def job() -> tuple[dict[int, ProductError], Case | None]:
            failures = {each: explained(error) for each, error in self.drafts.store().items()}
            return failures, case_of(self._archive, study) if study and study not in failures else None

        self._task = self.worker.run(job, partial(self._synced, shown), partial(self._not_synced, study))

    def give_up(self) -> None:
        """Drops the edits that cannot be stored."""
        self.drafts.discard(self.failures)
        self.sync()

    def act(
        self,
        deed: Callable[[Archive, int], Result],
        done: Callable[[Result], object] = lambda result: None,
        failed: Callable[[ProductError], object] | None = None,
        worker: Worker | None = None,
    ) -> None:
        """Does `deed` to the open study once its edits are stored, and shows what it made of it.

        A deed that needs the networks is given their `worker`.
        """
        study = self._editor.study
        assert study is not None
        self._editor.hold(True)

        def job() -> tuple[Result, Case]:
            self.drafts.require_stored([study])
            return deed(self._archive, study), case_of(self._archive, study)

        def end(tell: Callable[[], object], case: Case | None = None) -> None:
            if self._editor.study == study:
                if case:
                    self._show(case)
                self._editor.hold(False)
            self.stored.emit()
            tell()

        (worker or self.worker).run(
            job,
            lambda outcome: end(partial(done, outcome[0]), outcome[1]),
            lambda error: end(partial(failed or self.failed.emit, error)),
        )

    def delete(self, studies: Sequence[int], shown: Sequence[WorklistRow] = ()) -> None:
        if self._editor.study in studies:
            self._editor.open(None, None)

        def job() -> None:
            delete(self._archive, studies, shown)
            self.drafts.discard(studies)

        self.worker.run(job, lambda _: None, self.failed.emit)
        self.sync()

    def _note(self, study: int, before: Reading, after: Reading) -> None:
        self.drafts.note(study, before, after)
        self.sync()
        self.changed.emit()

    def _synced(self, shown: Reading | None, outcome: tuple[dict[int, ProductError], Case | None]) -> None:
        self._task, (self.failures, case) = None, outcome
        if case and self._editor.reading is shown:
            self._show(case)
        self.changed.emit()
        self.stored.emit()

    def _not_synced(self, study: int | None, error: ProductError) -> None:
        self._task = None
        if isinstance(error, DeletedError) and self._editor.study == study:
            self._editor.open(None, None)
            self.sync()
        self.failed.emit(error)

    def _show(self, case: Case) -> None:
        if self._editor.record and self._editor.record.frame != case.record.frame:
            self._editor.open(None, case)
            self.reframed.emit(case.record.id)
        else:
            self._editor.restate(case)
