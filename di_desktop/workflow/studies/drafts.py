"""Edits on their way into the archive. One that cannot be stored is kept, and tried again."""

from collections.abc import Iterable
from dataclasses import replace
from threading import Lock
from typing import NamedTuple

from di_desktop.domain.reading import Reading
from di_desktop.records.archive import Archive
from di_desktop.records.errors import ConnectionLostError
from di_desktop.workflow.studies.case import Case, case_of
from di_desktop.workflow.studies.claims import ClaimedError, take_over
from di_desktop.workflow.studies.editing import merged, save


class _Edit(NamedTuple):
    before: Reading
    after: Reading


class Drafts:
    """Holds the unsaved edits. Any thread may use it, and only `store` and `require_stored` wait for the disk."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._edits: dict[int, _Edit] = {}
        self._refused: dict[int, ClaimedError] = {}
        """These edits came after another reader had taken over. They wait for their author's word."""
        self._unconfirmed: dict[int, _Edit] = {}
        """These edits were on their way when the connection dropped, and may have arrived. Each is repeated as it was,
        because a later edit of the same field would otherwise conflict with it."""
        self._noting, self._storing = Lock(), Lock()

    @property
    def unsaved(self) -> set[int]:
        with self._noting:
            return set(self._edits)

    def note(self, record_id: int, before: Reading, after: Reading) -> None:
        with self._noting:
            earlier = self._edits.get(record_id)
            self._edits[record_id] = _Edit(earlier.before if earlier else before, after)

    def discard(self, record_ids: Iterable[int]) -> None:
        with self._noting:
            for record_id in record_ids:
                self._edits.pop(record_id, None)
                self._refused.pop(record_id, None)
                self._unconfirmed.pop(record_id, None)

    def take_over(self, record_id: int) -> None:
        """Takes the record from the window that has it, so that its edits can be stored again."""
        take_over(self._archive, record_id)
        self._refused.pop(record_id, None)

    def store(self) -> dict[int, Exception]:
        """Stores every edit that it can, and returns the error for each record that is still unsaved."""
        failures = {}
        for record_id in self.unsaved:
            try:
                self.require_stored([record_id])
            except Exception as error:
                failures[record_id] = error
        return failures

    def require_stored(self, record_ids: Iterable[int]) -> None:
        """Stores these records' edits or raises, so that whatever reads them next is up to date."""
        with self._storing:
            for record_id in record_ids:
                if refusal := self._refused.get(record_id):
                    raise refusal.with_traceback(None)
                if edit := self._unconfirmed.get(record_id):
                    self._save(record_id, edit)
                if edit := self._edits.get(record_id):
                    self._save(record_id, edit)

    def case(self, record_id: int) -> Case:
        """Returns a record's case with its unsaved edits, unless another window has signed it."""
        edit = self._edits.get(record_id)  # This comes first, so that one stored meanwhile is not missed.
        case = case_of(self._archive, record_id)
        if edit is None or case.record.standing_signature:
            return case
        return replace(case, record=replace(case.record, reading=merged(*edit, case.record.reading)))

    def _save(self, record_id: int, stored: _Edit) -> None:
        try:
            save(self._archive, record_id, *stored)
        except (ClaimedError, ConnectionLostError) as error:
            with self._noting:
                if record_id not in self._edits:  # They have been discarded meanwhile.
                    raise
                if isinstance(error, ClaimedError):
                    self._refused[record_id] = error
                else:
                    self._unconfirmed[record_id] = stored
            raise
        with self._noting:
            self._unconfirmed.pop(record_id, None)
            latest = self._edits.pop(record_id, stored)
            if latest is not stored:
                self._edits[record_id] = _Edit(stored.after, latest.after)
