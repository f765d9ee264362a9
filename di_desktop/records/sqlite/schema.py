"""How an SQLite archive is laid out, and how it says which format it has."""

from pathlib import Path
from sqlite3 import Connection

from di_desktop.domain.messages import msg
from di_desktop.records.database import FORMAT
from di_desktop.records.errors import ArchiveError, DamagedError

_APPLICATION_ID = int.from_bytes(b"DrIm")

# SQLite zeroes what is deleted, but not the stale copies that it leaves in a page when it moves rows between pages.
# A page's worth of filler pushes the columns after it into overflow pages, which never move.
_FILLER = "filler BLOB DEFAULT (zeroblob(4096))"
_RECORD_ID = "INTEGER NOT NULL REFERENCES files ON DELETE CASCADE"
_SORTED_BY = ("state", "name", "patient_id", "sex", "exposure_date", "calendar_months", "bone_months", "z")
_INDEXED = (*_SORTED_BY, "child", "study_uid")

NEW_ARCHIVE = f"""
PRAGMA page_size = 4096;
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY);
INSERT INTO alembic_version VALUES ('{FORMAT}');

-- AUTOINCREMENT never uses an id again, so a late result finds no other record.
CREATE TABLE files (
    record_id INTEGER PRIMARY KEY AUTOINCREMENT, identity TEXT NOT NULL UNIQUE,
    {_FILLER}, digest TEXT NOT NULL, content BLOB NOT NULL
);
CREATE TABLE records (record_id {_RECORD_ID} PRIMARY KEY, {_FILLER}, line TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE versions (
    record_id {_RECORD_ID}, number INTEGER NOT NULL, {_FILLER}, signed TEXT NOT NULL, pdf BLOB NOT NULL,
    PRIMARY KEY (record_id, number)
);

-- Every search reads the whole worklist, so it has no filler. Scrubbing rewrites it instead.
CREATE TABLE worklist (
    id INTEGER PRIMARY KEY, state TEXT, search TEXT, name TEXT, patient_id TEXT, birth_date TEXT, sex TEXT,
    exposure_date TEXT, calendar_months REAL, bone_months REAL, z REAL, verdict TEXT,
    confirmed_fitted_bones INTEGER, child TEXT, study_uid TEXT, instance_uid TEXT
);
{"".join(f"CREATE INDEX worklist_by_{column} ON worklist ({column});" for column in _INDEXED)}

CREATE TABLE answers (
    record_id {_RECORD_ID}, other_id {_RECORD_ID}, is_same_child INTEGER NOT NULL, PRIMARY KEY (record_id, other_id)
);
CREATE INDEX answers_by_other ON answers (other_id);
CREATE TABLE pixels (record_id {_RECORD_ID} PRIMARY KEY, digest TEXT, image INTEGER NOT NULL);
CREATE INDEX pixels_by_digest ON pixels (digest);
CREATE INDEX pixels_by_image ON pixels (image);
CREATE TABLE rulings (record_id {_RECORD_ID} PRIMARY KEY, {_FILLER}, patients TEXT NOT NULL);
CREATE TABLE unread_headers (record_id {_RECORD_ID} PRIMARY KEY);

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT, record_id {_RECORD_ID}, version INTEGER NOT NULL, kind TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued', attempts INTEGER NOT NULL DEFAULT 0, due REAL NOT NULL DEFAULT 0,
    {_FILLER}, uid TEXT NOT NULL, outcome TEXT, content BLOB,
    UNIQUE (record_id, version, kind)
);
CREATE INDEX outbox_by_state ON outbox (state);
CREATE TABLE removals (
    item_id INTEGER NOT NULL PRIMARY KEY REFERENCES outbox ON DELETE CASCADE, is_done INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE waivers (
    record_id {_RECORD_ID}, version INTEGER NOT NULL, citation INTEGER NOT NULL,
    PRIMARY KEY (record_id, version, citation)
);

CREATE TABLE arrivals (record_id {_RECORD_ID} PRIMARY KEY, at REAL, unit TEXT);
CREATE TABLE claims (
    record_id {_RECORD_ID} PRIMARY KEY, token TEXT NOT NULL, login TEXT NOT NULL, name TEXT NOT NULL,
    computer TEXT NOT NULL, renewed_at REAL NOT NULL
);
CREATE TABLE preliminaries (record_id {_RECORD_ID} PRIMARY KEY);
CREATE TABLE attempts (record_id {_RECORD_ID} PRIMARY KEY, holder TEXT NOT NULL, count INTEGER NOT NULL);
CREATE TABLE services (id TEXT NOT NULL PRIMARY KEY, seen_at REAL NOT NULL, health TEXT NOT NULL);
CREATE TABLE watched (key TEXT NOT NULL PRIMARY KEY, attempts INTEGER NOT NULL, is_done INTEGER NOT NULL);
CREATE TABLE strays (
    id INTEGER PRIMARY KEY AUTOINCREMENT, version INTEGER NOT NULL, kind TEXT NOT NULL,
    {_FILLER}, uid TEXT NOT NULL, study_uid TEXT NOT NULL
);
CREATE TABLE site (name TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE trail (
    id INTEGER PRIMARY KEY, at REAL NOT NULL, login TEXT NOT NULL, name TEXT NOT NULL, computer TEXT NOT NULL,
    action TEXT NOT NULL, record_id INTEGER, detail TEXT NOT NULL
);
CREATE INDEX trail_by_record_id ON trail (record_id);
CREATE TRIGGER trail_is_not_changed BEFORE UPDATE ON trail BEGIN SELECT RAISE(ABORT, 'The trail only grows.'); END;
CREATE TRIGGER trail_is_not_cut BEFORE DELETE ON trail BEGIN SELECT RAISE(ABORT, 'The trail only grows.'); END;
COMMIT;
PRAGMA journal_mode = WAL;
"""
"""Lays out the tables of `queries.tables` with their filler. It is plain SQL, so a first start waits for no import."""


def stored_format(db: Connection, path: Path) -> int:
    """Returns an archive's format. Raises ArchiveError for a newer one, and for a file that is no archive.

    Every release reads the format from the file's header, and so refuses what a later one wrote.
    """
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise DamagedError(path)
    if (stored := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        raise ArchiveError(
            msg("The archive in {path} is from a newer release and has been left as it is. Install that.", path=path)
        )
    if stored < 1:
        raise DamagedError(path)
    return stored
