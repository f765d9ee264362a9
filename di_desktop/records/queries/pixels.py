"""Which records hold the same image, and which patients the reader ruled out for it."""

from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, or_, select

from di_desktop.domain.patient import Patient
from di_desktop.records.queries.parts import RECORD_ID, RECORD_IDS, Queries, joined
from di_desktop.records.queries.tables import pixels, rulings, unread_headers
from di_desktop.records.queries.values import from_json, to_json

_UNREADABLE = ""
"""Stands for the digest of an image that cannot be decoded, and matches none."""

_PENDING = select(pixels.c.record_id).where(pixels.c.digest.is_(None))
_IS_PENDING = _PENDING.where(pixels.c.record_id == RECORD_ID)
_PUT = pixels.update().where(pixels.c.record_id == bindparam("id"))
_IS_COPY = or_(pixels.c.digest == bindparam("digest"), pixels.c.record_id.in_(RECORD_IDS))
_IMAGES = select(pixels.c.image).where(_IS_COPY).distinct()
_GIVEN = pixels.alias("given")
_IMAGE = select(_GIVEN.c.image).where(_GIVEN.c.record_id == RECORD_ID).scalar_subquery()
_COPIES = joined(select(pixels.c.record_id).where(pixels.c.image == _IMAGE).order_by(pixels.c.record_id))
_RULED_OUT = select(rulings.c.patients).where(rulings.c.record_id == RECORD_ID)


class Pixels(Queries):
    def is_pending(self, record_id: int) -> bool:
        """Returns whether the record's digest is still to be taken."""
        return self._connection.scalar(_IS_PENDING, {"record_id": record_id}) is not None

    def pending(self, count: int) -> list[int]:
        """Returns the latest records that have no digest yet."""
        return self._list(joined(_PENDING.order_by(pixels.c.record_id.desc()).limit(count)), int)

    def put(self, record_id: int, digest: str | None, alike: Collection[int] = ()) -> None:
        """Stores the digest of a record's pixels. None says that its image cannot be decoded.

        The record becomes a copy of those with the same digest, and of those in `alike`.
        """
        self._connection.execute(_PUT, {"id": record_id, "digest": digest or _UNREADABLE})
        if digest:
            images = sorted(self._connection.scalars(_IMAGES, {"digest": digest, "record_ids": [record_id, *alike]}))
            if images[1:]:
                self._connection.execute(pixels.update().where(pixels.c.image.in_(images[1:])).values(image=images[0]))

    def copies(self, record_id: int) -> list[int]:
        """Returns this record and each that holds the same image, oldest first."""
        return self._list(_COPIES, int, record_id=record_id)

    def ruled_out(self, record_id: int) -> list[Patient]:
        """Returns the patients of whom the reader said that this record's image is not theirs."""
        return from_json(self._connection.scalar(_RULED_OUT, {"record_id": record_id}) or "[]", list[Patient])

    def rule_out(self, record_id: int, patients: Sequence[Patient]) -> None:
        """Stores these in place of the patients who were ruled out before."""
        self._connection.execute(rulings.delete().filter_by(record_id=record_id))
        if patients:
            self._connection.execute(rulings.insert().values(record_id=record_id, patients=to_json(list(patients))))


class UnreadHeaders(Queries):
    """Lists the drafts whose header only a release up to 0.3.0 has read."""

    def __contains__(self, record_id: int) -> bool:
        return self._connection.scalar(select(unread_headers).filter_by(record_id=record_id)) is not None

    def latest(self, count: int) -> list[int]:
        return self._list(joined(select(unread_headers).order_by(unread_headers.c.record_id.desc()).limit(count)), int)

    def add(self, record_id: int) -> None:
        if record_id not in self:
            self._connection.execute(unread_headers.insert().values(record_id=record_id))

    def remove(self, record_id: int) -> None:
        self._connection.execute(unread_headers.delete().filter_by(record_id=record_id))
