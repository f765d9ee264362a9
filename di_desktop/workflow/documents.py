"""An archived study's report, PDF and DICOM objects. The writers are slow to import, so they load on first use."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from di_desktop.domain.errors import ProductError
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Signature
from di_desktop.imaging.reader import read_radiograph
from di_desktop.imaging.source import Source
from di_desktop.records import versions
from di_desktop.records.archive import Archive
from di_desktop.records.record import Record, State
from di_desktop.reports.build import build_report
from di_desktop.reports.report import Report
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.follow_up import follow_up_of
from di_desktop.workflow.studies import load, source_of, state_of, why_no_age

if TYPE_CHECKING:
    from di_desktop.pacs.results import ResultObjects


@dataclass(frozen=True)
class Document:
    reading: Reading
    report: Report
    source: Source
    radiograph: Radiograph
    settings: Settings
    predecessor: Signature | None = None
    signed_pdf: bytes | None = None

    @cached_property
    def pdf(self) -> bytes:
        from di_desktop.reports.pdf import report_pdf

        return self.signed_pdf or report_pdf(self.report, self.radiograph, self.settings)

    def dicom_objects(self) -> "ResultObjects":
        from di_desktop.workflow.export import dicom_objects

        return dicom_objects(
            self.source, self.radiograph, self.reading, self.report, self.pdf, self.settings, self.predecessor
        )


def report_of(archive: Archive, record: Record, anonymous: bool = False) -> Report:
    """A signed one cites the earlier studies that it was signed with, and a draft those known now."""
    signature = record.standing_signature
    with archive.reading() as db:
        if signature:
            earlier = versions.get(db, record.id, signature.version).earlier
        else:
            earlier = follow_up_of(db, record).results
    return build_report(record.reading, earlier=earlier, signature=signature, anonymous=anonymous)


def document_of(
    archive: Archive, study: int, settings: Settings, anonymous: bool = False, version: int | None = None
) -> Document:
    """As it stands, or one of its signed versions. Raises ProductError while it has no age to report.

    The PDF of a signed version is the very one that was signed, unless it must say withdrawn or omit the identity.
    """
    record, predecessor, signed_pdf = load(archive, study), None, None
    if version is None and record.standing_signature:
        version = record.standing_signature.version
    if version is not None:
        with archive.reading() as db:
            signed = versions.get(db, study, version)
            if signed.signature.amends:
                predecessor = versions.get(db, study, signed.signature.amends).signature
            if not (anonymous or signed.signature.withdrawal):
                signed_pdf = versions.pdf(db, study, version)
        record = Record(study, record.file_name, signed.reading, frame=signed.frame, signature=signed.signature)
    elif state_of(record) is not State.DRAFT:
        raise ProductError(why_no_age(record))
    report = report_of(archive, record, anonymous)
    return Document(record.reading, report, *decoded(archive, record), settings, predecessor, signed_pdf)


def decoded(archive: Archive, record: Record) -> tuple[Source, Radiograph]:
    source = source_of(archive, record)
    return source, read_radiograph(source)
