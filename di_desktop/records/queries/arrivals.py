"""When each image arrived, and which X-ray unit took it."""

from sqlalchemy import select

from di_desktop.records.department import Arrival
from di_desktop.records.errors import DeletedError
from di_desktop.records.queries.clock import moment
from di_desktop.records.queries.parts import Queries, joined
from di_desktop.records.queries.tables import arrivals


class Arrivals(Queries):
    def of(self, record_id: int) -> Arrival:
        if (row := self._connection.execute(select(arrivals).filter_by(record_id=record_id)).first()) is None:
            raise DeletedError
        return Arrival(row.at and moment(row.at), row.unit)

    def without_unit(self) -> list[int]:
        """Returns the records whose header has not been read for its unit."""
        return self._list(joined(select(arrivals.c.record_id).where(arrivals.c.unit.is_(None))), int)

    def set_unit(self, record_id: int, unit: str) -> None:
        update = arrivals.update().where(arrivals.c.unit.is_(None)).filter_by(record_id=record_id)
        self._connection.execute(update.values(unit=unit))
