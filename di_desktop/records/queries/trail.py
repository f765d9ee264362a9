"""Who did what. Entries are only ever added."""

import platform

from sqlalchemy import select

from di_desktop.records.department import TrailEntry
from di_desktop.records.queries.clock import Now, moment
from di_desktop.records.queries.parts import UserQueries
from di_desktop.records.queries.tables import trail

_ADD = trail.insert().values(at=Now()).inline()


class Trail(UserQueries):
    def add(self, record_id: int | None, action: str, detail: str = "", name: str = "") -> None:
        """Adds an entry. `detail` must say nothing of the patient, and `name` counts only where nobody logs in."""
        values = {"computer": platform.node(), "record_id": record_id, "action": str(action), "detail": detail}
        self._connection.execute(_ADD, values | self._who(name))

    def last(self, record_id: int) -> TrailEntry | None:
        return next(iter(self.entries(record_id, count=1)), None)

    def entries(self, record_id: int | None = None, before: int | None = None, count: int = 1000) -> list[TrailEntry]:
        """Returns the latest entries of one record or of all, newest first. `before` is the last page's last id."""
        query = select(trail).order_by(trail.c.id.desc()).limit(count)
        if record_id is not None:
            query = query.where(trail.c.record_id == record_id)
        if before is not None:
            query = query.where(trail.c.id < before)
        return [
            TrailEntry(row.id, moment(row.at), row.login, row.name, row.computer, row.record_id, row.action, row.detail)
            for row in self._connection.execute(query).all()
        ]
