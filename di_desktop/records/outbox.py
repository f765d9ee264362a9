"""Signed objects on their way to the PACS. Times are seconds since the epoch."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from sqlite3 import Connection

from di_desktop.domain.messages import Message
from di_desktop.records.values import from_json, to_json

_RECENT = 150
_TO_REMOVE = "SELECT parcel FROM removals WHERE NOT is_done"
FIRST_DELAY_SECONDS = 30.0
LONGEST_DELAY_SECONDS = 3600.0
CLAIM_SECONDS = 120.0
"""For so long no other window takes an object that one is sending, or was sending when it died."""


class ParcelState(StrEnum):
    QUEUED = "queued"
    SENT = "sent"
    HELD = "held"
    """Rejected by the PACS, restored from a backup, or of a patient in doubt: it goes again only on request."""
    CANCELLED = "cancelled"
    """Its version was withdrawn or superseded first."""


class Removal(StrEnum):
    DUE = "due"
    DONE = "done"
    """The reader said so. We cannot delete from a PACS."""


@dataclass(frozen=True)
class OutboxItem:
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
    removal: Removal | None = None
    """Set where it must not stay in the PACS. One that was tried and not confirmed may have arrived all the same."""


def add(db: Connection, study: int, version: int, kind: str, uid: str, content: bytes) -> None:
    insert = "INSERT INTO outbox (study, version, kind, uid, content) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
    db.execute(insert, (study, version, kind, uid, content))


def of_study(db: Connection, study: int) -> list[OutboxItem]:
    return _parcels(db, "study = ?", study)


def unsent(db: Connection) -> list[OutboxItem]:
    return _parcels(db, "state IN ('queued', 'held')")


def to_remove(db: Connection) -> list[OutboxItem]:
    return _parcels(db, f"id IN ({_TO_REMOVE})")


def recent(db: Connection) -> list[OutboxItem]:
    waiting = "SELECT id FROM outbox WHERE state IN ('queued', 'held')"
    latest = "SELECT id FROM outbox ORDER BY id DESC LIMIT ?"
    return _parcels(db, f"id IN ({waiting}) OR id IN ({_TO_REMOVE}) OR id IN ({latest})", _RECENT)


def due(db: Connection, now: float) -> list[OutboxItem]:
    """Oldest first. A date further off than any delay means that the clock has been set back."""
    return _parcels(db, "state = 'queued' AND due NOT BETWEEN ? + 1e-3 AND ?", now, now + LONGEST_DELAY_SECONDS + 1)


def claim(db: Connection, parcel: OutboxItem, now: float) -> bytes | None:
    """The bytes to send; None if it has been cancelled, or taken by another window, since it was listed."""
    claimed = db.execute(
        """UPDATE outbox SET attempts = attempts + 1, due = ?
        WHERE id = ? AND state = 'queued' AND attempts = ? RETURNING content""",
        (now + CLAIM_SECONDS, parcel.id, parcel.attempts),
    ).fetchall()
    return claimed[0][0] if claimed else None


def mark_sent(db: Connection, parcel: OutboxItem) -> None:
    """Also where it was cancelled on the way: the PACS has it."""
    db.execute("UPDATE outbox SET state = 'sent', outcome = NULL, content = NULL WHERE id = ?", (parcel.id,))


def mark_failed(db: Connection, parcel: OutboxItem, cause: Message, now: float, is_lasting: bool) -> None:
    delay = min(FIRST_DELAY_SECONDS * 2 ** min(parcel.attempts, 20), LONGEST_DELAY_SECONDS)
    db.execute(
        "UPDATE outbox SET state = ?, outcome = ?, due = ? WHERE id = ? AND state = 'queued'",
        (ParcelState.HELD if is_lasting else ParcelState.QUEUED, to_json(cause), now + delay, parcel.id),
    )


def retry(db: Connection, study: int) -> None:
    db.execute("UPDATE outbox SET state = 'queued', due = 0 WHERE study = ? AND state IN ('queued', 'held')", (study,))


def hold_all(db: Connection, cause: Message) -> None:
    db.execute("UPDATE outbox SET state = 'held', outcome = ? WHERE state = 'queued'", (to_json(cause),))


def hold(db: Connection, study: int, cause: Message) -> None:
    update = "UPDATE outbox SET state = 'held', outcome = ? WHERE study = ? AND state = 'queued'"
    db.execute(update, (to_json(cause), study))


def list_for_removal(db: Connection, study: int, versions: Collection[int]) -> None:
    """Lists the tried objects of these versions, and no others of the study. Those that were removed stay so."""
    for parcel in of_study(db, study):
        is_wrong = parcel.attempts and parcel.version in versions
        if is_wrong and parcel.removal is None:
            db.execute("INSERT INTO removals (parcel) VALUES (?)", (parcel.id,))
        elif not is_wrong and parcel.removal is Removal.DUE:
            db.execute("DELETE FROM removals WHERE parcel = ?", (parcel.id,))


def mark_removed(db: Connection, parcels: Iterable[OutboxItem]) -> None:
    db.executemany("UPDATE removals SET is_done = 1 WHERE parcel = ?", [(parcel.id,) for parcel in parcels])


def cancel(db: Connection, study: int) -> None:
    db.execute("UPDATE outbox SET state = 'cancelled', content = NULL WHERE study = ? AND state != 'sent'", (study,))


def _parcels(db: Connection, where: str, *parameters: object) -> list[OutboxItem]:
    select = f"""SELECT id, study, version, kind, uid, state, attempts, due, outcome, is_done
        FROM outbox LEFT JOIN removals ON parcel = id WHERE {where} ORDER BY id"""
    found = []
    for id_, study, version, kind, uid, state, attempts, at, outcome, done in db.execute(select, parameters).fetchall():
        cause = outcome and from_json(outcome, Message)
        removal = None if done is None else Removal.DONE if done else Removal.DUE
        found.append(OutboxItem(id_, study, version, kind, uid, ParcelState(state), attempts, at, cause, removal))
    return found
