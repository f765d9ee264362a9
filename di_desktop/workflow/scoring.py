"""Scoring in the background, the open study first. The queue is the waiting studies, so it outlives a crash."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.radiograph import Radiograph
from di_desktop.imaging.errors import SeveralFramesError
from di_desktop.imaging.reader import read_radiograph
from di_desktop.records import worklist
from di_desktop.records.archive import Archive
from di_desktop.records.errors import DeletedError
from di_desktop.records.record import Record
from di_desktop.workflow.assess import analyse
from di_desktop.workflow.studies import LockedError, change_draft, load, merged, source_of

if TYPE_CHECKING:
    from di_desktop.analysis.analyser import Analyser


@dataclass(frozen=True)
class OpenStudy:
    record: Record
    radiograph: Radiograph | None
    problem: ProductError | None = None
    """Why there is no radiograph. For a SeveralFramesError, ask, call `studies.choose_frame` and open it again."""


class ScoringQueue:
    """One thread scores `next_study` again and again; any other may open studies meanwhile."""

    def __init__(self, archive: Archive, encoding: str = "") -> None:
        self.encoding = encoding
        self._archive = archive
        self._open: OpenStudy | None = None
        self._failed: set[int] = set()

    def open(self, study: int) -> OpenStudy:
        """Decodes its image, and puts it first in the queue for as long as no other is opened."""
        self._open = opened = self._decoded(load(self._archive, study))
        self._failed.discard(study)
        return opened

    def next_study(self) -> int | None:
        with self._archive.reading() as db:
            return worklist.next_waiting(db, self._open.record.id if self._open else None, self._failed.copy())

    def score(self, study: int, analyser: "Analyser") -> Record | None:
        """The record as now stored; None if it has been deleted or signed meanwhile.

        A study for which this raises is passed over until it is opened, so that it cannot hold up the rest.
        """
        try:
            with suppress(DeletedError, LockedError):
                return self._score(load(self._archive, study), analyser)
        except Exception:
            self._failed.add(study)
            raise
        return None

    def retry_failed(self) -> None:
        self._failed.clear()

    def _score(self, start: Record, analyser: "Analyser") -> Record:
        opened = self._open
        if not (opened and opened.radiograph and (opened.record.id, opened.record.frame) == (start.id, start.frame)):
            opened = self._decoded(start)
        if opened.record.needs_frame:
            return opened.record
        if opened.radiograph:
            result = analyse(start.reading, opened.radiograph, analyser)
            warnings = dict.fromkeys((*result.image_warnings, *opened.radiograph.warnings))
            result = replace(result, image_warnings=tuple(warnings))
        elif isinstance(opened.problem, RefusedError) and start.reading.placement is None:
            result = replace(start.reading, refusal=opened.problem.message)
        else:
            assert opened.problem
            raise opened.problem

        def scored(record: Record) -> Record:
            if _inputs(record) != _inputs(start):
                return record  # the reader was faster, and the study stays in the queue if it needs to
            return replace(record, reading=merged(start.reading, result, record.reading))

        return change_draft(self._archive, start.id, scored)

    def _decoded(self, record: Record) -> OpenStudy:
        try:
            return OpenStudy(record, read_radiograph(source_of(self._archive, record), self.encoding))
        except SeveralFramesError as error:
            count = error.count
            asking = change_draft(self._archive, record.id, lambda stored: replace(stored, frame_count=count))
            return OpenStudy(asking, None, error)
        except ProductError as error:
            return OpenStudy(record, None, error)


def _inputs(record: Record) -> tuple[object, ...]:
    reading = record.reading
    return record.frame, reading.sex, reading.location, reading.refusal, reading.placement, reading.assessment
