"""Which records are of the same child."""

from typing import Any, NamedTuple

from sqlalchemy import Select, func, or_, select, tuple_, union

from di_desktop.records.errors import DeletedError
from di_desktop.records.names import names_agree
from di_desktop.records.queries.parts import RECORD_IDS, Queries, joined
from di_desktop.records.queries.tables import answers, worklist
from di_desktop.records.queries.worklist import Worklist
from di_desktop.records.worklist import child_key

_MOST_SPELLINGS = 20
"""A test patient's ID can go with thousands of names."""

_IDS = select(worklist.c.id)
_GIVEN = worklist.alias("given")
_IS_GIVEN = _GIVEN.c.id.in_(RECORD_IDS)

_EXISTING = joined(_IDS.where(worklist.c.id.in_(RECORD_IDS)))
_AGREEING = joined(
    _IDS.where(
        worklist.c.child.in_(select(_GIVEN.c.child).where(_IS_GIVEN)),
        tuple_(worklist.c.child, func.coalesce(worklist.c.name, "")).in_(
            select(_GIVEN.c.child, func.coalesce(_GIVEN.c.name, "")).where(_IS_GIVEN)
        ),
    )
)
"""Finds the records that agree in ID, issuer, birth date, sex and name. Twins can share all but the last."""
_SPELLINGS = joined(
    select(func.min(worklist.c.id))
    .where(worklist.c.child.in_(select(_GIVEN.c.child).where(_IS_GIVEN)), worklist.c.name.is_not(None))
    .group_by(worklist.c.child, worklist.c.name)
    .limit(_MOST_SPELLINGS + 1)
)
"""Finds one record for each name that goes with this ID, issuer, birth date and sex."""
_RESEMBLING = joined(
    union(
        _IDS.where(worklist.c.patient_id.in_(select(_GIVEN.c.patient_id).where(_IS_GIVEN))),
        _IDS.where(
            tuple_(worklist.c.name, worklist.c.birth_date).in_(
                select(_GIVEN.c.name, _GIVEN.c.birth_date).where(_IS_GIVEN)
            )
        ),
    )
)
"""Finds those with the same ID, or the same name and birth date. Too many children share a birth date alone."""
_ANSWERED = select(answers.c.other_id).where(answers.c.record_id.in_(RECORD_IDS))
_CONFIRMED = joined(_ANSWERED.where(answers.c.is_same_child))
_DENIED = joined(_ANSWERED.where(~answers.c.is_same_child))


class Linked(NamedTuple):
    same_child: set[int]
    doubtful: set[int]
    """The reader is to be asked about these."""
    denied: set[int]
    """The reader said that these are another child's."""


class Links(Queries):
    def of(self, record_id: int) -> Linked:
        """Returns the records that are, or may be, of this record's child.

        An answer also holds for the child's other records. Where answers and headers conflict, the reader is asked.
        """
        child = arrivals = {record_id}
        confirmed, denied = self._found(_CONFIRMED, child), self._found(_DENIED, child)
        while arrivals := (self._agreeing(arrivals) | self._found(_CONFIRMED, arrivals)) - child - denied:
            child = child | arrivals
        disputed = self._found(_DENIED, child) - confirmed
        doubtful = (self._found(_RESEMBLING, child) - child - disputed) | (child & disputed)
        return Linked(child - disputed - {record_id}, doubtful - {record_id}, denied)

    def answer(self, record_id: int, other_id: int, is_same_child: bool) -> None:
        """Stores the reader's answer on whether two records are of one child, in place of an earlier one."""
        if self._found(_EXISTING, {record_id, other_id}) != {record_id, other_id}:
            raise DeletedError
        for one, other in {(record_id, other_id), (other_id, record_id)}:
            self._connection.execute(answers.delete().filter_by(record_id=one, other_id=other))
            self._connection.execute(
                answers.insert().values(record_id=one, other_id=other, is_same_child=is_same_child)
            )

    def forget_confirmations(self, record_id: int) -> None:
        """Deletes each answer that another record is of this record's child."""
        is_about = or_(answers.c.record_id == record_id, answers.c.other_id == record_id)
        self._connection.execute(answers.delete().where(answers.c.is_same_child, is_about))

    def _agreeing(self, record_ids: set[int]) -> set[int]:
        """Returns the records that agree with these, also where one name has a component or a script more.

        A name that fits either of two twins is linked to neither.
        """
        agreeing, spelt = self._found(_AGREEING, record_ids), self._found(_SPELLINGS, record_ids)
        if not spelt - agreeing or len(spelt) > _MOST_SPELLINGS:
            return agreeing
        patients = {row.id: row.patient for row in Worklist(self._connection).rows(list(spelt))}
        fitting = {
            record_id: {
                other_id
                for other_id, other in patients.items()
                if child_key(other) == child_key(patient) and names_agree(patient.name, other.name)
            }
            for record_id, patient in patients.items()
        }
        ours = [fitting[record_id] for record_id in agreeing & fitting.keys()]
        return agreeing | {record_id for record_id, fitted in fitting.items() if fitted in ours}

    def _found(self, query: Select[Any], record_ids: set[int]) -> set[int]:
        return set(self._list(query, int, record_ids=list(record_ids)))
