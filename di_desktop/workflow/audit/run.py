"""Auditing the archive, and writing the audit's files."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.records.archive import Archive
from di_desktop.records.store import Store
from di_desktop.reports.audit.build import Audit
from di_desktop.reports.audit.findings import AuditedImage, Findings, Period
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.audit.independent import ReadingsTable
from di_desktop.workflow.audit.judging import judged
from di_desktop.workflow.audit.rows import COLUMNS, csv_row
from di_desktop.workflow.audit.scan import Index, Scanned, scan
from di_desktop.workflow.exports.new_files import explaining_failure
from di_desktop.workflow.exports.spreadsheet import set_aside
from di_desktop.workflow.studies.trail import Output, note_export, note_exports

_NOTED_TOGETHER = 1000


class Target(NamedTuple):
    """A file that is open for an audit."""

    path: Path
    file: BinaryIO
    earlier: Path | None
    """Where the file that had this name is kept."""

    def write(self, text: str) -> None:
        with explaining_failure(self.path):
            self.file.write(text.encode(errors="backslashreplace"))


@contextmanager
def target(path: Path) -> Iterator[Target]:
    """Moves an earlier file aside. If the block fails it comes back, so that no part of an audit passes for a whole."""
    earlier, is_opened = set_aside(path), False
    try:
        with explaining_failure(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            file, is_opened = path.open("wb"), True
        try:
            yield Target(path, file, earlier)
        finally:
            with explaining_failure(path):
                file.close()
    except BaseException:
        with suppress(OSError):
            if earlier:
                earlier.replace(path)
            elif is_opened and path.is_file() and not path.is_symlink():
                path.unlink()
        raise


def checked_period(period: Period) -> Period:
    if period.since and period.until and period.since > period.until:
        raise ProductError(msg("The period ends before it begins."))
    return period


def audit_archive(
    archive: Archive,
    settings: Settings,
    period: Period,
    readings: ReadingsTable | None = None,
    table: Target | None = None,
    advance: Callable[[int, int], object] = lambda done, total: None,
) -> Findings:
    """Audits the images of a period, and writes a row for each to `table`. `advance` may raise to stop it."""
    made_at, index = archive.read(Store.now), Index(archive)
    rows = [row for row in index.rows if period.holds(row.exposure_date)]
    images: list[AuditedImage] = []
    record_ids: list[int] = []
    writer = table and csv.writer(table)
    if table and writer:
        table.write("\ufeff")  # Without the byte order mark Excel assumes the system's code page.
        writer.writerow(COLUMNS)

    def visit(scanned: Scanned) -> None:
        images.append(image := judged(scanned))
        record_ids.append(scanned.row.id)
        if readings:
            readings.consider(scanned, image)
        if writer:
            writer.writerow(csv_row(scanned, image, settings.report_language))
        advance(len(images), len(rows))

    scan(archive, index, rows, settings.undeclared_encoding, visit)
    independent = readings.result() if readings else None
    if table:
        for start in range(0, len(record_ids), _NOTED_TOGETHER):
            note_exports(archive, record_ids[start : start + _NOTED_TOGETHER], Output.AUDIT_CSV)
    undated = 0 if period.holds(None) else sum(row.exposure_date is None for row in index.rows)
    return Findings(made_at, period, tuple(images), undated, independent)


def write_pdf(archive: Archive, audit: Audit, settings: Settings, document: Target) -> None:
    from di_desktop.reports.audit.pdf import audit_pdf  # slow to import

    content = audit_pdf(audit, settings)
    with explaining_failure(document.path):
        document.file.write(content)
    note_export(archive, None, Output.AUDIT_PDF)
