"""One image's result as plain values: the object of `--json` and of `di_desktop.assess`, and a row of the CSV."""

from typing import Any

from di_desktop.clinical.standards.worksheet import Worksheet
from di_desktop.domain.signature import Signature
from di_desktop.reports.report import Report, RoiRow
from di_desktop.reports.wording import person_name
from di_desktop.settings.translation import Language, translate
from di_desktop.workflow.assess import Standing
from di_desktop.workflow.exports.growth import growth_summary

Summary = dict[str, Any]

_WITHOUT_REPORT = dict.fromkeys(
    ("sex", "bone_age_months", "interval_months", "is_lower_limit", "calendar_age_months", "chn", "staged")
)


def summarise(file: str, standing: Standing, report: Report | None, language: Language) -> Summary:
    """Returns one image's summary. `report` is None for a file that could not be read."""
    return {
        "file": file,
        "status": standing.status.value,
        "reason": translate(standing.reason, language) if standing.reason else None,
        **(_figures(report, language) if report else _WITHOUT_REPORT | {"rois": [], "warnings": []}),
    }


def _figures(report: Report, language: Language) -> Summary:
    patient, study, calendar = report.patient, report.study, report.calendar_age
    final, verdict = report.final, report.verdict
    return {
        "sex": report.sex and report.sex.value,
        "bone_age_months": report.bone_age_months,
        "interval_months": report.interval_months and [_tenths(end) for end in report.interval_months],
        "is_lower_limit": None if report.bone_age_months is None else report.is_lower_limit,
        "calendar_age_months": calendar and _tenths(calendar.months),
        "calendar_age_is_exact": calendar and calendar.is_exact,
        "verdict": verdict and verdict.category.value,
        "is_borderline": verdict and verdict.is_borderline,
        "z_score": verdict and verdict.z,
        "is_mature": final and report.is_mature,
        "final_age_months": final and _tenths(final.months),
        "final_standard": final and final.standard,
        "final_origin": final and final.origin.value,
        "chn": _worksheet(report.chn),
        "staged": final and {standard: _staged(sheet) for standard, sheet in report.worksheets.items()},
        "confirmed_bones": {
            standard: [row.bone for row in sheet.rows if row.confirmed_stage is not None]
            for standard, sheet in report.worksheets.items()
            if sheet.confirmed_count
        },
        "growth": growth_summary(report),
        "rois": [_roi(row) for row in report.rois] if report.bone_age_months is not None else [],
        "warnings": [translate(warning, language) for warning in report.warnings],
        "changes": [translate(change, language) for change in report.changes],
        "state": final and _state(report.signature),
        "patient_name": person_name(patient.name),
        "patient_id": patient.id,
        "birth_date": patient.birth_date and patient.birth_date.isoformat(),
        "exposure_date": study.exposure_date and study.exposure_date.isoformat(),
        "accession_number": study.accession_number,
        "study_uid": study.study_uid,
        "instance_uid": study.instance_uid,
    }


def _state(signature: Signature | None) -> str:
    if signature is None:
        return "draft"
    return "withdrawn" if signature.withdrawal else "signed"


def _worksheet(sheet: Worksheet) -> Summary | None:
    if sheet.total is None:
        return None
    return {"total": sheet.total, "age_months": _tenths(sheet.age_months), "is_estimate": not sheet.can_be_final}


def _staged(sheet: Worksheet) -> Summary | None:
    if not (stages := sheet.reported_stages):
        return None
    return {
        "stages": {row.bone: stages.get(row.bone) for row in sheet.rows},
        "total": sheet.total,
        "age_months": _tenths(sheet.age_months),
        "interval_months": sheet.interval_months and [_tenths(end) for end in sheet.interval_months],
    }


def _roi(row: RoiRow) -> Summary:
    """Summarises an ROI. Scores and weights keep enough digits for their sum to give the bone age."""
    return {
        "name": row.roi.name,
        "group": row.roi.group,
        "label": row.roi.label,
        "x": _tenths(row.patch.centre.x),
        "y": _tenths(row.patch.centre.y),
        "score": None if row.months is None else round(row.months, 4),
        "weight": None if row.weight is None else round(row.weight, 8),
        "chn_score": _tenths(row.chn_score),
    }


def _tenths(value: float | None) -> float | None:
    return None if value is None else round(float(value), 1)
