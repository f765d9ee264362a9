"""Signed objects on their way to the PACS. Times are seconds since the epoch."""

from dataclasses import dataclass
from enum import StrEnum
from sqlite3 import Connection

from di_desktop.domain.messages import Message
from di_desktop.records.values import from_json, to_json

_RECENT = 150
FIRST_DELAY_SECONDS = 30.0
LONGEST_DELAY_SECONDS = 3600.0
CLAIM_SECONDS = 120.0
"""For so long no other window takes an object that one is sending, or was sending when it died."""


class ParcelState(StrEnum):
    QUEUED = "queued"
    SENT = "sent"
    HELD = "held"
    """Rejected by the PACS, or restored from a backup: it goes again only on request."""
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Parcel:
    id: int
    study: int
    version: int
    kind: str
    uid: str
    """Its SOP Instance UID. Every attempt sends the same bytes, so none makes a second object."""
    state: ParcelState
    attempts: int
    due: float
    outcome: Message | None
    """Why it has not been sent."""


def add(db: Connection, study: int, version: int, kind: str, uid: str, content: bytes) -> None:
    insert = "INSERT INTO outbox (study, version, kind, uid, content) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
    db.execute(insert, (study, version, kind, uid, content))


def of_study(db: Connection, study: int) -> list[Parcel]:
    return _parcels(db, "study = ?", study)


def unsent(db: Connection) -> list[Parcel]:
    return _parcels(db, "state IN ('queued', 'held')")


def recent(db: Connection) -> list[Parcel]:
    latest = "SELECT id FROM outbox ORDER BY id DESC LIMIT ?"
    return _parcels(db, f"id IN (SELECT id FROM outbox WHERE state IN ('queued', 'held')) OR id IN ({latest})", _RECENT)


def due(db: Connection, now: float) -> list[Parcel]:
    """Oldest first. A date further off than any delay means that the clock has been set back."""
    return _parcels(db, "state = 'queued' AND due NOT BETWEEN ? + 1e-3 AND ?", now, now + LONGEST_DELAY_SECONDS + 1)


def claim(db: Connection, parcel: Parcel, now: float) -> bytes | None:
    """The bytes to send; None if it has been cancelled, or taken by another window, since it was listed."""
    claimed = db.execute(
        """UPDATE outbox SET attempts = attempts + 1, due = ?
        WHERE id = ? AND state = 'queued' AND attempts = ? RETURNING content""",
        (now + CLAIM_SECONDS, parcel.id, parcel.attempts),
    ).fetchall()
    return claimed[0][0] if claimed else None


def mark_sent(db: Connection, parcel: Parcel) -> None:
    """Also where it was cancelled on the way: the PACS has it."""
    db.execute("UPDATE outbox SET state = 'sent', outcome = NULL, content = NULL WHERE id = ?", (parcel.id,))


def mark_failed(db: Connection, parcel: Parcel, cause: Message, now: float, is_lasting: bool) -> None:
    delay = min(FIRST_DELAY_SECONDS * 2 ** min(parcel.attempts, 20), LONGEST_DELAY_SECONDS)
    db.execute(
        "UPDATE outbox SET state = ?, outcome = ?, due = ? WHERE id = ? AND state = 'queued'",
        (ParcelState.HELD if is_lasting else ParcelState.QUEUED, to_json(cause), now + delay, parcel.id),
    )


def retry(db: Connection, study: int) -> None:
    db.execute("UPDATE outbox SET state = 'queued', due = 0 WHERE study = ? AND state IN ('queued', 'held')", (study,))


def hold_all(db: Connection, cause: Message) -> None:
    db.execute("UPDATE outbox SET state = 'held', outcome = ? WHERE state = 'queued'", (to_json(cause),))


def cancel(db: Connection, study: int) -> None:
    db.execute("UPDATE outbox SET state = 'cancelled', content = NULL WHERE study = ? AND state != 'sent'", (study,))


def _parcels(db: Connection, where: str, *parameters: object) -> list[Parcel]:
    select = (
        f"SELECT id, study, version, kind, uid, state, attempts, due, outcome FROM outbox WHERE {where} ORDER BY id"
    )
    return [
        Parcel(
            id_, study, version, kind, uid, ParcelState(state), attempts, at, outcome and from_json(outcome, Message)
        )
        for id_, study, version, kind, uid, state, attempts, at, outcome in db.execute(select, parameters).fetchall()
    ]
