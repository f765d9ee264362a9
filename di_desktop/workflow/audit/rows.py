"""The audit's CSV, which has a row for each archived image. docs/reference/results.md explains its columns."""

from collections.abc import Iterator
from datetime import datetime

from di_desktop.clinical.before_edits import automatic_age, edits
from di_desktop.clinical.calendar_age import calendar_age
from di_desktop.clinical.final_age import FinalAge, final_age, networks_age
from di_desktop.clinical.growth.figures import growth
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.clinical.withholding import reportable
from di_desktop.domain.reading import Reading
from di_desktop.domain.standards import GREULICH_PYLE
from di_desktop.records.audit import Stored
from di_desktop.records.record import State
from di_desktop.reports.audit.findings import AuditedImage
from di_desktop.settings.translation import Language, translate
from di_desktop.workflow.audit.judging import hours_to_signing, is_patient_in_doubt
from di_desktop.workflow.audit.scan import Scanned
from di_desktop.workflow.exports.growth import GROWTH_COLUMNS, figures_summary, growth_cells
from di_desktop.workflow.exports.spreadsheet import safe_cell
from di_desktop.workflow.studies.states import state_of

Cells = dict[str, object]

COLUMNS = (
    *("patient_id", "exposure_date", "state", "final_age_months", "final_standard", "ai_age_months"),
    *("signer", "signed_at", "reviewer", "reviewed_at", "is_name_typed", "version", "arrived_at", "hours_to_signing"),
    *("record_id", "accession_number", "sex", "calendar_age_months", "calendar_age_is_exact", "dates_modified"),
    *("unit", "model_version", "refusal", "is_patient_in_doubt", "final_origin", "final_is_lower_limit"),
    *("ai_is_lower_limit", "ai_age_after_edits_months", "edits", "left_out"),
    *("compared_standard", "compared_ai_months", "compared_signed_months", "difference_months"),
    *GROWTH_COLUMNS,
    *(f"{standard}_{figure}" for standard in STAGING for figure in ("total", "age_months", "confirmed_bones")),
    *(f"{standard}_{bone}_stage" for standard, staging in STAGING.items() for bone in staging.bones),
)
_WITH_AGE = (State.DRAFT, State.SUBMITTED, State.SIGNED, State.WITHDRAWN)


def csv_row(scanned: Scanned, image: AuditedImage, language: Language) -> list[object]:
    row = scanned.row
    cells: Cells = {"record_id": row.id, "left_out": image.left_out}
    if scanned.stored is None:
        cells |= {"patient_id": row.patient_id, "exposure_date": row.exposure_date, "state": row.state}
    else:
        cells |= _study(scanned, scanned.stored, language) | _signing(scanned.stored)
    if image.comparison:
        standard, pair = image.comparison
        cells |= {"compared_standard": standard, "difference_months": round(pair.difference, 1)}
        cells |= {"compared_ai_months": pair.automatic, "compared_signed_months": pair.reference}
    return [safe_cell(column, cells.get(column)) for column in COLUMNS]


def _study(scanned: Scanned, stored: Stored, language: Language) -> Cells:
    """Describes the record as the worklist shows it: while an amendment is open, that is the draft."""
    record, state = stored.record, state_of(stored.record)
    reading = stored.latest.reported if stored.latest and record.standing_signature else reportable(record.reading)
    calendar = calendar_age(reading.patient, reading.study)
    cells: Cells = {
        "patient_id": reading.patient.id,
        "exposure_date": reading.study.exposure_date,
        "state": state.value,
        "accession_number": reading.study.accession_number,
        "sex": reading.sex,
        "calendar_age_months": calendar and round(calendar.months, 1),
        "calendar_age_is_exact": calendar and calendar.is_exact,
        "dates_modified": reading.study.dates_modified,
        "unit": stored.unit,
        "refusal": reading.refusal and translate(reading.refusal, language),
        "is_patient_in_doubt": is_patient_in_doubt(scanned),
    }
    if state not in _WITH_AGE or scanned.filing.is_misfiled or (final := final_age(reading)) is None:
        return cells
    figures = growth(reading, calendar, final, scanned.earlier, record.standing_signature)
    cells |= growth_cells(figures_summary(figures) if figures else None)
    return cells | _ages(reading, final) | dict(_stages(reading))


def _ages(reading: Reading, final: FinalAge) -> Cells:
    before, after, scored = automatic_age(reading, GREULICH_PYLE), networks_age(reading), reading.current_assessment
    return {
        "final_age_months": round(final.months, 1),
        "final_standard": final.standard,
        "final_origin": final.origin,
        "final_is_lower_limit": final.is_lower_limit,
        "ai_age_months": before and before.months,
        "ai_is_lower_limit": before and before.is_lower_limit,
        "ai_age_after_edits_months": after and after.months,
        "model_version": scored and scored.model_version,
        "edits": list(edits(reading, final)),
    }


def _stages(reading: Reading) -> Iterator[tuple[str, object]]:
    for standard in STAGING:
        sheet = worksheet(reading, standard)
        if stages := sheet.reported_stages:
            yield f"{standard}_total", sheet.total
            yield f"{standard}_age_months", sheet.age_months
            yield f"{standard}_confirmed_bones", [row.bone for row in sheet.rows if row.confirmed_stage is not None]
            yield from ((f"{standard}_{bone}_stage", stage) for bone, stage in stages.items())


def _signing(stored: Stored) -> Cells:
    hours = hours_to_signing(stored)
    cells: Cells = {"arrived_at": _time(stored.arrived_at), "hours_to_signing": hours and round(hours, 2)}
    if (signature := stored.record.standing_signature) is None:
        return cells
    return cells | {
        "signer": signature.signer,
        "signed_at": _time(signature.signed_at),
        "reviewer": signature.reviewer,
        "reviewed_at": _time(signature.reviewed_at),
        "is_name_typed": signature.is_typed,
        "version": signature.version,
    }


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None
