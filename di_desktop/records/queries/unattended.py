"""What the services keep: due preliminary results, attempts at scoring, watched files and heartbeats."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, FromClause, func, or_, select

from di_desktop.records.health import SILENCE_SECONDS, Counts, Health, Heartbeat
from di_desktop.records.outbox import PRELIMINARY_SECONDS, OutboxState
from di_desktop.records.queries.clock import Now
from di_desktop.records.queries.parts import RECORD_IDS, Queries, joined
from di_desktop.records.queries.tables import (
    arrivals,
    attempts,
    outbox,
    preliminaries,
    removals,
    services,
    strays,
    watched,
    worklist,
)
from di_desktop.records.queries.values import from_json, to_json
from di_desktop.records.record import State

_DAY_SECONDS = 86400
_MOST_DUE = 64
_DUE = (
    select(preliminaries.c.record_id)
    .join(arrivals, arrivals.c.record_id == preliminaries.c.record_id)
    .where(arrivals.c.at > Now() - PRELIMINARY_SECONDS)
)
_FIRST_DUE = joined(
    _DUE.where(preliminaries.c.record_id.not_in(RECORD_IDS)).order_by(preliminaries.c.record_id).limit(_MOST_DUE)
)


class Preliminaries(Queries):
    """Holds the records whose preliminary result has yet to be queued. One that has waited too long is not due."""

    def add(self, record_id: int) -> None:
        self._connection.execute(preliminaries.insert(), {"record_id": record_id})

    def remove(self, record_id: int) -> None:
        self._connection.execute(preliminaries.delete().filter_by(record_id=record_id))

    def is_due(self, record_id: int) -> bool:
        return self._connection.scalar(_DUE.where(preliminaries.c.record_id == record_id)) is not None

    def due(self, skipped: Collection[int]) -> list[int]:
        """Returns some of the due records, the oldest first."""
        return self._list(_FIRST_DUE, int, record_ids=list(skipped))


class Attempts(Queries):
    """Counts the processes that began to score a record and never came back from it."""

    def begin(self, record_id: int, holder: str) -> int:
        """Notes that a process begins, and returns how many have died before it."""
        row = self._connection.execute(select(attempts).filter_by(record_id=record_id)).mappings().first()
        if row is None:
            self._connection.execute(attempts.insert(), {"record_id": record_id, "holder": holder, "count": 0})
            return 0
        deaths = row["count"] + (row["holder"] != holder)
        self._connection.execute(attempts.update().filter_by(record_id=record_id).values(holder=holder, count=deaths))
        return deaths

    def begun(self) -> set[int]:
        return set(self._connection.scalars(select(attempts.c.record_id)))

    def end(self, record_id: int) -> None:
        self._connection.execute(attempts.delete().filter_by(record_id=record_id))


class Watched(Queries):
    """Knows the files and images of watched folders by digests, which outlive the records."""

    def done(self, keys: Collection[str]) -> set[str]:
        return set(self._connection.scalars(select(watched.c.key).where(watched.c.key.in_(keys), watched.c.is_done)))

    def begin(self, key: str) -> int:
        """Notes that a file is about to be read, and returns how often that was begun before and not ended."""
        before = self._connection.scalar(select(watched.c.attempts).filter_by(key=key))
        self._put(key, attempts=(before or 0) + 1)
        return before or 0

    def end(self, key: str, is_done: bool = True) -> None:
        self._put(key, attempts=0, **({"is_done": True} if is_done else {}))

    def _put(self, key: str, **values: object) -> None:
        if not self._connection.execute(watched.update().filter_by(key=key).values(values)).rowcount:
            self._connection.execute(watched.insert(), {"key": key, "is_done": False} | values)


class Services(Queries):
    def beat(self, service_id: str, health: Health) -> None:
        """Stores a heartbeat. It forgets the dead services of this computer, and after a day those of any."""
        values = {"seen_at": Now(), "health": to_json(health)}
        if not self._connection.execute(services.update().filter_by(id=service_id).values(values)).rowcount:
            self._connection.execute(services.insert().values(id=service_id, **values))
        for row in self._connection.execute(select(services, Now().label("now"))).all():
            is_replaced = from_json(row.health, Health).computer == health.computer
            if row.now - row.seen_at > (SILENCE_SECONDS if is_replaced else _DAY_SECONDS):
                self.leave(row.id)

    def leave(self, service_id: str) -> None:
        self._connection.execute(services.delete().filter_by(id=service_id))

    def heartbeats(self) -> list[Heartbeat]:
        rows = self._connection.execute(select(services.c.health, Now() - services.c.seen_at).order_by(services.c.id))
        return [Heartbeat(from_json(health, Health), silent_seconds) for health, silent_seconds in rows]

    def have_pacs(self) -> bool:
        """Returns whether some program empties the outbox: a service is set up to, or objects have gone before."""
        is_sent = select(outbox.c.id).filter_by(state=OutboxState.SENT).exists()
        return any(each.health.has_pacs for each in self.heartbeats()) or bool(self._connection.scalar(select(is_sent)))

    def counts(self) -> Counts:
        def count(table: FromClause, *conditions: ColumnElement[bool]) -> int:
            return self._connection.execute(select(func.count()).select_from(table).where(*conditions)).scalar_one()

        is_held, is_queued = (outbox.c.state == state for state in (OutboxState.HELD, OutboxState.QUEUED))
        waiting = select(worklist.c.id).where(worklist.c.state == State.WAITING)
        wait = self._connection.scalar(select(Now() - func.min(arrivals.c.at)).where(arrivals.c.record_id.in_(waiting)))
        return Counts(
            received=count(worklist),
            received_last_day=count(arrivals, arrivals.c.at > select(Now() - _DAY_SECONDS).scalar_subquery()),
            waiting=count(worklist, worklist.c.state == State.WAITING),
            needs_input=count(worklist, worklist.c.state == State.NEEDS_INPUT),
            refused=count(worklist, worklist.c.state == State.REFUSED),
            unsent=count(outbox, or_(is_held, is_queued)),
            undelivered=count(outbox, is_held) + count(outbox, is_queued, outbox.c.outcome.is_not(None)),
            to_remove=count(removals, ~removals.c.is_done) + count(strays),
            oldest_wait_seconds=None if wait is None else max(0, round(wait)),
        )
