"""Finding damage in an archive or a copy of it."""

from hashlib import sha256
from pathlib import Path
from sqlite3 import Connection

from di_desktop.records.errors import DamagedError


def verify_structure(db: Connection, path: Path, check: str = "integrity_check") -> None:
    if db.execute(f"PRAGMA {check}").fetchone() != ("ok",):
        raise DamagedError(path)


def damaged_images(db: Connection) -> list[str]:
    """Returns a search word for each image that no longer matches its checksum. It reads archives of every format."""
    rows = db.execute(
        """SELECT CAST(digest AS BLOB), CAST(content AS BLOB),
        coalesce(nullif(instance_uid, ''), patient_id, exposure_date, '?')
        FROM files LEFT JOIN worklist ON worklist.id = files.rowid ORDER BY files.rowid"""
    )
    return [name for digest, content, name in rows if sha256(content or b"").hexdigest().encode() != digest]
