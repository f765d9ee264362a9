"""The queue of DICOM objects, and the list of those to remove from the PACS."""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, bindparam, or_, select

from di_desktop.domain.messages import Message
from di_desktop.records.outbox import (
    DELETED,
    FIRST_DELAY_SECONDS,
    LONGEST_DELAY_SECONDS,
    PRELIMINARY,
    OutboxItem,
    OutboxState,
    Removal,
)
from di_desktop.records.queries.parts import RECORD_ID, RECORD_IDS, Queries
from di_desktop.records.queries.tables import outbox, removals, strays, versions, waivers, worklist
from di_desktop.records.queries.values import from_json, to_json

_RECENT_COUNT = 150
_MOST_DUE = 64

_IS_QUEUED = outbox.c.state == OutboxState.QUEUED
_IS_UNSENT = outbox.c.state.in_([OutboxState.QUEUED, OutboxState.HELD])
_IDS = select(outbox.c.id).correlate(None)
_IS_TO_REMOVE = outbox.c.id.in_(select(removals.c.item_id).where(~removals.c.is_done).correlate(None))
_ITEMS = (
    select(*outbox.c["id", "record_id", "version", "kind", "uid", "state", "attempts", "due", "outcome"])
    .add_columns(removals.c.is_done)
    .select_from(outbox.outerjoin(removals))
    .order_by(outbox.c.id)
)
_OF_RECORD = _ITEMS.where(outbox.c.record_id == RECORD_ID)
_CLAIM = (
    outbox.update()
    .where(outbox.c.id == bindparam("item_id"), _IS_QUEUED, outbox.c.attempts == bindparam("tried"))
    .values(attempts=outbox.c.attempts + 1)
    .returning(outbox.c.content)
    .execution_options(returns_files=True)
)


class Outbox(Queries):
    """Each list that it returns has the oldest item first."""

    def add(self, record_id: int, version: int, kind: str, uid: str, content: bytes) -> None:
        """Queues an object, unless that version already has one of its kind."""
        key = {"record_id": record_id, "version": version, "kind": kind}
        if self._connection.scalar(_IDS.filter_by(**key)) is None:
            self._connection.execute(outbox.insert(), key | {"uid": uid, "content": content})
            if self._connection.scalar(select(strays.c.id).filter_by(uid=uid)):  # The image has arrived again.
                self._connection.execute(strays.delete().filter_by(uid=uid))

    def of_record(self, record_id: int) -> list[OutboxItem]:
        return self._items(_OF_RECORD, record_id=record_id)

    def has_tried_preliminary(self, record_id: int) -> bool:
        """Returns whether the PACS may hold a preliminary report of this record."""
        key = {"record_id": record_id, "version": PRELIMINARY, "kind": "structured_report"}
        return bool(self._connection.scalar(select(outbox.c.attempts).filter_by(**key)))

    def has_queued(self) -> bool:
        return self._connection.scalar(_IDS.where(_IS_QUEUED).limit(1)) is not None

    def unsent(self) -> list[OutboxItem]:
        return self._items(_ITEMS.where(_IS_UNSENT))

    def to_remove(self) -> list[OutboxItem]:
        return self._strays() + self._items(_ITEMS.where(_IS_TO_REMOVE))

    def recent(self) -> list[OutboxItem]:
        """Returns the unsent items, those to remove, and the latest others."""
        is_latest = outbox.c.id.in_(_IDS.order_by(outbox.c.id.desc()).limit(_RECENT_COUNT))
        is_shown = or_(outbox.c.id.in_(_IDS.where(_IS_UNSENT)), _IS_TO_REMOVE, is_latest)
        return self._items(_ITEMS.where(is_shown)) + self._strays()

    def due_records(self, now: float, skipped: Collection[int] = ()) -> list[int]:
        """Returns some of the records that have items to try now."""
        query = select(outbox.c.record_id).where(_is_due(now), outbox.c.record_id.not_in(RECORD_IDS))
        found = self._connection.scalars(query.order_by(outbox.c.id).limit(_MOST_DUE), {"record_ids": list(skipped)})
        return list(dict.fromkeys(found))

    def due(self, record_id: int, now: float) -> list[OutboxItem]:
        return self._items(_OF_RECORD.where(_is_due(now)), record_id=record_id)

    def claim(self, item: OutboxItem) -> bytes | None:
        """Counts an attempt and returns the bytes to send, or None if the item has changed since it was listed."""
        return self._connection.execute(_CLAIM, {"item_id": item.id, "tried": item.attempts}).scalar_one_or_none()

    def mark_sent(self, item: OutboxItem) -> bool:
        """Marks an item as sent, even if it was cancelled on the way, because the PACS has it.

        Returns False if it was marked already, or has been deleted.
        """
        is_unmarked = outbox.c.id == item.id, outbox.c.state != OutboxState.SENT
        return bool(self._update(*is_unmarked, state=OutboxState.SENT, outcome=None, content=None))

    def mark_failed(self, item: OutboxItem, cause: Message, now: float, is_lasting: bool) -> None:
        """Holds an item after a lasting failure. After any other, it is due again in twice the last delay."""
        delay = min(FIRST_DELAY_SECONDS * 2 ** min(item.attempts, 20), LONGEST_DELAY_SECONDS)
        state = OutboxState.HELD if is_lasting else OutboxState.QUEUED
        self._update(outbox.c.id == item.id, _IS_QUEUED, state=state, outcome=to_json(cause), due=now + delay)

    def retry(self, record_id: int) -> None:
        self._update(outbox.c.record_id == record_id, _IS_UNSENT, state=OutboxState.QUEUED, due=0)

    def hold(self, record_id: int, cause: Message) -> None:
        self._update(outbox.c.record_id == record_id, _IS_QUEUED, state=OutboxState.HELD, outcome=to_json(cause))

    def waived(self, record_id: int, version: int) -> set[int]:
        """Returns the places of the lapsed citations despite which the reader sent this version."""
        query = select(waivers.c.citation).filter_by(record_id=record_id, version=version)
        return set(self._connection.scalars(query))

    def waive(self, record_id: int, version: int, citations: Collection[int]) -> None:
        for citation in set(citations) - self.waived(record_id, version):
            self._connection.execute(waivers.insert().values(record_id=record_id, version=version, citation=citation))

    def hold_all(self, cause: Message) -> None:
        self._update(_IS_QUEUED, state=OutboxState.HELD, outcome=to_json(cause))

    def cancel(self, record_id: int) -> None:
        self._update(outbox.c.record_id == record_id, _IS_UNSENT, state=OutboxState.CANCELLED, content=None)

    def cancel_item(self, item: OutboxItem) -> None:
        self._update(outbox.c.id == item.id, _IS_UNSENT, state=OutboxState.CANCELLED, content=None)

    def list_for_removal(self, record_id: int, numbers: Collection[int]) -> None:
        """Lists the tried items of these signed versions, and of no other signed one."""
        for item in self.of_record(record_id):
            if not item.is_preliminary:
                self.set_wrong(item, item.version in numbers)

    def set_wrong(self, item: OutboxItem, is_wrong: bool) -> None:
        """Lists a tried item for removal, or takes it off the list. One that was removed stays so."""
        if is_wrong and item.attempts and item.removal is None:
            self._connection.execute(removals.insert().values(item_id=item.id))
        elif not is_wrong and item.removal is Removal.DUE:
            self._connection.execute(removals.delete().filter_by(item_id=item.id))

    def keep_strays(self, record_id: int) -> None:
        """Keeps what must leave the PACS listed beyond a record's deletion.

        That includes a preliminary result which no signed report will now follow.
        """
        if not (tried := [item for item in self.of_record(record_id) if item.attempts]):
            return
        is_signed = self._connection.scalar(select(versions.c.number).filter_by(record_id=record_id)) is not None
        study_uid = self._connection.scalar(select(worklist.c.study_uid).filter_by(id=record_id)) or ""
        for item in tried:
            if item.removal is Removal.DUE or (item.removal is None and not is_signed):
                values = {"version": item.version, "kind": item.kind, "uid": item.uid, "study_uid": study_uid}
                self._connection.execute(strays.insert(), values)

    def mark_removed(self, items: Iterable[OutboxItem]) -> None:
        for item in items:
            if item.record_id == DELETED:
                self._connection.execute(strays.delete().filter_by(uid=item.uid))
            else:
                self._connection.execute(removals.update().filter_by(item_id=item.id).values(is_done=True))

    def _strays(self) -> list[OutboxItem]:
        sent, due = OutboxState.SENT, Removal.DUE
        return [
            OutboxItem(-row.id, DELETED, row.version, row.kind, row.uid, sent, 1, 0, None, due, row.study_uid)
            for row in self._connection.execute(select(strays).order_by(strays.c.id))
        ]

    def _update(self, *conditions: ColumnElement[bool], **values: object) -> int:
        return self._connection.execute(outbox.update().where(*conditions).values(values)).rowcount

    def _items(self, query: Select[Any], **parameters: object) -> list[OutboxItem]:
        return [_item(row) for row in self._connection.execute(query, parameters).all()]


def _is_due(now: float) -> ColumnElement[bool]:
    """A time further off than any delay means that the clock has been set back."""
    return _IS_QUEUED & ~outbox.c.due.between(now + 1e-3, now + LONGEST_DELAY_SECONDS + 1)


def _item(row: Row[Any]) -> OutboxItem:
    state, outcome = OutboxState(row.state), row.outcome and from_json(row.outcome, Message)
    removal = None if row.is_done is None else Removal.DONE if row.is_done else Removal.DUE
    return OutboxItem(
        row.id, row.record_id, row.version, row.kind, row.uid, state, row.attempts, row.due, outcome, removal
    )
