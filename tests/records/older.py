"""Archives in the formats that earlier releases wrote."""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

from di_desktop.records.archive import FILE_NAME

RELEASED_TABLES = ("files", "records", "versions", "worklist", "answers", "outbox")


def unpack(stored_format, folder):
    """Puts the stored archive of a format into the folder, and returns its file."""
    packed = Path(__file__).parent / "stored" / f"version_{stored_format}.sqlite.xz"
    (folder / FILE_NAME).write_bytes(lzma.decompress(packed.read_bytes()))
    return folder / FILE_NAME


def copy_into_format(archive, stored_format, folder):
    """Copies the archive's rows into the tables of a released format. Their JSON stays as it is."""
    with closing(sqlite3.connect(unpack(stored_format, folder))) as db:
        db.execute("ATTACH ? AS latest", (str(archive.folder / FILE_NAME),))
        for table in RELEASED_TABLES:
            db.execute(f"DELETE FROM main.{table}")
            db.execute(f"INSERT INTO main.{table} SELECT * FROM latest.{table}")
        db.commit()
