"""A report's growth figures as plain values, in centimetres, kilograms and months."""

from datetime import date
from functools import reduce
from typing import Any

from di_desktop.clinical.growth.figures import Event, Growth
from di_desktop.clinical.growth.heights import HeightRange
from di_desktop.clinical.growth.history import GrowthVisit
from di_desktop.clinical.growth.references import Rank
from di_desktop.reports.report import Report

Values = dict[str, Any]

GROWTH_COLUMNS = {
    "growth_reference": "reference",
    "height_cm": "height_cm",
    "height_z": "height_for_age.z",
    "weight_kg": "weight_kg",
    "weight_z": "weight_for_age.z",
    "bmi": "bmi",
    "bmi_z": "bmi_for_age.z",
    "velocity_cm_per_year": "velocity_cm_per_year",
    "target_height_cm": "target_height.cm",
    "bayley_pinneau_cm": "adult_height.bayley_pinneau.cm",
    "roche_wainer_thissen_cm": "adult_height.roche_wainer_thissen.cm",
    "tanner_stage": "tanner_stage",
    "menarche_age_months": "menarche.age_months",
    "treatment": "treatment.kind",
    "is_under_treatment": "treatment.is_ongoing",
}
"""A spreadsheet's columns, each with its place in the summary."""


def growth_cells(summary: Values | None) -> Values:
    def within(values: Any, key: str) -> Any:
        return values and values[key]

    return {column: reduce(within, place.split("."), summary) for column, place in GROWTH_COLUMNS.items()}


def growth_summary(report: Report) -> Values | None:
    """Returns None where nothing is known of growth. An anonymous report's dates are None."""
    return figures_summary(report.growth.figures) if report.growth else None


def figures_summary(growth: Growth) -> Values:
    return {
        "reference": growth.inputs.used_reference.value,
        "height_cm": _tenths(growth.height_cm),
        "weight_kg": _tenths(growth.weight_kg),
        "bmi": _tenths(growth.bmi),
        "from_header": list(growth.inputs.from_header),
        "height_for_age": _rank(growth.for_calendar_age),
        "height_for_bone_age": _rank(growth.for_bone_age),
        "weight_for_age": _rank(growth.weight_rank),
        "bmi_for_age": _rank(growth.bmi_rank),
        "velocity_cm_per_year": growth.velocity and _tenths(growth.velocity.cm_per_year),
        "mother_cm": growth.target and _tenths(growth.inputs.mother_cm),
        "father_cm": growth.target and _tenths(growth.inputs.father_cm),
        "target_height": _range(growth.target),
        "adult_height": _predictions(growth.visits[-1]) if growth.height_cm else None,
        "tanner_stage": growth.tanner_stage,
        "menarche": _event(growth.menarche),
        "treatment": growth.treatment
        and {
            "kind": growth.treatment.value,
            "start": _event(growth.treatment_start),
            "end": _event(growth.treatment_end),
            "is_ongoing": growth.is_under_treatment,
        },
        "visits": [_visit(visit) for visit in growth.visits],
    }


def _visit(visit: GrowthVisit) -> Values:
    return {
        **_when(visit.day, visit.age_months),
        "height_cm": _tenths(visit.height_cm),
        "weight_kg": _tenths(visit.weight_kg),
        "height_for_age": _rank(visit.rank),
        "bone_age_months": _tenths(visit.bone_months),
        "standard": visit.standard,
        "velocity_cm_per_year": visit.velocity and _tenths(visit.velocity.cm_per_year),
        "adult_height": _predictions(visit),
    }


def _predictions(visit: GrowthVisit) -> Values | None:
    if not (visit.adult or visit.adult_rwt):
        return None
    return {
        "bayley_pinneau": _range(visit.adult),
        "roche_wainer_thissen": _range(visit.adult_rwt),
        "bone_age_months": _tenths(visit.adult_basis_months),
        "is_bone_age_automatic": visit.is_basis_automatic,
    }


def _event(event: Event | None) -> Values | None:
    return _when(event.day, event.age_months) if event else None


def _when(day: date | None, age_months: float | None) -> Values:
    return {"date": day and day.isoformat(), "age_months": _tenths(age_months)}


def _rank(rank: Rank | None) -> Values | None:
    return {"z": round(rank.z, 2), "percentile": _tenths(rank.percentile)} if rank else None


def _range(height: HeightRange | None) -> Values | None:
    return {name: _tenths(cm) for name, cm in vars(height).items()} if height else None


def _tenths(value: float | None) -> float | None:
    return None if value is None else round(float(value), 1)
