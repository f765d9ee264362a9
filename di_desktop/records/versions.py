"""Signed reports. Nothing here changes one, except to mark it as withdrawn."""

from dataclasses import replace
from sqlite3 import Connection

from di_desktop.domain.signature import Withdrawal
from di_desktop.records.errors import DeletedError
from di_desktop.records.record import SignedVersion
from di_desktop.records.values import from_json, to_json


def add(db: Connection, study: int, signed: SignedVersion, pdf: bytes) -> None:
    insert = "INSERT INTO versions (study, number, signed, pdf) VALUES (?, ?, ?, ?)"
    db.execute(insert, (study, signed.signature.version, to_json(signed), pdf))


def history(db: Connection, study: int) -> list[SignedVersion]:
    """Oldest first."""
    found = db.execute("SELECT signed FROM versions WHERE study = ? ORDER BY number", (study,))
    return [from_json(signed, SignedVersion) for (signed,) in found.fetchall()]


def get(db: Connection, study: int, version: int) -> SignedVersion:
    return from_json(_column(db, "signed", study, version), SignedVersion)


def pdf(db: Connection, study: int, version: int) -> bytes:
    return _column(db, "pdf", study, version)


def withdraw(db: Connection, study: int, withdrawal: Withdrawal) -> None:
    """Every version: one that was amended is no less wrong."""
    for signed in history(db, study):
        if signed.signature.withdrawal is None:
            marked = replace(signed, signature=replace(signed.signature, withdrawal=withdrawal))
            db.execute(
                "UPDATE versions SET signed = ? WHERE study = ? AND number = ?",
                (to_json(marked), study, signed.signature.version),
            )


def _column(db: Connection, column: str, study: int, version: int) -> bytes:
    select = f"SELECT CAST({column} AS BLOB) FROM versions WHERE study = ? AND number = ?"
    found = db.execute(select, (study, version)).fetchone()
    if found is None:
        raise DeletedError
    return found[0]
