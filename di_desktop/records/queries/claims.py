"""Which window has which record open."""

import platform

from sqlalchemy import or_, select

from di_desktop.records.department import CLAIM_LAPSE_SECONDS, Claim
from di_desktop.records.errors import DeletedError
from di_desktop.records.queries.clock import Now
from di_desktop.records.queries.parts import UserQueries
from di_desktop.records.queries.tables import claims, worklist

# A renewal far in the future means that the clock has been set back.
_IS_LIVE = claims.c.renewed_at.between(Now() - CLAIM_LAPSE_SECONDS, Now() + CLAIM_LAPSE_SECONDS)
_LIVE = select(claims).where(_IS_LIVE)


class Claims(UserQueries):
    def live(self) -> dict[int, Claim]:
        """Returns the claim on each record that is open somewhere."""
        rows = self._connection.execute(_LIVE).all()
        return {row.record_id: Claim(row.token, row.login, row.name, row.computer) for row in rows}

    def of(self, record_id: int) -> Claim | None:
        return self.live().get(record_id)

    def take(self, record_id: int, window: str, take_over: bool = False, name: str = "") -> Claim:
        """Claims a record for a window, unless another has it. Returns the claim that then stands."""
        if (standing := self.of(record_id)) and standing.window != window and not take_over:
            return standing
        if self._connection.scalar(select(worklist.c.id).filter_by(id=record_id)) is None:
            raise DeletedError
        who, computer = self._who(name), platform.node()
        self._connection.execute(claims.delete().where(or_(claims.c.record_id == record_id, ~_IS_LIVE)))
        self._connection.execute(
            claims.insert().values(record_id=record_id, token=window, computer=computer, renewed_at=Now(), **who)
        )
        return Claim(window, who["login"], who["name"], computer)

    def renew(self, window: str) -> set[int]:
        """Keeps a window's claims from lapsing, and returns the records that it still has."""
        renewal = claims.update().filter_by(token=window).values(renewed_at=Now())
        return set(self._connection.scalars(renewal.returning(claims.c.record_id)))

    def release(self, window: str, record_id: int | None = None) -> None:
        """Ends a window's claim on one record, or on all."""
        held = claims.delete().filter_by(token=window)
        self._connection.execute(held if record_id is None else held.filter_by(record_id=record_id))
