"""Results as a CSV file that Excel opens as it was meant."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from di_desktop.clinical.standards.registry import STAGING
from di_desktop.domain.anatomy import ROIS
from di_desktop.workflow.exports.growth import GROWTH_COLUMNS, growth_cells
from di_desktop.workflow.exports.new_files import claim_name, explaining_failure
from di_desktop.workflow.exports.summary import Summary

_FIRST_COLUMNS = (
    *("file", "status", "reason", "patient_name", "patient_id", "accession_number", "sex"),
    *("birth_date", "exposure_date", "calendar_age_months", "calendar_age_is_exact"),
    *("bone_age_months", "interval_low_months", "interval_high_months", "chn_total", "chn_age_months"),
    *("chn_is_estimate", "final_age_months", "final_standard", "final_origin", "verdict", "is_borderline", "z_score"),
    *("is_mature", "state", "warnings", "changes", "model_version"),
    *(f"{roi.name}_months" for roi in ROIS),
)
_STAGED_FIGURES = ("total", "age_months", "interval_low_months", "interval_high_months", "confirmed_bones")
_STAGED_COLUMNS = (
    *(f"{standard}_{figure}" for standard in STAGING for figure in _STAGED_FIGURES),
    *(f"{standard}_{bone}_stage" for standard, staging in STAGING.items() for bone in staging.bones),
)
COLUMNS = tuple(dict.fromkeys((*_FIRST_COLUMNS, *_STAGED_COLUMNS, *GROWTH_COLUMNS, "is_lower_limit")))
_IDENTIFIERS = ("patient_id", "accession_number")
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_ALTERED_NUMBER = re.compile(r"(?![1-9]\d{0,10}$)\d[\d\s.,:/eE-]*")
"""Excel drops leading zeros, rounds long numbers and makes dates of others."""


def set_aside(path: Path) -> Path | None:
    """Moves an earlier file of that name to a free one, which it returns."""
    with explaining_failure(path):
        if not (path.is_file() and path.stat().st_size):
            return None
        earlier = claim_name(path.parent, f"{path.stem}_earlier", path.suffix)
        try:
            return path.replace(earlier)
        except OSError:
            earlier.unlink()
            raise


@contextmanager
def spreadsheet(path: Path) -> Iterator[Callable[[Summary], None]]:
    """Gives a function that adds a row. Each is written at once, so a batch that is stopped keeps what it has."""
    with explaining_failure(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        # Without the byte order mark Excel assumes the system's code page.
        file = path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="")
    writer = csv.DictWriter(file, COLUMNS)

    def add(summary: Summary) -> None:
        values = _flattened(summary)
        with explaining_failure(path):
            writer.writerow({column: safe_cell(column, values.get(column)) for column in COLUMNS})
            file.flush()

    try:
        writer.writeheader()
        yield add
    finally:
        with explaining_failure(path):
            file.close()


def _flattened(summary: Summary) -> Summary:
    low, high = summary["interval_months"] or (None, None)
    return {
        **summary,
        "interval_low_months": low,
        "interval_high_months": high,
        **dict(_staged_cells(summary)),
        **growth_cells(summary.get("growth")),
        **{f"chn_{key}": value for key, value in (summary["chn"] or {}).items()},
        **{f"{roi['name']}_months": roi["score"] and round(roi["score"], 1) for roi in summary["rois"]},
    }


def _staged_cells(summary: Summary) -> Iterator[tuple[str, object]]:
    for standard, staged in (summary["staged"] or {}).items():
        if staged:
            confirmed = summary["confirmed_bones"].get(standard)
            figures = (staged["total"], staged["age_months"], *(staged["interval_months"] or (None, None)), confirmed)
            yield from ((f"{standard}_{name}", value) for name, value in zip(_STAGED_FIGURES, figures, strict=True))
            yield from ((f"{standard}_{bone}_stage", stage) for bone, stage in staged["stages"].items())


def safe_cell(column: str, value: object) -> object:
    """Keeps a spreadsheet from running a text as a formula, and from making a number of an identifier."""
    if isinstance(value, list):
        value = " ".join(value)
    if not isinstance(value, str):
        return value
    if _FORMULA.match(value):
        return f"'{value}"
    return f"{value}\t" if column in _IDENTIFIERS and _ALTERED_NUMBER.fullmatch(value) else value
