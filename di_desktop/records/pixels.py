"""Which studies hold the same pixels, and which of them the reader called another child's."""

from sqlite3 import Connection

from di_desktop.records.values import ids

UNREADABLE = ""
"""Stands for the digest of an image that cannot be decoded, and matches none."""


def add(db: Connection, study: int) -> None:
    """Adds a study whose digest is still to be taken."""
    db.execute("INSERT INTO pixels (study) VALUES (?)", (study,))


def is_pending(db: Connection, study: int) -> bool:
    return bool(ids(db, "SELECT study AS id FROM pixels WHERE study = ? AND digest IS NULL", study))


def pending(db: Connection, count: int) -> list[int]:
    """Returns the latest studies that have no digest yet."""
    return ids(db, "SELECT study AS id FROM pixels WHERE digest IS NULL ORDER BY study DESC LIMIT ?", count)


def put(db: Connection, study: int, digest: str) -> None:
    db.execute("UPDATE pixels SET digest = ? WHERE study = ?", (digest, study))


def copies(db: Connection, study: int) -> dict[int, bool]:
    """Says of this study, and of each with the same pixels, whether it is marked as misfiled."""
    select = """SELECT study, is_misfiled FROM pixels
        WHERE study = ?1 OR digest = (SELECT digest FROM pixels WHERE study = ?1 AND digest != ?2) ORDER BY study"""
    return {each: bool(is_misfiled) for each, is_misfiled in db.execute(select, (study, UNREADABLE)).fetchall()}


def mark(db: Connection, study: int, is_misfiled: bool) -> None:
    db.execute("UPDATE pixels SET is_misfiled = ? WHERE study = ?", (is_misfiled, study))
