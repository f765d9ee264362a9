"""A record's report, PDF and DICOM objects. The readers and writers load on first use."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from di_desktop.domain.errors import ProductError
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Signature
from di_desktop.imaging.source import Source
from di_desktop.records.archive import Archive
from di_desktop.records.record import Record, SignedVersion, State
from di_desktop.records.store import Store
from di_desktop.reports.identity import with_free_text
from di_desktop.reports.report import Report
from di_desktop.reports.text import report_text
from di_desktop.settings.preferences import Settings
from di_desktop.settings.translation import Language
from di_desktop.workflow.studies.case import Case, case_of
from di_desktop.workflow.studies.editing import source_of
from di_desktop.workflow.studies.headers import refresh_header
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
    cites_preliminary: bool = False
    """A preliminary result of this image may have reached the PACS."""
    signed: SignedVersion | None = None
    """The version that it shows, where its DICOM objects keep their UIDs."""

    @cached_property
    def pdf(self) -> bytes:
        return self.signed_pdf or pdf_of(self.report, self.radiograph, self.settings)

    def dicom_objects(self) -> "ResultObjects":
        from di_desktop.workflow.exports.dicom import dicom_objects
        from di_desktop.workflow.exports.object_texts import signed_texts

        return dicom_objects(
            self.source,
            self.radiograph,
            self.reading,
            self.report,
            self.pdf,
            self.settings,
            self.predecessor,
            self.cites_preliminary,
            signed_texts(self.signed, self.report, self.settings) if self.signed else None,
        )


def pdf_of(report: Report, radiograph: Radiograph, settings: Settings) -> bytes:
    from di_desktop.reports.pdf import report_pdf

    return report_pdf(report, radiograph, settings)


def report_of(case: Case, anonymous: bool, adds_free_text: bool = False) -> Report:
    """Builds a case's report. An anonymous one has free text only where the reader has asked to add it."""
    report = case.report(anonymous)
    return with_free_text(report, case.record.reading) if adds_free_text else report


def text_of(case: Case, report: Report, language: Language) -> str:
    """Returns the very text that was signed, unless the case's report is a draft, anonymous or not to be used."""
    signed = _as_signed(case, report)
    return signed.text if signed else report_text(report, language)


def _as_signed(case: Case, report: Report) -> SignedVersion | None:
    is_unchanged = report.signature and not (report.signature.withdrawal or report.caution or report.is_anonymous)
    return case.signed if is_unchanged else None


def document_of(
    archive: Archive,
    record_id: int,
    settings: Settings,
    anonymous: bool = False,
    version: int | None = None,
    adds_free_text: bool = False,
) -> Document:
    """Returns a record's document as it stands, or that of a signed version. Raises ProductError if it has no age.

    A signed version's PDF is the very one that was signed, unless it must warn against its use or omit the identity.
    """
    refresh_header(archive, record_id, settings.undeclared_encoding)
    case, predecessor, signed_pdf = case_of(archive, record_id), None, None
    if version is None and case.record.standing_signature:
        version = case.record.standing_signature.version
    if version is not None:
        signed, predecessor, signed_pdf = archive.read(_signed_parts, record_id, version, anonymous)
        case = case.as_signed(signed)
        signed_pdf = None if case.wrong_patient else signed_pdf
    elif state_of(case.record) not in (State.DRAFT, State.SUBMITTED):
        raise ProductError(why_no_age(case.record))
    report = report_of(case, anonymous, adds_free_text)
    cites = archive.read(lambda store: store.outbox.has_tried_preliminary(record_id))
    source, radiograph = decoded(archive, case.record)
    kept = _as_signed(case, report)
    return Document(case.reported, report, source, radiograph, settings, predecessor, signed_pdf, cites, kept)


def _signed_parts(
    store: Store, record_id: int, version: int, anonymous: bool
) -> tuple[SignedVersion, Signature | None, bytes | None]:
    """Returns a signed version, the signature that it amends, and its PDF unless that must be drawn anew."""
    signed = store.versions.get(record_id, version)
    amends, is_redrawn = signed.signature.amends, anonymous or signed.signature.withdrawal
    predecessor = store.versions.get(record_id, amends).signature if amends else None
    return signed, predecessor, None if is_redrawn else store.versions.pdf(record_id, version)


def decoded(archive: Archive, record: Record) -> tuple[Source, Radiograph]:
    from di_desktop.imaging.reader import read_radiograph

    source = source_of(archive, record)
    return source, read_radiograph(source)
