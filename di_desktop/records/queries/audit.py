"""Reading the whole archive for an audit, a page at a time and without its images."""

from collections.abc import Iterator, Sequence

from sqlalchemy import LargeBinary, exists, func, or_, select

from di_desktop.records.audit import IndexRow, Stored
from di_desktop.records.errors import DamagedRecordError
from di_desktop.records.queries.clock import moment
from di_desktop.records.queries.parts import RECORD_IDS, Queries
from di_desktop.records.queries.tables import arrivals, files, pixels, records, rulings, versions, worklist
from di_desktop.records.queries.values import from_json
from di_desktop.records.record import Record, SignedVersion
from di_desktop.records.sqlite.connections import driver

_INDEX = (
    select(
        *worklist.c["id", "state", "patient_id", "exposure_date", "instance_uid"],
        func.coalesce(pixels.c.image, worklist.c.id),
        pixels.c.digest.is_(None),
        exists().where(versions.c.record_id == worklist.c.id),
        exists().where(rulings.c.record_id == worklist.c.id),
    )
    .select_from(worklist.outerjoin(pixels, pixels.c.record_id == worklist.c.id))
    .order_by(worklist.c.id)
)
_RECORDS = (
    select(records.c.record_id, records.c.record, arrivals.c.at, arrivals.c.unit)
    .select_from(records.outerjoin(arrivals, arrivals.c.record_id == records.c.record_id))
    .where(records.c.record_id.in_(RECORD_IDS))
    .order_by(records.c.record_id)
)
_LATER = versions.alias()
_IS_LATEST = ~exists().where(_LATER.c.record_id == versions.c.record_id, _LATER.c.number > versions.c.number)
_VERSIONS = (
    select(versions.c.record_id, versions.c.signed)
    .where(versions.c.record_id.in_(RECORD_IDS), or_(versions.c.number == 1, _IS_LATEST))
    .order_by(versions.c.record_id, versions.c.number)
)


class Audit(Queries):
    def index(self) -> list[IndexRow]:
        """Returns a short row for each record, oldest first."""
        return [IndexRow._make(row) for row in self._connection.execute(_INDEX)]

    def page(self, record_ids: Sequence[int]) -> Iterator[tuple[int, Stored | None]]:
        """Yields these records without those that have been deleted. A damaged one is None.

        Each is decoded in its turn: a page of decoded ones would keep the garbage collector busy and stall the window.
        """
        key = {"record_ids": list(record_ids)}
        texts: dict[int, list[str]] = {}
        for record_id, text in self._connection.execute(_VERSIONS, key).all():
            texts.setdefault(record_id, []).append(text)
        for record_id, text, at, unit in self._connection.execute(_RECORDS, key).all():
            try:
                signed = [from_json(each, SignedVersion) for each in texts.get(record_id, ())]
                first, latest = (signed[0].signature, signed[-1]) if signed else (None, None)
                stored = Stored(from_json(text, Record), first, latest, moment(at) if at else None, unit)
            except DamagedRecordError:
                stored = None
            yield record_id, stored

    def file_start(self, record_id: int, count: int) -> bytes:
        """Returns the first bytes of a record's file, which hold its header."""
        if self._connection.dialect.name == "sqlite":  # Its `substr` would read the whole image first.
            with driver(self._connection).blobopen(files.name, files.c.content.name, record_id, readonly=True) as blob:
                return blob.read(count)
        start = func.substr(files.c.content, 1, count, type_=LargeBinary)
        return self._connection.scalar(select(start).where(files.c.record_id == record_id)) or b""
