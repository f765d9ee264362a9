"""Scoring in the background. The queue is the waiting records, so it outlives a crash."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.messages import msg
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.imaging.errors import SeveralFramesError
from di_desktop.imaging.source import Source
from di_desktop.records.archive import Archive
from di_desktop.records.department import Task
from di_desktop.records.errors import ArchiveError, ConnectionLostError, DeletedError
from di_desktop.records.record import Record, State
from di_desktop.records.store import Store
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.assess import analyse, standing, with_result
from di_desktop.workflow.exports.documents import decoded
from di_desktop.workflow.studies import fresh_files, preliminary
from di_desktop.workflow.studies.editing import ConflictError, LockedError, change_draft, edit_draft, load, unscored
from di_desktop.workflow.studies.fingerprints import fingerprint
from di_desktop.workflow.studies.states import state_of
from di_desktop.workflow.studies.storing import put, stored_record

if TYPE_CHECKING:
    from di_desktop.analysis.analyser import Analyser

MOST_DEATHS = 3
"""A file is given up once so many services have died while they read it. One or two may be no fault of the file."""
DEADLY = msg("Reading this file stopped the program again and again. Export the image again.")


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
    except ProductError as error:
        return Image(_without_image(archive, record, error), None, error)


def _without_image(archive: Archive, record: Record, error: ProductError) -> Record:
    if isinstance(error, SeveralFramesError):
        return change_draft(archive, record.id, lambda stored: replace(stored, frame_count=error.count))
    if isinstance(error, RefusedError) and state_of(record) is State.WAITING and not record.reading.placement:
        return _with_result(archive, record, replace(record.reading, refusal=error.message))
    return record


class ScoringQueue:
    """Hands the waiting records to one thread, which claims and scores one after another.

    With a `holder`, which names this process, it gives up on an image during which several processes have died.
    """

    def __init__(
        self, archive: Archive, settings: Callable[[], Settings] = Settings, holder: str | None = None
    ) -> None:
        self._archive, self._settings, self._holder = archive, settings, holder
        self.failed: frozenset[int] = frozenset()

    def claim_next(
        self, on_screen: int | None = None, takes_suspects: bool = True
    ) -> AbstractContextManager[int | None]:
        """Gives the next record that no other program is scoring. The window scores the one on screen itself.

        Those whose preliminary result is awaited come first, and then those that have waited longest. A suspect was in
        hand when a process died. Only one thread of a process may take those, so that no other is blamed twice.
        """
        skipped = self.failed | {on_screen} if on_screen else self.failed
        sends_preliminary = preliminary.is_wanted(self._settings())

        def find(store: Store) -> list[int]:
            left = skipped if takes_suspects else skipped | store.attempts.begun()
            due = store.preliminaries.due(left) if sends_preliminary else []
            return list(dict.fromkeys([*due, *store.worklist.waiting(left)]))

        return self._archive.claim_work(Task.SCORE, find)

    def next_record(self, on_screen: int | None = None) -> int | None:
        """Returns the record that would be claimed next."""
        with self.claim_next(on_screen) as record_id:
            return record_id

    def score(self, record_id: int, analyser: "Analyser") -> Record | None:
        """Scores a record and returns it as stored, or None if it has been deleted or signed meanwhile.

        A record for which this raises is passed over from then on, so that it cannot hold up the rest. A lost
        connection is no fault of the record.
        """
        try:
            with suppress(DeletedError, LockedError):
                return self._score(record_id, analyser)
            self._archive.write(lambda store: store.preliminaries.remove(record_id))
        except ConnectionLostError:
            raise
        except Exception:
            self.failed |= {record_id}
            raise
        return None

    def retry_failed(self) -> None:
        self.failed = frozenset()

    def _score(self, record_id: int, analyser: "Analyser") -> Record:
        deaths = self._archive.write(self._begin, record_id) if self._holder else 0
        try:
            record = load(self._archive, record_id)
            if deaths >= MOST_DEATHS:
                return self._give_up(record, has_notice=deaths == MOST_DEATHS)
            return self._read(record, analyser)
        except Exception:
            if self._holder:  # This process has lived through it, so a restart must not count as a death.
                with suppress(ArchiveError):
                    self._archive.write(lambda store: store.attempts.end(record_id))
            raise

    def _read(self, record: Record, analyser: "Analyser") -> Record:
        from di_desktop.imaging.reader import read_radiograph  # slow to import

        try:
            radiograph = read_radiograph(source := fresh_files.take(self._archive, record))
        except ProductError as error:
            record = _without_image(self._archive, record, error)
            if state_of(record) is State.WAITING or isinstance(error, ArchiveError):
                raise
            return self._store(record, record.reading, None)
        fingerprint(self._archive, record.id, None if record.frame else radiograph)
        return self._store(record, analyse(record.reading, radiograph, analyser), (source, radiograph))

    def _store(self, start: Record, result: Reading, image: tuple[Source, Radiograph] | None) -> Record:
        """Stores the result and queues its preliminary objects in one transaction, so that a kill parts nothing."""
        settings, scored, objects = self._settings(), _scored(start, start, result), None
        if preliminary.is_wanted(settings) and self._archive.read(lambda store: store.preliminaries.is_due(start.id)):
            try:
                objects = preliminary.objects_of(self._archive, scored, image, settings)
            except Exception:
                _with_result(self._archive, start, result)  # The readers need not wait for the objects.
                raise

        def keep(store: Store) -> Record:
            record = stored_record(store, start.id)
            if record.standing_signature:
                raise LockedError
            if (changed := _scored(record, start, result)) != record:
                record = put(store, changed)
            if objects is not None:
                preliminary.queue(store, record, scored, objects)
            if self._holder:
                store.attempts.end(start.id)
            return record

        return self._archive.write(keep)

    def _begin(self, store: Store, record_id: int) -> int:
        assert self._holder
        store.records.get(record_id)  # It raises if the record has been deleted.
        return store.attempts.begin(record_id, self._holder)

    def _give_up(self, record: Record, has_notice: bool) -> Record:
        def keep_away(store: Store) -> None:
            if store.pixels.is_pending(record.id):
                store.pixels.put(record.id, None, [])
            if not has_notice or state_of(record) is not State.WAITING:
                store.preliminaries.remove(record.id)

        self._archive.write(keep_away)
        if state_of(record) is not State.WAITING:
            return self._store(record, record.reading, None)
        return self._store(record, replace(record.reading, refusal=DEADLY, placement=None), None)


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

    return edit_draft(archive, record_id, scored)


def _afresh(reading: Reading) -> Reading:
    """Returns the reading without the networks' work. ROIs that the reader placed or chose stay."""
    if reading.placement is None or (reading.location and reading.location.hands == (reading.placement,)):
        return replace(unscored(reading), location=None, placement=None)
    return replace(unscored(reading), refusal=reading.refusal)


def _with_result(archive: Archive, start: Record, result: Reading) -> Record:
    return change_draft(archive, start.id, lambda record: _scored(record, start, result))


def _scored(record: Record, start: Record, result: Reading) -> Record:
    """Adds to the record what still applies of the result that was made of `start`."""
    if record.frame != start.frame:
        return record
    return replace(record, reading=with_result(record.reading, start.reading, result))
