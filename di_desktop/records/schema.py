"""The archive's tables, and the steps that bring an older archive up to date."""

from pathlib import Path
from sqlite3 import Connection

from di_desktop.domain.messages import msg
from di_desktop.records.errors import ArchiveError, DamagedError

APPLICATION_ID = int.from_bytes(b"DrIm")

# SQLite zeroes what is deleted, but not the stale copies that it leaves in a page when it moves rows between pages.
# A page's worth of filler pushes the columns after it into overflow pages, which never move.
_FILLER = "filler BLOB DEFAULT (zeroblob(4096))"
_STUDY = "INTEGER NOT NULL REFERENCES files ON DELETE CASCADE"

_VERSION_1 = (
    # An id is never used again, so a late result finds no other study.
    f"""CREATE TABLE files (
        study INTEGER PRIMARY KEY AUTOINCREMENT, identity TEXT NOT NULL UNIQUE,
        {_FILLER}, digest TEXT NOT NULL, content BLOB NOT NULL
    )""",
    f"CREATE TABLE records (study {_STUDY} PRIMARY KEY, {_FILLER}, line TEXT NOT NULL, record TEXT NOT NULL)",
    f"""CREATE TABLE versions (
        study {_STUDY}, number INTEGER NOT NULL, {_FILLER}, signed TEXT NOT NULL, pdf BLOB NOT NULL,
        PRIMARY KEY (study, number)
    )""",
    # Every search reads all of it, so it has no filler: see `worklist.rewrite`.
    """CREATE TABLE worklist (
        id INTEGER PRIMARY KEY, state TEXT, search TEXT, name TEXT, patient_id TEXT, birth_date TEXT, sex TEXT,
        exposure_date TEXT, calendar_months REAL, bone_months REAL, z REAL, verdict TEXT,
        confirmed_chn_bones INTEGER, child TEXT, study_uid TEXT, instance_uid TEXT
    )""",
    *(
        f"CREATE INDEX worklist_by_{column} ON worklist ({column})"
        for column in ("state", "name", "patient_id", "sex", "exposure_date", "calendar_months", "bone_months", "z")
    ),
    "CREATE INDEX worklist_by_child ON worklist (child)",
    "CREATE INDEX worklist_by_study_uid ON worklist (study_uid)",
    f"""CREATE TABLE answers (
        study {_STUDY}, other {_STUDY}, is_same_child INTEGER NOT NULL, PRIMARY KEY (study, other)
    )""",
    "CREATE INDEX answers_by_other ON answers (other)",
    # A yes was said of the patient as then recorded.
    """CREATE TRIGGER forget_links AFTER UPDATE ON worklist
    WHEN (old.name, old.patient_id, old.birth_date) IS NOT (new.name, new.patient_id, new.birth_date)
    BEGIN DELETE FROM answers WHERE is_same_child AND (study = new.id OR other = new.id); END""",
    f"""CREATE TABLE outbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT, study {_STUDY}, version INTEGER NOT NULL, kind TEXT NOT NULL,
        state TEXT NOT NULL DEFAULT 'queued', attempts INTEGER NOT NULL DEFAULT 0, due REAL NOT NULL DEFAULT 0,
        {_FILLER}, uid TEXT NOT NULL, outcome TEXT, content BLOB,
        UNIQUE (study, version, kind)
    )""",
    "CREATE INDEX outbox_by_state ON outbox (state)",
)

# Drafts that end on the networks' age lose it where most ROIs are off their joints. Signed versions gain a field.
_VERSION_2 = (
    """UPDATE records SET line = json_set(line, '$.state', 'needs_input', '$.final', NULL, '$.verdict', NULL)
    WHERE study IN (SELECT id FROM worklist WHERE state = 'draft')
    AND CASE WHEN json_valid(line) AND json_valid(record) THEN
        json_extract(line, '$.final.origin') = 'networks' AND 0.5 < (
            SELECT avg(json_extract(value, '$.is_off_joint')) FROM json_each(record, '$.reading.assessment.scores')
            WHERE json_extract(value, '$.weight')
        )
    END""",
    """UPDATE worklist SET state = 'needs_input', bone_months = NULL, z = NULL, verdict = NULL
    WHERE state = 'draft' AND (SELECT instr(line, '"state":"needs_input"') FROM records WHERE study = id)""",
)

_STAGES_BY_STANDARD = """UPDATE {table} SET {column} = json_set(
    json_remove({column}, '$.reading.chn_stages', '$.reading.rus_chn_stages'), '$.reading.stages', json_object(
        'chn', json(coalesce(json_extract({column}, '$.reading.chn_stages'), '{{}}')),
        'rus_chn', json(coalesce(json_extract({column}, '$.reading.rus_chn_stages'), '{{}}'))
    )
) WHERE CASE WHEN json_valid({column}) THEN json_type({column}, '$.reading.chn_stages') IS NOT NULL END"""

_VERSION_3 = (
    _STAGES_BY_STANDARD.format(table="records", column="record"),
    _STAGES_BY_STANDARD.format(table="versions", column="signed"),
    f"""CREATE TABLE IF NOT EXISTS pixels (
        study {_STUDY} PRIMARY KEY, digest TEXT, is_misfiled INTEGER NOT NULL DEFAULT 0
    )""",
    "CREATE INDEX IF NOT EXISTS pixels_by_digest ON pixels (digest)",
    "INSERT INTO pixels (study) SELECT id FROM worklist WHERE id NOT IN (SELECT study FROM pixels)",
    # "Another child's" was said of the patient as then recorded.
    """CREATE TRIGGER IF NOT EXISTS forget_misfiling AFTER UPDATE ON worklist
    WHEN (old.name, old.patient_id, old.birth_date, old.sex) IS NOT (new.name, new.patient_id, new.birth_date, new.sex)
    BEGIN UPDATE pixels SET is_misfiled = 0 WHERE study = new.id; END""",
    """CREATE TABLE IF NOT EXISTS removals (
        parcel INTEGER NOT NULL PRIMARY KEY REFERENCES outbox ON DELETE CASCADE, is_done INTEGER NOT NULL DEFAULT 0
    )""",
    # Older releases left a superseded version in the queue.
    """UPDATE outbox SET state = 'cancelled', content = NULL WHERE state IN ('queued', 'held')
    AND version < (SELECT max(number) FROM versions WHERE versions.study = outbox.study)""",
    # What they sent of a withdrawn report, or under a patient whom a later version corrected, is listed for removal.
    """INSERT INTO removals (parcel) SELECT outbox.id FROM outbox
    JOIN versions AS sent ON sent.study = outbox.study AND sent.number = outbox.version
    JOIN versions AS latest ON latest.study = outbox.study
        AND latest.number = (SELECT max(number) FROM versions WHERE versions.study = outbox.study)
    WHERE attempts > 0 AND outbox.id NOT IN (SELECT parcel FROM removals)
    AND CASE WHEN json_valid(sent.signed) AND json_valid(latest.signed) THEN
        json_extract(sent.signed, '$.signature.withdrawal') IS NOT NULL OR EXISTS (
            SELECT 1 FROM json_each(sent.signed, '$.reading.patient') AS old
            JOIN json_each(latest.signed, '$.reading.patient') AS new ON old.key = new.key
            WHERE old.key IN ('name', 'id', 'birth_date', 'sex')
            AND old.value != '' AND new.value != '' AND lower(old.value) != lower(new.value)
        )
    END""",
)

MIGRATIONS: tuple[tuple[str, ...], ...] = (_VERSION_1, _VERSION_2, _VERSION_3)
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
