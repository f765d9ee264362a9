"""The archive's tables, and the steps that bring an older archive up to date."""

from pathlib import Path
from sqlite3 import Connection

from di_desktop.domain.messages import msg
from di_desktop.records.errors import ArchiveError, DamagedError

APPLICATION_ID = int.from_bytes(b"DrIm")

_VERSION_1 = (
    # Narrow, because every search reads all of it. An id is never used again, so a late result finds no other study.
    """CREATE TABLE studies (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        state TEXT, name TEXT, patient_id TEXT, birth_date TEXT, sex TEXT, exposure_date TEXT,
        calendar_months REAL, bone_months REAL, z REAL, verdict TEXT, child TEXT, search TEXT,
        confirmed_chn_bones INTEGER
    )""",
    "CREATE INDEX studies_waiting ON studies (id) WHERE state = 'waiting'",
    "CREATE INDEX studies_by_patient_id ON studies (patient_id)",
    "CREATE INDEX studies_by_name ON studies (name)",
    "CREATE INDEX studies_by_child ON studies (child)",
    """CREATE TABLE files (
        study INTEGER PRIMARY KEY REFERENCES studies ON DELETE CASCADE,
        digest TEXT NOT NULL UNIQUE, study_uid TEXT NOT NULL, instance_uid TEXT NOT NULL, content BLOB NOT NULL
    )""",
    "CREATE INDEX files_by_study_uid ON files (study_uid)",
    "CREATE INDEX files_by_instance_uid ON files (instance_uid)",
    """CREATE TABLE records (
        study INTEGER PRIMARY KEY REFERENCES studies ON DELETE CASCADE,
        line TEXT NOT NULL, record TEXT NOT NULL
    )""",
    """CREATE TABLE versions (
        study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE, number INTEGER NOT NULL,
        signed TEXT NOT NULL, pdf BLOB NOT NULL,
        PRIMARY KEY (study, number)
    )""",
    """CREATE TABLE answers (
        study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
        other INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
        is_same_child INTEGER NOT NULL,
        PRIMARY KEY (study, other)
    )""",
    "CREATE INDEX answers_by_other ON answers (other)",
    # An answer was given about the patient as then recorded.
    """CREATE TRIGGER forget_links AFTER UPDATE ON studies
    WHEN (old.name, old.patient_id, old.birth_date) IS NOT (new.name, new.patient_id, new.birth_date)
    BEGIN DELETE FROM answers WHERE is_same_child AND (study = new.id OR other = new.id); END""",
    """CREATE TABLE outbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE, version INTEGER NOT NULL,
        kind TEXT NOT NULL, uid TEXT NOT NULL UNIQUE,
        state TEXT NOT NULL DEFAULT 'queued', attempts INTEGER NOT NULL DEFAULT 0, due REAL NOT NULL DEFAULT 0,
        outcome TEXT, content BLOB
    )""",
    "CREATE INDEX outbox_by_study ON outbox (study)",
    "CREATE INDEX outbox_by_state ON outbox (state)",
)

MIGRATIONS: tuple[tuple[str, ...], ...] = (_VERSION_1,)
"""The statements that lead to each version. A released step is never edited: add one, and store its archive as a test.

The JSON columns hold the domain's values. A new field with a default needs no statement, but it does need a step, so
that an older release refuses the archive and does not drop that field.
"""


def is_current(db: Connection, path: Path) -> bool:
    """False for an older archive. Raises for a newer one, and for a file that is none."""
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise DamagedError(path)
    if _version(db) > len(MIGRATIONS):
        raise ArchiveError(
            msg("The archive in {path} is from a newer release and has been left as it is. Install that.", path=path)
        )
    return _version(db) == len(MIGRATIONS)


def migrate(db: Connection) -> None:
    """Within the caller's transaction, so that a failed step leaves the old version whole."""
    for version in range(_version(db), len(MIGRATIONS)):
        for statement in MIGRATIONS[version]:
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {version + 1}")


def _version(db: Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]
