"""Moves an embedded archive into a shared one: whole and verified, or not at all. The embedded one stays as it is."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from psycopg import sql
from sqlalchemy import Column, Connection, LargeBinary, Table, func, select

from di_desktop.domain.fits import Fits
from di_desktop.domain.messages import msg
from di_desktop.domain.standards import Standard
from di_desktop.records.backup import checked_copy
from di_desktop.records.errors import ArchiveError, DamagedRecordError
from di_desktop.records.postgres.schema import as_owner, driver, run
from di_desktop.records.postgres.server import Server, storable
from di_desktop.records.postgres.users import note
from di_desktop.records.queries import tables
from di_desktop.records.queries.values import from_json
from di_desktop.records.sqlite.copies import last_record_id
from di_desktop.records.store import Store

_LEFT_BEHIND = {tables.claims, tables.services, tables.attempts, tables.site}
"""These describe programs that were running, and the shared archive has its own rules."""
_MOVED = [tables.files, *(each for each in tables.metadata.sorted_tables if each not in {tables.files, *_LEFT_BEHIND})]
_NUMBERED = (tables.files.c.record_id, tables.outbox.c.id, tables.strays.c.id, tables.trail.c.id)
"""Each of these columns takes its ids from a sequence."""
_UNLINKED_RECORD_IDS = {tables.worklist.c.id, tables.pixels.c.image, tables.trail.c.record_id}

Row = dict[str, Any]


@dataclass(frozen=True)
class Moved:
    records: int
    versions: int
    has_standard: bool = False
    """The given standard became the department's."""
    has_fits: bool = False


def move_in(
    server: Server,
    source: Path,
    scratch_folder: Path,
    keep_duplicates: bool = False,
    progress: Callable[[int, int], object] = lambda done, total: None,
    standard: Standard | None = None,
    fits: Fits | None = None,
) -> Moved:
    """Moves in an archive's file or a backup, of any format. Ids stay unless the shared archive has used them.

    An image that is there already stops it, because the same archive may have been given twice. With
    `keep_duplicates` it becomes a record of its own, since each of the two may have been signed.
    `standard` and `fits` become the department's where it has none, so that its readers go on as they were.
    """
    with as_owner(server):  # A wrong login is told before the long copying.
        pass
    with checked_copy(source, scratch_folder) as old:
        _require_whole_and_typed(old)
        with as_owner(server) as new:
            move = _Move(old, new)
            if move.duplicates and not keep_duplicates:
                raise ArchiveError(
                    msg(
                        "Nothing was moved: the shared archive already holds {count} of these images. If this archive "
                        "has not been moved before, keep both readings of each with --keep-duplicates.",
                        count=len(move.duplicates),
                    )
                )
            move.run(progress)
            moved = Moved(_count(old, tables.files), _count(old, tables.versions), *_adopt(new, standard, fits))
            note(new, "imported", f"records {moved.records}, versions {moved.versions}")
    return moved


def _adopt(new: Connection, standard: Standard | None, fits: Fits | None) -> tuple[bool, bool]:
    site = Store(new).site
    if has_standard := bool(standard and not site.standard()):
        site.set_standard(standard)
        note(new, "configured", str(standard))
    if has_fits := bool(fits and not site.fits()):
        site.set_fits(fits)
        note(new, "configured", "fits")
    return has_standard, has_fits


def _require_whole_and_typed(old: Connection) -> None:
    """Reads every record and version. Anyone can edit an SQLite file, so none of its names may pass for a login's."""
    store = Store(old)
    for record_id, name in old.execute(select(*tables.worklist.c["id", "instance_uid"])).all():
        try:
            record, history = store.records.get(record_id), store.versions.history(record_id)
            rows = store.worklist.rows([record_id])
        except DamagedRecordError:
            is_sound = False
        else:
            signatures = [each.signature for each in history]
            is_typed = not record.submission and all(
                each.is_typed
                and not (each.login or each.reviewer_login or each.reviewed_at)
                and not (each.withdrawal and each.withdrawal.login)
                for each in signatures
            )
            is_sound = bool(rows) and is_typed and record.signature == next(reversed(signatures), None)
        if not is_sound:
            raise ArchiveError(
                msg(
                    "Nothing was moved: the study {name} is damaged. Restore a backup, or delete that study.",
                    name=name or record_id,
                )
            )


class _Move:
    def __init__(self, old: Connection, new: Connection) -> None:
        self._old, self._new = old, new
        self._offsets = {column: self._last_id(column) for column in _NUMBERED}
        identities = select(tables.files.c.identity)
        self.duplicates = set(old.scalars(identities)) & set(new.scalars(identities))
        self._watched = set(new.scalars(select(tables.watched.c.key)))

    def run(self, progress: Callable[[int, int], object]) -> None:
        total, done = sum(_count(self._old, table) for table in _MOVED), 0
        for table in _MOVED:
            written: Counter[bytes] = Counter()
            names = sql.SQL(", ").join(map(sql.Identifier, table.c.keys()))
            statement = sql.SQL("COPY {} ({}) FROM STDIN").format(sql.Identifier(table.name), names)
            with driver(self._new).cursor().copy(statement) as copy:
                for row in self._rows(table):
                    copy.write_row(list(row.values()))
                    written[
                        _digest(sha256(each).digest() if type(each) is bytes else each for each in row.values())
                    ] += 1
                    progress(done := done + 1, total)
            if written != self._read_back(table):
                raise ArchiveError(msg("Nothing was moved: the copy on the server differed from the archive."))
        self._finish()

    def _rows(self, table: Table) -> Iterator[Row]:
        """Yields a table's rows as the shared archive is to hold them."""
        offsets = {column.name: offset for column in table.c if (offset := self._offset(column))}
        for found in self._old.execute(select(table)).mappings():
            row: Row = {name: storable(value) if isinstance(value, str) else value for name, value in found.items()}
            row |= {name: row[name] + offset for name, offset in offsets.items() if row[name] is not None}
            if table is tables.records and offsets:
                row |= {name: _with_id(row[name], row["record_id"]) for name in ("line", "record")}
            elif table is tables.files and row["identity"] in self.duplicates:
                row["identity"] += f"/{row['record_id']}"
            elif table is tables.trail:
                row["login"] = ""
            elif table is tables.watched and row["key"] in self._watched:
                continue
            yield row

    def _read_back(self, table: Table) -> Counter[bytes]:
        query = select(*(func.sha256(each) if isinstance(each.type, LargeBinary) else each for each in table.c))
        key = table.primary_key.columns[0]
        if table is not tables.watched:
            query = query.where(key > self._offset(key))
        rows = self._new.execute(query, execution_options={"yield_per": 500})
        return Counter(_digest(row) for row in rows if table is not tables.watched or row.key not in self._watched)

    def _finish(self) -> None:
        """Links copies of images across the two archives, and has the server keep what is signed and the ids used."""
        pixels, store, first = tables.pixels, Store(self._new), self._offsets[tables.files.c.record_id]
        split = select(func.min(pixels.c.record_id), pixels.c.digest).where(pixels.c.digest != "")
        split = split.group_by(pixels.c.digest).having(func.count(pixels.c.image.distinct()) > 1)
        for record_id, digest in self._new.execute(split).all():
            store.pixels.put(record_id, digest)
        signed = "SELECT count(keep_signed_row(record_id)) FROM versions WHERE number = 1 AND record_id > %s"
        self._new.exec_driver_sql(signed, (first,))
        for column, offset in self._offsets.items():
            is_record = column is tables.files.c.record_id
            if last := last_record_id(self._old) if is_record else self._old.scalar(select(func.max(column))):
                self._new.execute(select(func.setval(_sequence(column), offset + last)))
        for table in _MOVED:
            run(driver(self._new), "ANALYZE {}", table.name)

    def _offset(self, column: Column[Any]) -> int:
        """Returns by how much the ids in a column move up."""
        if column in _UNLINKED_RECORD_IDS:
            return self._offsets[tables.files.c.record_id]
        return self._offsets.get(next((key.column for key in column.foreign_keys), column), 0)

    def _last_id(self, column: Column[int]) -> int:
        return self._new.scalar(select(func.pg_sequence_last_value(_sequence(column)))) or 0


def _sequence(column: Column[int]) -> Any:
    return func.pg_get_serial_sequence(column.table.name, column.name)


def _count(connection: Connection, table: Table) -> int:
    return connection.execute(select(func.count()).select_from(table)).scalar_one()


def _digest(values: Iterable[object]) -> bytes:
    return sha256(msgspec.json.encode(list(values))).digest()


def _with_id(content: str, record_id: int) -> str:
    """Replaces the id in a JSON object, and keeps the text of its other members."""
    return msgspec.json.encode(from_json(content, dict[str, msgspec.Raw]) | {"id": record_id}).decode()
