"""The audit trail: who did what to which record, and when. It holds no patient's data, and outlives the record."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from itertools import takewhile
from threading import Lock
from typing import NamedTuple
from weakref import WeakKeyDictionary

from di_desktop.records.archive import Archive
from di_desktop.records.department import Role, TrailEntry
from di_desktop.records.errors import ArchiveError
from di_desktop.records.record import WorklistRow
from di_desktop.records.store import Store
from di_desktop.workflow.studies.roles import require_role

PAGE = 500
_ONE_SITTING = timedelta(minutes=10)
"""Within this time, opening a record again or typing on in one field makes no further entry."""
_LATE = timedelta(minutes=1)
_MOST_FIELDS = 40


class Action(StrEnum):
    RECEIVED = "received"
    IMPORTED = "imported"
    SCORED = "scored"
    OPENED = "opened"
    TAKEN_OVER = "taken_over"
    CHANGED = "changed"
    SUBMITTED = "submitted"
    VOIDED = "voided"
    RETURNED = "returned"
    SIGNED = "signed"
    AMENDED = "amended"
    DISCARDED = "discarded"
    WITHDRAWN = "withdrawn"
    EXPORTED = "exported"
    QUEUED = "queued"
    SENT = "sent"
    DELETED = "deleted"
    CONFIGURED = "configured"
    USER_ADDED = "user_added"
    USER_REMOVED = "user_removed"


class Output(StrEnum):
    PDF = "pdf"
    DICOM = "dicom"
    CSV = "csv"
    PRINT = "print"
    COPY = "copy"
    FAMILY_PAGE = "family_page"
    BACKUP = "backup"
    AUDIT_CSV = "audit_csv"
    AUDIT_PDF = "audit_pdf"


class Page(NamedTuple):
    entries: list[TrailEntry]
    """The newest comes first."""
    rows: dict[int, WorklistRow]
    """The entries' records, but for the deleted ones."""


class _Due(NamedTuple):
    record_id: int | None
    action: Action
    detail: str
    at: datetime


_due: WeakKeyDictionary[Archive, deque[_Due]] = WeakKeyDictionary()
"""Opening and exporting go on while an archive cannot be written. Their entries wait here."""
_writing = Lock()


def note(store: Store, record_id: int | None, action: Action, detail: str = "") -> None:
    """Adds an entry in the transaction of the change. `detail` is a list of codes, and never a user's text."""
    store.trail.add(record_id, action, detail)


def note_change(store: Store, record_id: int, fields: Iterable[str]) -> None:
    """Adds an entry for those fields that this user has not just been changing."""
    run = _latest_run(store, record_id, Action.CHANGED)
    if new := set(fields).difference(*(entry.detail.split(", ") for entry in run)):
        note(store, record_id, Action.CHANGED, ", ".join(sorted(new)))


def note_opened(archive: Archive, record_id: int) -> None:
    _note_soon(archive, [record_id], Action.OPENED)


def note_export(archive: Archive, record_id: int | None, output: Output) -> None:
    note_exports(archive, [record_id], output)


def note_exports(archive: Archive, record_ids: Iterable[int | None], output: Output) -> None:
    _note_soon(archive, record_ids, Action.EXPORTED, output)


def write_due(archive: Archive) -> None:
    """Writes the entries that wait, or keeps them for the next call if the archive still cannot be written."""
    with _writing, suppress(ArchiveError):
        if entries := list(due := _due.get(archive, deque())):
            archive.write(_write, entries)
            for _ in entries:
                due.popleft()


def trail_page(archive: Archive, record_id: int | None, before: int | None = None) -> Page:
    """Returns a record's latest entries or, to an administrator, the archive's. `before` is the last page's last id."""

    def read(store: Store) -> Page:
        if record_id is None:
            require_role(store.user, Role.ADMINISTRATOR)
        entries = store.trail.entries(record_id, before, PAGE)
        rows = store.worklist.rows(list({entry.record_id for entry in entries if entry.record_id}))
        return Page(entries, {row.id: row for row in rows})

    write_due(archive)
    return archive.read(read)


def _note_soon(archive: Archive, record_ids: Iterable[int | None], action: Action, detail: str = "") -> None:
    now = datetime.now(UTC)
    _due.setdefault(archive, deque()).extend([_Due(each, action, detail, now) for each in record_ids])
    write_due(archive)


def _write(store: Store, entries: list[_Due]) -> None:
    for record_id, action, detail, at in entries:
        if action is Action.OPENED and record_id and _latest_run(store, record_id, action):
            continue
        late = f"at {at:%Y-%m-%d %H:%M} UTC" if datetime.now(UTC) - at > _LATE else ""
        note(store, record_id, action, ", ".join(filter(None, (detail, late))))


def _latest_run(store: Store, record_id: int, action: Action) -> list[TrailEntry]:
    """Returns the record's latest entries, for as far back as they are this user's `action` in one sitting."""
    since, login = store.now() - _ONE_SITTING, store.user.login if store.user else ""
    entries = store.trail.entries(record_id, count=_MOST_FIELDS)
    return list(takewhile(lambda each: (each.action, each.login) == (action, login) and each.at > since, entries))
