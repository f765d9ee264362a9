"""Edits on their way into the archive. One that cannot be stored is kept, and tried again."""

from collections.abc import Iterable
from dataclasses import replace
from threading import Lock
from typing import NamedTuple

from di_desktop.domain.reading import Reading
from di_desktop.records.archive import Archive
from di_desktop.workflow.studies.case import Case, case_of
from di_desktop.workflow.studies.editing import merged, save


class _Edit(NamedTuple):
    before: Reading
    after: Reading


class Drafts:
    """Any thread may use it. Only `store` and `require_stored` wait for the disk."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._edits: dict[int, _Edit] = {}
        self._noting, self._storing = Lock(), Lock()

    @property
    def unsaved(self) -> set[int]:
        with self._noting:
            return set(self._edits)

    def note(self, study: int, before: Reading, after: Reading) -> None:
        with self._noting:
            earlier = self._edits.get(study)
            self._edits[study] = _Edit(earlier.before if earlier else before, after)

    def discard(self, studies: Iterable[int]) -> None:
        with self._noting:
            for study in studies:
                self._edits.pop(study, None)

    def store(self) -> dict[int, Exception]:
        """Why each study that is still unsaved could not be stored."""
        failures = {}
        for study in self.unsaved:
            try:
                self.require_stored([study])
            except Exception as error:
                failures[study] = error
        return failures

    def require_stored(self, studies: Iterable[int]) -> None:
        """For whatever reads these studies from the archive next."""
        with self._storing:
            for study in studies:
                if edit := self._edits.get(study):
                    save(self._archive, study, *edit)
                    self._settle(study, edit)

    def case(self, study: int) -> Case:
        """With its unsaved edits, unless another window has signed it."""
        edit = self._edits.get(study)  # first, so that one stored meanwhile is not missed
        case = case_of(self._archive, study)
        if edit is None or case.record.standing_signature:
            return case
        return replace(case, record=replace(case.record, reading=merged(*edit, case.record.reading)))

    def _settle(self, study: int, stored: _Edit) -> None:
        with self._noting:
            latest = self._edits.pop(study, stored)
            if latest is not stored:
                self._edits[study] = _Edit(stored.after, latest.after)
