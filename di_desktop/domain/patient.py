"""Whose hand it is, and when it was taken. What is unknown is None or empty, never a guess."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum


class Sex(StrEnum):
    MALE = "male"
    FEMALE = "female"


@dataclass(frozen=True)
class StatedAge:
    """DICOM's PatientAge."""

    months: float
    in_whole_years: bool


@dataclass(frozen=True)
class Patient:
    name: str = ""
    """As DICOM writes it: `Family^Given`, with `=` between scripts."""
    id: str = ""
    issuer: str = ""
    sex: Sex | None = None
    birth_date: date | None = None
    stated_age: StatedAge | None = None


@dataclass(frozen=True)
class Study:
    study_uid: str = ""
    series_uid: str = ""
    instance_uid: str = ""
    exposure_date: date | None = None
    accession_number: str = ""
    description: str = ""
    series_description: str = ""
    institution: str = ""
    referring_physician: str = ""
    modality: str = ""
    laterality: str = ""
    dates_modified: bool = False
    """The header says that its dates were changed, as anonymisers do, and the reader has not confirmed them."""
    reason: str = ""
    """Why the study was ordered. This and the next two are only offered to the reader, as they are often stale."""
    patient_height_cm: float | None = None
    patient_weight_kg: float | None = None
    view: str = ""
    """DICOM's View Position, such as "PA"."""
