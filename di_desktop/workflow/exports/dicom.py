"""A report as DICOM objects and as files."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from di_desktop.clinical.standards.worksheet import Worksheet
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Signature, is_first_edition
from di_desktop.imaging.reader import read_dataset
from di_desktop.imaging.source import Source
from di_desktop.records.record import ObjectTexts
from di_desktop.reports.annotated import annotated_radiograph, captioned
from di_desktop.reports.dicom.figures import Figures, Maturity, Stage, Version
from di_desktop.reports.dicom.objects import ResultObjects, file_bytes, result_objects
from di_desktop.reports.report import Report
from di_desktop.reports.wording import verbatim
from di_desktop.settings.preferences import Settings
from di_desktop.settings.translation import Language
from di_desktop.workflow.exports.new_files import write_new
from di_desktop.workflow.exports.object_texts import object_texts

_DICOM_ENDINGS = ("_sr.dcm", "_overlay.dcm", "_pdf.dcm")


def dicom_objects(
    source: Source,
    radiograph: Radiograph,
    reading: Reading,
    report: Report,
    pdf: bytes,
    settings: Settings,
    predecessor: Signature | None = None,
    cites_preliminary: bool = False,
    texts: ObjectTexts | None = None,
) -> ResultObjects:
    """Makes the DICOM objects of a report that has a final age.

    `predecessor` signed the version that it amends, and `texts` are the words that it was signed with.
    """
    if report.is_anonymous:
        raise ValueError("result objects join the patient's study, so they cannot leave the identity out")
    source, texts = source.loaded(), texts or object_texts(report, settings)
    version = Version(image_key_of(source), report.signature, predecessor, texts.organization, source.frame)
    return result_objects(
        read_dataset(source, settings.undeclared_encoding),
        reading,
        figures_of(report, texts.language, texts.notes),
        replace(version, cites_preliminary=cites_preliminary, release=texts.release),
        captioned(annotated_radiograph(report, radiograph), [*map(verbatim, texts.caption)], texts.language),
        pdf,
    )


def write_dicom(folder: Path, stem: str, objects: ResultObjects) -> list[Path]:
    pairs = zip(_DICOM_ENDINGS, objects, strict=True)
    return [write_new(folder, stem, ending, file_bytes(dataset)) for ending, dataset in pairs]


def image_key_of(source: Source) -> str:
    return f"{sha256(source.read_bytes()).hexdigest()}/{source.frame or 0}"


def figures_of(report: Report, language: Language, notes: tuple[str, ...] = ()) -> Figures:
    assert report.final is not None
    verdict, calendar = report.verdict, report.calendar_age
    with_stages = not is_first_edition(report.signature)  # Its objects keep their UIDs, so they gain no content.
    staged = {standard: _maturity(sheet, with_stages) for standard, sheet in report.worksheets.items()}
    return Figures(
        final_months=report.final.months,
        calendar_age_months=round(calendar.months, 1) if calendar and calendar.is_exact else None,
        verdict=verdict.category.value if verdict else None,
        is_borderline=bool(verdict and verdict.is_borderline),
        is_mature=report.is_mature,
        z_score=verdict.z if verdict else None,
        customary_band=verdict.band if verdict and verdict.z is None else None,
        staged={standard: each for standard, each in staged.items() if each.total is not None or each.stages},
        chn_scores={row.roi.name: row.chn_score for row in report.rois if row.chn_score is not None},
        notes=notes,
        language=language,
    )


def _maturity(sheet: Worksheet, with_stages: bool) -> Maturity:
    numbers = sheet.reported_stages if with_stages else {}
    stages = tuple(
        Stage(row.bone, numbers[row.bone], row.confirmed_stage is None) for row in sheet.rows if row.bone in numbers
    )
    return Maturity(
        sheet.total, sheet.age_months, not sheet.can_be_final, sheet.interval_months, sheet.is_lower_limit, stages
    )
