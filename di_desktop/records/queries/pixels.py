"""Which records hold the same pixels, and which of them the reader called another child's."""

from sqlalchemy import or_, select

from di_desktop.records.queries.parts import RECORD_ID, Queries, joined
from di_desktop.records.queries.tables import pixels

_UNREADABLE = ""
"""Stands for the digest of an image that cannot be decoded, and matches none."""

_PENDING = select(pixels.c.record_id).where(pixels.c.digest.is_(None))
_GIVEN = pixels.alias("given")
_DIGEST = select(_GIVEN.c.digest).where(_GIVEN.c.record_id == RECORD_ID, _GIVEN.c.digest != _UNREADABLE)
_COPIES = (
    select(pixels.c.record_id, pixels.c.is_misfiled)
    .where(or_(pixels.c.record_id == RECORD_ID, pixels.c.digest == _DIGEST.scalar_subquery()))
    .order_by(pixels.c.record_id)
)


class Pixels(Queries):
    def is_pending(self, record_id: int) -> bool:
        """Returns whether the record's digest is still to be taken."""
        return self._connection.scalar(_PENDING.filter_by(record_id=record_id)) is not None

    def pending(self, count: int) -> list[int]:
        """Returns the latest records that have no digest yet."""
        return self._list(joined(_PENDING.order_by(pixels.c.record_id.desc()).limit(count)), int)

    def put(self, record_id: int, digest: str | None) -> None:
        """Stores the digest of a record's pixels. None says that its image cannot be decoded."""
        self._connection.execute(pixels.update().filter_by(record_id=record_id).values(digest=digest or _UNREADABLE))

    def copies(self, record_id: int) -> dict[int, bool]:
        """Says of this record, and of each with the same pixels, whether it is marked as misfiled."""
        return {row.record_id: row.is_misfiled for row in self._connection.execute(_COPIES, {"record_id": record_id})}

    def mark(self, record_id: int, is_misfiled: bool) -> None:
        self._connection.execute(pixels.update().filter_by(record_id=record_id).values(is_misfiled=is_misfiled))
