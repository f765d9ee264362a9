"""Going through the archive's records a page at a time, so that memory holds few of them and nobody waits."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from di_desktop.domain.errors import ProductError
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.imaging.source import Source
from di_desktop.records.archive import Archive
from di_desktop.records.audit import IndexRow, Stored
from di_desktop.records.errors import ArchiveError, DamagedRecordError
from di_desktop.records.record import State
from di_desktop.records.store import Store
from di_desktop.workflow.studies.filing import Filing, filing_of
from di_desktop.workflow.studies.follow_up import follow_up_of
from di_desktop.workflow.studies.storing import by_todays_rules

PAGE = 200
_HEADER_SIZES = (36_000, 1 << 21)
_MOST_COPIES = 21


@dataclass(frozen=True)
class Scanned:
    row: IndexRow
    stored: Stored | None
    """None for a damaged record."""
    is_copy: bool = False
    """Another record of the same image counts in its place."""
    filing: Filing = field(default_factory=Filing)
    earlier: tuple[EarlierResult, ...] = ()
    """The results from which its growth figures are completed."""


class Index:
    """Lists all of the archive's records, and knows which are copies."""

    def __init__(self, archive: Archive) -> None:
        self.rows = archive.read(lambda store: store.audit.index())
        self.holders: dict[int, list[int]] = defaultdict(list)
        """Each image's records, oldest first."""
        for row in self.rows:
            self.holders[row.image].append(row.id)
        misfiled = archive.read(_misfiled, [row.id for row in self.rows if row.has_ruling])
        self.copies = _copies(self.rows, misfiled)


def _misfiled(store: Store, record_ids: Sequence[int]) -> set[int]:
    rows = store.worklist.rows(record_ids)
    return {row.id for row in rows if filing_of(store, row.id, row.patient, [row.id]).is_misfiled}


def _copies(rows: Sequence[IndexRow], misfiled: set[int]) -> set[int]:
    """Returns all but the best record of each image. Until pixels are compared, a patient's UID and date stand in."""
    images, copies = set(), set()
    is_first_unchecked: dict[Hashable, bool] = {}
    for row in sorted(rows, key=lambda row: (row.id in misfiled, *_rank(row))):
        names = row.instance_uid, row.patient_id, row.exposure_date
        is_named_twice = bool(row.instance_uid) and names in is_first_unchecked
        if row.image in images or (is_named_twice and (row.is_unchecked or is_first_unchecked[names])):
            copies.add(row.id)
        images.add(row.image)
        is_first_unchecked.setdefault(names, row.is_unchecked)
    return copies


def _rank(row: IndexRow) -> tuple[bool, bool, bool, int]:
    """Puts a signed record before a draft, and a draft before one without an age."""
    is_unread = row.state in (State.WAITING, State.NEEDS_INPUT, State.REFUSED)
    return row.state == State.WITHDRAWN, not row.has_version, is_unread, row.id


def scan(
    archive: Archive, index: Index, rows: Sequence[IndexRow], encoding: str, visit: Callable[[Scanned], object]
) -> None:
    """Passes each of these records to `visit`, but for those that have been deleted meanwhile."""

    def read_page(store: Store, page: dict[int, IndexRow]) -> dict[int, str]:
        """Returns the units that had to be read from the headers."""
        units = {}
        for record_id, stored in store.audit.page(list(page)):
            if stored and stored.unit is None:
                units[record_id] = _unit(store, record_id, encoding)
                stored = stored._replace(unit=units[record_id])
            visit(_scanned(store, index, page[record_id], stored))
        return units

    for start in range(0, len(rows), PAGE):
        if units := archive.read(read_page, {row.id: row for row in rows[start : start + PAGE]}):
            with suppress(ArchiveError):  # An archive that cannot be written has its headers read again next time.
                archive.write(_keep_units, units)


def _scanned(store: Store, index: Index, row: IndexRow, stored: Stored | None) -> Scanned:
    if stored is None:
        return Scanned(row, None)
    stored = stored._replace(record=by_todays_rules(stored.record))
    return Scanned(row, stored, row.id in index.copies, _filing(store, index, row, stored), _earlier(store, stored))


def _filing(store: Store, index: Index, row: IndexRow, stored: Stored) -> Filing:
    holders = index.holders[row.image]
    if len(holders) > 1 or row.has_ruling:
        with suppress(DamagedRecordError):  # The damaged copy is counted as such in its own turn.
            return filing_of(store, row.id, stored.record.reading.patient, holders[-_MOST_COPIES:])
    return Filing()


def _earlier(store: Store, stored: Stored) -> tuple[EarlierResult, ...]:
    """Looks for a draft's earlier visits only where something of growth was entered, because that search is slow."""
    record = stored.record
    if record.standing_signature and stored.latest:
        return stored.latest.earlier
    if record.submission:
        return record.submission.earlier
    with suppress(DamagedRecordError):
        return () if record.reading.growth.is_empty else follow_up_of(store, record).results
    return ()


def _unit(store: Store, record_id: int, encoding: str) -> str:
    from di_desktop.imaging.reader import read_header  # slow to import

    for size in _HEADER_SIZES:
        start = store.audit.file_start(record_id, size)
        with suppress(ProductError):
            return read_header(Source.of_bytes(start), encoding).unit
    return ""


def _keep_units(store: Store, units: dict[int, str]) -> None:
    for record_id, unit in units.items():
        store.arrivals.set_unit(record_id, unit)
