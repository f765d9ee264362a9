"""Each study's file and record."""

from hashlib import sha256
from sqlite3 import Connection

from di_desktop.clinical.standards.chn import CHN
from di_desktop.records import pixels, worklist
from di_desktop.records.errors import DamagedRecordError, DeletedError
from di_desktop.records.record import Record, State
from di_desktop.records.values import from_json, to_json


def with_identity(db: Connection, identity: str) -> int | None:
    found = db.execute("SELECT study FROM files WHERE identity = ?", (identity,)).fetchone()
    return found[0] if found else None


def add_file(db: Connection, content: bytes, identity: str) -> int:
    """The new study's id. Its record must be `put` in the same transaction."""
    insert = "INSERT INTO files (identity, digest, content) VALUES (?, ?, ?)"
    study = db.execute(insert, (identity, sha256(content).hexdigest(), content)).lastrowid
    assert study is not None
    db.execute("INSERT INTO worklist (id) VALUES (?)", (study,))
    pixels.add(db, study)
    return study


def file(db: Connection, study: int) -> bytes:
    found = db.execute("SELECT digest, content FROM files WHERE study = ?", (study,)).fetchone()
    if found is None:
        raise DeletedError
    if sha256(found[1]).hexdigest() != found[0]:
        raise DamagedRecordError
    return found[1]


def get(db: Connection, study: int) -> Record:
    found = db.execute("SELECT CAST(record AS BLOB) FROM records WHERE study = ?", (study,)).fetchone()
    if found is None:
        raise DeletedError
    return from_json(found[0], Record)


def put(db: Connection, record: Record, state: State) -> None:
    line = worklist.line_of(record, state)
    worklist.index(db, line, len(record.reading.stages.get(CHN.key, {})))
    db.execute(
        "REPLACE INTO records (study, line, record) VALUES (?, ?, ?)", (record.id, to_json(line), to_json(record))
    )


def delete(db: Connection, study: int) -> None:
    """With its file, versions, links and outbox. `Archive.scrub` then clears the last traces."""
    db.execute("DELETE FROM files WHERE study = ?", (study,))
    db.execute("DELETE FROM worklist WHERE id = ?", (study,))
