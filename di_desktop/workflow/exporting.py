"""Several archived studies as PDFs, as DICOM files or as one CSV."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message
from di_desktop.records.archive import Archive
from di_desktop.records.record import State
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.assess import Standing, Status
from di_desktop.workflow.documents import document_of, report_of
from di_desktop.workflow.export_files import export_stem, write_new
from di_desktop.workflow.spreadsheet import set_aside, spreadsheet
from di_desktop.workflow.studies import load, state_of, why_no_age
from di_desktop.workflow.summary import summarise

Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Exported:
    done: list[int] = field(default_factory=list)
    failed: dict[int, Message] = field(default_factory=dict)
    """A study in neither was not reached before a cancellation."""


def export_pdfs(
    archive: Archive,
    ids: Sequence[int],
    folder: Path,
    settings: Settings,
    anonymous: bool = False,
    progress: Progress = lambda done, total: None,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> Exported:
    def export(study: int) -> None:
        document = document_of(archive, study, settings, anonymous)
        write_new(folder, export_stem(document.report, document.source.name), ".pdf", document.pdf)

    return _each(ids, export, progress, is_cancelled)


def export_dicom(
    archive: Archive,
    ids: Sequence[int],
    folder: Path,
    settings: Settings,
    progress: Progress = lambda done, total: None,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> Exported:
    from di_desktop.workflow.export import write_dicom  # slow to import

    def export(study: int) -> None:
        document = document_of(archive, study, settings)
        write_dicom(folder, export_stem(document.report, document.source.name), document.dicom_objects())

    return _each(ids, export, progress, is_cancelled)


def export_csv(
    archive: Archive,
    ids: Sequence[int],
    path: Path,
    settings: Settings,
    anonymous: bool = False,
    progress: Progress = lambda done, total: None,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> Exported:
    """A study without an age gets a row too, with the reason. A file already there is moved to a free name."""

    def export(study: int) -> None:
        record = load(archive, study)
        state, assessment = state_of(record), record.reading.current_assessment
        has_age = state in (State.DRAFT, State.SIGNED, State.WITHDRAWN)
        standing = Standing(Status.OK) if has_age else Standing(Status(state.value), why_no_age(record))
        report = report_of(archive, record, anonymous)
        summary = summarise("" if anonymous else record.file_name, standing, report, settings.report_language)
        add_row(summary | {"model_version": assessment and assessment.model_version})

    set_aside(path)
    with spreadsheet(path) as add_row:
        return _each(ids, export, progress, is_cancelled)


def _each(
    ids: Sequence[int], export: Callable[[int], None], progress: Progress, is_cancelled: Callable[[], bool]
) -> Exported:
    exported = Exported()
    for count, study in enumerate(ids, 1):
        if is_cancelled():
            break
        try:
            export(study)
        except ProductError as error:
            exported.failed[study] = error.message
        else:
            exported.done.append(study)
        progress(count, len(ids))
    return exported
