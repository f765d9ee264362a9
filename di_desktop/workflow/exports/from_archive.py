"""Exports several records as PDFs, as DICOM files or as one CSV. Each step exports one; stop iterating to cancel."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from di_desktop.domain.errors import NeedsInputError, ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.reading import FinalChoice, Reading
from di_desktop.records.archive import Archive
from di_desktop.records.record import State
from di_desktop.reports.build import build_report
from di_desktop.reports.identity import without_quotations
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.assess import Standing, Status
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.exports.family import family_document_of
from di_desktop.workflow.exports.new_files import export_stem, write_new
from di_desktop.workflow.exports.spreadsheet import set_aside, spreadsheet
from di_desktop.workflow.exports.summary import summarise
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.headers import refresh_header
from di_desktop.workflow.studies.sending import is_identity_corrected
from di_desktop.workflow.studies.states import state_of, why_no_age
from di_desktop.workflow.studies.trail import Output, note_exports

_ROWS_NOTED_TOGETHER = 200


class Exported(NamedTuple):
    record_id: int
    """The id of the record."""
    failure: Message | None = None


Steps = Generator[Exported, None, None]


def export_pdfs(
    archive: Archive,
    record_ids: Sequence[int],
    folder: Path,
    settings: Settings,
    anonymous: bool = False,
    adds_free_text: bool = False,
) -> Steps:
    def export(record_id: int) -> None:
        document = document_of(archive, record_id, settings, anonymous, adds_free_text=adds_free_text)
        write_new(folder, export_stem(document.report, document.source.name), ".pdf", document.pdf)

    return _each(archive, record_ids, export, Output.PDF)


def export_family_pages(
    archive: Archive, record_ids: Sequence[int], folder: Path, settings: Settings, anonymous: bool = False
) -> Steps:
    """Exports the family's page of each standing signed report, and says why any other record has none."""

    def export(record_id: int) -> None:
        stem, pdf = family_document_of(archive, record_id, settings, anonymous)
        write_new(folder, stem, ".pdf", pdf)

    return _each(archive, record_ids, export, Output.FAMILY_PAGE)


def export_dicom(
    archive: Archive, record_ids: Sequence[int], folder: Path, settings: Settings, *, despite_correction: bool = False
) -> Steps:
    """Refuses a record whose patient is in doubt. One whose name or ID was corrected goes only `despite_correction`."""
    from di_desktop.workflow.exports.dicom import write_dicom  # slow to import

    def export(record_id: int) -> None:
        document = document_of(archive, record_id, settings)
        if cause := case_of(archive, record_id).filing.objection:
            raise ProductError(cause)
        if is_identity_corrected(document.reading) and not despite_correction:
            raise NeedsInputError(
                msg("Not exported: the name or ID was corrected, and the DICOM files would bear the old one.")
            )
        write_dicom(folder, export_stem(document.report, document.source.name), document.dicom_objects())

    return _each(archive, record_ids, export, Output.DICOM)


def export_csv(
    archive: Archive, record_ids: Sequence[int], path: Path, settings: Settings, anonymous: bool = False
) -> Steps:
    """Writes a row for each record, with the reason where it has no age. A file already there is moved aside."""

    def export(record_id: int) -> None:
        refresh_header(archive, record_id, settings.undeclared_encoding)
        case = case_of(archive, record_id)
        record = case.record
        state, assessment = state_of(record), record.reading.current_assessment
        has_age = state in (State.DRAFT, State.SUBMITTED, State.SIGNED, State.WITHDRAWN)
        standing = Standing(Status.OK) if has_age else Standing(Status(state.value), why_no_age(record))
        if has_age and (caution := case.wrong_patient):  # Whoever sorts a table by age reads no warning.
            has_age, standing = False, Standing(Status.NEEDS_INPUT, caution.warning)
        if anonymous and standing.reason:
            standing = Standing(standing.status, without_quotations(standing.reason, record.reading))
        report = case.report(anonymous) if has_age else build_report(_without_ages(record.reading), anonymous=anonymous)
        summary = summarise("" if anonymous else record.file_name, standing, report, settings.report_language)
        add_row(summary | {"model_version": assessment and assessment.model_version})

    set_aside(path)
    with spreadsheet(path) as add_row:
        yield from _each(archive, record_ids, export, Output.CSV)


def _without_ages(reading: Reading) -> Reading:
    """Drops all that gives an age, such as scores that await a rescore, so that it stays out of the table."""
    return replace(reading, assessment=None, found=None, stages={}, final=FinalChoice())


def _each(archive: Archive, record_ids: Sequence[int], export: Callable[[int], None], output: Output) -> Steps:
    """Exports each record and notes that in the trail. A table's rows are too quick for a transaction each."""
    done: list[int] = []
    try:
        for record_id in record_ids:
            try:
                export(record_id)
            except ProductError as error:
                yield Exported(record_id, error.message)
                continue
            done.append(record_id)
            if output is not Output.CSV or len(done) == _ROWS_NOTED_TOGETHER:
                note_exports(archive, done, output)
                done = []
            yield Exported(record_id)
    finally:
        note_exports(archive, done, output)
