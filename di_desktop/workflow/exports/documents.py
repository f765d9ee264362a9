"""An archived study's report, PDF and DICOM objects. The readers and writers load on first use."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from di_desktop.domain.errors import ProductError
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Signature
from di_desktop.imaging.source import Source
from di_desktop.records import versions
from di_desktop.records.archive import Archive
from di_desktop.records.record import Record, State
from di_desktop.reports.identity import with_free_text
from di_desktop.reports.report import Report
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.case import Case, case_of
from di_desktop.workflow.studies.editing import source_of
from di_desktop.workflow.studies.states import state_of, why_no_age

if TYPE_CHECKING:
    from di_desktop.reports.dicom.objects import ResultObjects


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
        return self.signed_pdf or pdf_of(self.report, self.radiograph, self.settings)

    def dicom_objects(self) -> "ResultObjects":
        from di_desktop.workflow.exports.dicom import dicom_objects

        return dicom_objects(
            self.source, self.radiograph, self.reading, self.report, self.pdf, self.settings, self.predecessor
        )


def pdf_of(report: Report, radiograph: Radiograph, settings: Settings) -> bytes:
    from di_desktop.reports.pdf import report_pdf

    return report_pdf(report, radiograph, settings)


def report_of(case: Case, anonymous: bool, adds_free_text: bool = False) -> Report:
    """Without the identity, a report has free text only where the reader has asked to add it."""
    report = case.report(anonymous)
    return with_free_text(report, case.record.reading) if adds_free_text else report


def document_of(
    archive: Archive,
    study: int,
    settings: Settings,
    anonymous: bool = False,
    version: int | None = None,
    adds_free_text: bool = False,
) -> Document:
    """As it stands, or one of its signed versions. Raises ProductError while it has no age to report.

    The PDF of a signed version is the very one that was signed, unless it must say withdrawn or omit the identity.
    """
    case, predecessor, signed_pdf = case_of(archive, study), None, None
    record = case.record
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
        case = replace(case, record=record, cited=signed.earlier, withholds_off_joint=signed.withholds_off_joint)
    elif state_of(record) is not State.DRAFT:
        raise ProductError(why_no_age(record))
    report = report_of(case, anonymous, adds_free_text)
    return Document(case.reported, report, *decoded(archive, record), settings, predecessor, signed_pdf)


def decoded(archive: Archive, record: Record) -> tuple[Source, Radiograph]:
    from di_desktop.imaging.reader import read_radiograph

    source = source_of(archive, record)
    return source, read_radiograph(source)
