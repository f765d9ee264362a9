"""Scoring in the background. The queue is the waiting records, so it outlives a crash."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.messages import msg
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.imaging.errors import SeveralFramesError
from di_desktop.records.archive import Archive
from di_desktop.records.errors import DeletedError
from di_desktop.records.record import Record, State
from di_desktop.workflow.assess import analyse, standing, with_result
from di_desktop.workflow.exports.documents import decoded
from di_desktop.workflow.studies.editing import ConflictError, LockedError, change_draft, load, unscored
from di_desktop.workflow.studies.fingerprints import fingerprint
from di_desktop.workflow.studies.states import state_of

if TYPE_CHECKING:
    from di_desktop.analysis.analyser import Analyser


@dataclass(frozen=True)
class Image:
    record: Record
    radiograph: Radiograph | None
    problem: ProductError | None = None
    """Why there is no radiograph. For a SeveralFramesError, ask, and call `editing.choose_frame`."""


def image_of(archive: Archive, record: Record) -> Image:
    """Decodes a record's image. It stores that a frame must be chosen, or why the file is refused."""
    try:
        return Image(record, decoded(archive, record)[1])
    except SeveralFramesError as error:
        count = error.count
        return Image(change_draft(archive, record.id, lambda stored: replace(stored, frame_count=count)), None, error)
    except ProductError as error:
        if isinstance(error, RefusedError) and state_of(record) is State.WAITING and not record.reading.placement:
            record = _with_result(archive, record, replace(record.reading, refusal=error.message))
        return Image(record, None, error)


class ScoringQueue:
    """Hands the waiting records to one thread, which scores `next_record` again and again."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self.failed: frozenset[int] = frozenset()

    def next_record(self, on_screen: int | None = None) -> int | None:
        """Returns the record that has waited longest. The window scores the one on screen itself, with its edits."""
        skipped = self.failed | {on_screen} if on_screen else self.failed
        return self._archive.read(lambda store: store.worklist.next_waiting(skipped))

    def score(self, record_id: int, analyser: "Analyser") -> Record | None:
        """Scores a record and returns it as stored, or None if it has been deleted or signed meanwhile.

        A record for which this raises is passed over from then on, so that it cannot hold up the rest.
        """
        try:
            with suppress(DeletedError, LockedError):
                return self._score(image_of(self._archive, load(self._archive, record_id)), analyser)
        except Exception:
            self.failed |= {record_id}
            raise
        return None

    def retry_failed(self) -> None:
        self.failed = frozenset()

    def _score(self, image: Image, analyser: "Analyser") -> Record:
        start = image.record
        if image.radiograph:
            fingerprint(self._archive, start.id, None if start.frame else image.radiograph)
            return _with_result(self._archive, start, analyse(start.reading, image.radiograph, analyser))
        if image.problem and state_of(start) is State.WAITING:
            raise image.problem
        return start


def rescore(archive: Archive, record_id: int, analyser: "Analyser") -> Record:
    """Scores a draft again with today's weights and fits. The draft keeps its figures unless there are new ones."""
    start = load(archive, record_id)
    result = analyse(_afresh(start.reading), decoded(archive, start)[1], analyser)
    if start.reading.current_assessment and (cause := standing(result).reason):
        raise ProductError(msg("Today's model gives no result, so the draft keeps its figures. {cause}", cause=cause))

    def scored(record: Record) -> Record:
        if record != start:
            raise ConflictError
        return replace(record, reading=result)

    return change_draft(archive, record_id, scored)


def _afresh(reading: Reading) -> Reading:
    """Returns the reading without the networks' work. ROIs that the reader placed or chose stay."""
    if reading.placement is None or (reading.location and reading.location.hands == (reading.placement,)):
        return replace(unscored(reading), location=None, placement=None)
    return replace(unscored(reading), refusal=reading.refusal)


def _with_result(archive: Archive, start: Record, result: Reading) -> Record:
    def scored(record: Record) -> Record:
        if record.frame != start.frame:
            return record
        return replace(record, reading=with_result(record.reading, start.reading, result))

    return change_draft(archive, start.id, scored)
