"""Which studies are of the same child."""

from sqlite3 import Connection
from typing import NamedTuple

from di_desktop.records.errors import DeletedError
from di_desktop.records.values import ids, to_json

_AMONG = "IN (SELECT value FROM json_each(?1))"


class Links(NamedTuple):
    same_child: set[int]
    doubtful: set[int]
    """To ask the reader about."""
    denied: set[int]
    """The reader said that these are another child's."""


def links(db: Connection, study: int) -> Links:
    """An answer also holds for the child's other studies. Where answers and headers conflict, the reader is asked."""
    confirmed, denied = _answered(db, {study}, True), _answered(db, {study}, False)
    child = arrivals = {study}
    while arrivals := (_agreeing(db, arrivals) | _answered(db, arrivals, True)) - child - denied:
        child = child | arrivals
    disputed = _answered(db, child, False) - confirmed
    doubtful = (_resembling(db, child) - child - disputed) | (child & disputed)
    return Links(child - disputed - {study}, doubtful - {study}, denied)


def answer(db: Connection, study: int, other: int, is_same_child: bool) -> None:
    if len(ids(db, f"SELECT id FROM worklist WHERE id {_AMONG}", to_json([study, other]))) < len({study, other}):
        raise DeletedError
    pairs = [(study, other, is_same_child), (other, study, is_same_child)]
    db.executemany("REPLACE INTO answers VALUES (?, ?, ?)", pairs)


def _agreeing(db: Connection, studies: set[int]) -> set[int]:
    """In ID, issuer, birth date, sex and name. Twins can share all but the last."""
    own = f"FROM worklist WHERE id {_AMONG}"
    select = f"""SELECT id FROM worklist WHERE child IN (SELECT child {own})
        AND (child, coalesce(name, '')) IN (SELECT child, coalesce(name, '') {own})"""
    return _select(db, select, studies)


def _resembling(db: Connection, studies: set[int]) -> set[int]:
    """By ID, or by name and birth date. A birth date alone is shared by too many children to ask about."""
    own = f"FROM worklist WHERE id {_AMONG}"
    select = f"""SELECT id FROM worklist WHERE patient_id IN (SELECT patient_id {own})
        UNION SELECT id FROM worklist WHERE (name, birth_date) IN (SELECT name, birth_date {own})"""
    return _select(db, select, studies)


def _answered(db: Connection, studies: set[int], is_same_child: bool) -> set[int]:
    select = f"SELECT other AS id FROM answers WHERE study {_AMONG} AND is_same_child = {is_same_child:d}"
    return _select(db, select, studies)


def _select(db: Connection, query: str, studies: set[int]) -> set[int]:
    return set(ids(db, query, to_json(studies)))
