"""Searching, sorting and paging the records."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from itertools import filterfalse
from operator import gt, lt
from typing import Any

from sqlalchemy import Column, ColumnElement, Select, and_, bindparam, func, null, or_, select, table, tuple_

from di_desktop.clinical.standards.registry import STAGING
from di_desktop.domain.reading import Reading
from di_desktop.records.queries.parts import RECORD_IDS, ByEngine, Queries, Unindexed, joined
from di_desktop.records.queries.tables import records, worklist
from di_desktop.records.record import State, WorklistRow
from di_desktop.records.worklist import Matches, Order, Selection, child_key, folded

_MOST_WORDS = 20
_MOST_WAITING = 64
_LONGEST_WORD = 1000
_FEWEST_MENDED, _MOST_MENDED = 5000, 20
"""A shorter list, or one in which more records have changed, is found afresh as quickly."""
_FITTED = [standard for standard in STAGING.values() if standard.has_fits]

_IDS = select(worklist.c.id)
_ROWS = joined(select(records.c.line).where(records.c.record_id.in_(RECORD_IDS)))
_REVISIONS = table("revisions", Column("record_id"), Column("revision"))
"""Only PostgreSQL has this table: see its `revisions.sql`."""
_LATEST_REVISION = select(ByEngine(null(), select(func.max(_REVISIONS.c.revision)).scalar_subquery()))
_CHANGED = joined(
    select(_REVISIONS.c.record_id)
    .where(_REVISIONS.c.revision > bindparam("since"))
    .order_by(_REVISIONS.c.revision)
    .limit(_MOST_MENDED + 1)
)
_WAITING = joined(
    _IDS.where(worklist.c.state == State.WAITING, worklist.c.id.not_in(RECORD_IDS))
    .order_by(worklist.c.id)
    .limit(_MOST_WAITING)
)
_IN_STUDY = _IDS.where(worklist.c.study_uid == bindparam("study_uid")).order_by(worklist.c.id.desc())
_OF_STUDY = joined(_IN_STUDY.limit(bindparam("count")))
_OF_INSTANCE = joined(_IN_STUDY.where(worklist.c.instance_uid == bindparam("instance_uid")).limit(bindparam("count")))
_LATEST_BEFORE = joined(
    _IDS.where(worklist.c.id.in_(RECORD_IDS), Unindexed(worklist.c.exposure_date) < bindparam("day"))
    .order_by(Unindexed(worklist.c.exposure_date).desc(), worklist.c.id.desc())
    .limit(bindparam("count"))
)


class Worklist(Queries):
    def search(self, selection: Selection) -> list[int]:
        """Returns the ids of all matches. Pages that are cut from this list stay in step while other records arrive."""
        return self._list(joined(_matching(selection)), int)

    def matches(self, selection: Selection, before: Matches | None = None) -> Matches:
        """Searches. Given what the same search found `before`, it looks only at the records that have changed since."""
        revision = self._connection.scalar(_LATEST_REVISION)
        if before and before.selection == selection and revision and before.revision:
            if revision == before.revision:
                return before
            if len(before.ids) >= _FEWEST_MENDED:
                changed = self._list(_CHANGED, int, since=before.revision)
                if 0 < len(changed) <= _MOST_MENDED:
                    return Matches(selection, self._mended(before, set(changed)), revision)
        return Matches(selection, self.search(selection), revision)

    def rows(self, record_ids: Sequence[int]) -> list[WorklistRow]:
        """Returns these records' rows in the order asked for, without those that have been deleted."""
        if not record_ids:
            return []
        found = {row.id: row for row in self._list(_ROWS, WorklistRow, record_ids=list(record_ids))}
        return [found[record_id] for record_id in record_ids if record_id in found]

    def next_waiting(self, skipped: Collection[int]) -> int | None:
        """Returns the record that has waited longest to be scored."""
        return next(iter(self.waiting(skipped)), None)

    def waiting(self, skipped: Collection[int] = ()) -> list[int]:
        """Returns some of the records that wait to be scored, the longest waiting first."""
        return self._list(_WAITING, int, record_ids=list(skipped))

    def of_study(self, study_uid: str, instance_uid: str | None, count: int) -> list[int]:
        """Returns the latest records of a DICOM study, or only those with this instance UID."""
        if not study_uid:
            return []
        if instance_uid is None:
            return self._list(_OF_STUDY, int, study_uid=study_uid, count=count)
        return self._list(_OF_INSTANCE, int, study_uid=study_uid, instance_uid=instance_uid, count=count)

    def latest_before(self, record_ids: Collection[int], day: date, count: int) -> list[int]:
        """Returns those of the records that were exposed last before a day, newest first."""
        return self._list(_LATEST_BEFORE, int, record_ids=list(record_ids), day=day, count=count) if record_ids else []

    def with_confirmed_worksheet(self) -> list[int]:
        """Returns the records on which the reader confirmed every bone that the fits estimate."""
        is_whole = worklist.c.confirmed_fitted_bones == sum(len(standard.bones) for standard in _FITTED)
        return self._list(
            joined(_IDS.where(is_whole, worklist.c.state != State.WITHDRAWN).order_by(worklist.c.id)), int
        )

    def _mended(self, before: Matches, changed: set[int]) -> list[int]:
        """Takes the changed records out, and puts each that still matches in front of the match that follows it."""
        ids, selection = list(filterfalse(changed.__contains__, before.ids)), before.selection
        query = _matching(selection).add_columns(worklist.c[selection.order]).where(worklist.c.id.in_(changed))
        for record_id, value in reversed(self._connection.execute(query).all()):
            following = self._following(selection, record_id, value)
            ids.insert(len(ids) if following is None else ids.index(following), record_id)
        return ids

    def _following(self, selection: Selection, record_id: int, value: object) -> int | None:
        """Returns the match after the record that is sorted by this value. Unknown values come last."""
        column, is_after = worklist.c[selection.order], lt if selection.is_descending else gt
        if value is None:
            places = [column.is_(None) & is_after(worklist.c.id, record_id)]
        else:
            places = [is_after(tuple_(column, worklist.c.id), (value, record_id)), column.is_(None)]
        found = (self._connection.scalar(_matching(selection).where(place).limit(1)) for place in places)
        return next(filter(None, found), None)


def _matching(selection: Selection) -> Select[Any]:
    query = _IDS
    if conditions := list(_conditions(selection)):
        # In SQLite one pass over the table finds the matches, and the sorted column's index alone orders them.
        in_one_pass = Unindexed(worklist.c.id).in_(_IDS.where(*conditions).correlate(None))
        query = query.where(ByEngine(in_one_pass, and_(*conditions)))
    first, second = (
        column.desc() if selection.is_descending else column.asc()
        for column in (worklist.c[selection.order], worklist.c.id)
    )
    return query.order_by(*[second] if selection.order is Order.ARRIVAL else [first.nulls_last(), second])


def _conditions(selection: Selection) -> Iterator[ColumnElement[bool]]:
    if selection.states != set(State):
        yield Unindexed(worklist.c.state).in_(sorted(selection.states))
    if selection.sex:
        yield Unindexed(worklist.c.sex) == selection.sex
    if selection.verdict:
        yield worklist.c.verdict == selection.verdict
    if selection.since:
        yield Unindexed(worklist.c.exposure_date) >= selection.since
    if selection.until:
        yield Unindexed(worklist.c.exposure_date) <= selection.until
    text = selection.text.strip()
    if re.fullmatch(r"\d+(\.\d+){3,}", text):
        yield or_(worklist.c.study_uid == text, worklist.c.instance_uid == text)
    else:
        for word in list(dict.fromkeys(folded(text).split()))[:_MOST_WORDS]:
            yield _holds(word[:_LONGEST_WORD])


def _holds(word: str) -> ColumnElement[bool]:
    """PostgreSQL finds a Latin word by its trigrams, and another, such as a short Chinese name, by its characters."""
    holds = worklist.c.search.like("%" + re.sub("[%_/]", r"/\g<0>", word) + "%", escape="/")
    if word.isascii():
        return holds
    return ByEngine(holds, holds & func.foreign_letters(worklist.c.search).bool_op("@>")(func.foreign_letters(word)))


def indexed_values(row: WorklistRow, reading: Reading) -> dict[str, object]:
    """Returns a record's value for each column of the worklist table."""
    patient, study = row.patient, row.study
    name = folded(patient.name)
    unspaced = "" if name.isascii() else name.replace(" ", "")  # Chinese names are typed without a space.
    words = (name, unspaced, patient.id, study.accession_number, patient.birth_date, study.exposure_date, row.file_name)
    return {
        "state": row.state,
        "name": name or None,
        "patient_id": patient.id.strip() or None,
        "birth_date": patient.birth_date,
        "sex": patient.sex,
        "exposure_date": study.exposure_date,
        "calendar_months": row.calendar_age and row.calendar_age.months,
        "bone_months": row.final and row.final.months,
        "z": row.verdict and row.verdict.rank,
        "verdict": row.verdict and row.verdict.category,
        "confirmed_fitted_bones": sum(len(reading.stages.get(standard.key, {})) for standard in _FITTED),
        "child": child_key(patient),
        "study_uid": study.study_uid,
        "instance_uid": study.instance_uid,
        "search": folded(" ".join(str(word) for word in words if word)),
    }
