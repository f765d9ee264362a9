"""Who the report is about, and leaving that out."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date

from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Patient, Study
from di_desktop.domain.reading import Reading
from di_desktop.reports.report import Field
from di_desktop.reports.wording import SEX_NAMES, person_name, verbatim

REDACTED = "[…]"


def identity_fields(patient: Patient, study: Study, is_anonymous: bool) -> tuple[Field, ...]:
    sex = Field(msg("Sex"), SEX_NAMES[patient.sex])
    if is_anonymous:
        return Field(msg("Patient"), msg("Identity withheld")), sex
    always = (
        (msg("Patient"), person_name(patient.name)),
        (msg("Patient ID"), patient.id),
        (msg("Date of birth"), patient.birth_date),
        (msg("Date of exposure"), study.exposure_date),
    )
    where_known = (
        (msg("Accession number"), study.accession_number),
        (msg("Study"), study.description),
        (msg("Institution"), study.institution),
        (msg("Referring physician"), person_name(study.referring_physician)),
    )
    fields = [Field(label, verbatim(value) if value else msg("Unknown")) for label, value in always]
    fields.insert(2, sex)
    return (*fields, *(Field(label, verbatim(value)) for label, value in where_known if value))


def without_identity(patient: Patient, study: Study) -> tuple[Patient, Study]:
    return Patient(sex=patient.sex), Study(modality=study.modality, laterality=study.laterality)


def redactor(reading: Reading) -> Callable[[str], str]:
    """Blanks the names, numbers and dates that the reading knows wherever a text repeats them."""
    terms: set[str] = set()
    for patient, study in ((reading.patient, reading.study), (reading.header_patient, reading.header_study)):
        for name in (patient.name, study.referring_physician):
            terms |= {*person_name(name).split(" / "), *(part for part in re.split(r"[\^=\s]", name) if len(part) > 1)}
        terms |= {patient.id, study.accession_number, study.institution}
        terms |= {text for day in (patient.birth_date, study.exposure_date) if day for text in _spellings(day)}
    if not (terms := terms - {""}):
        return str
    alternatives = "|".join(map(re.escape, sorted(terms, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![a-z0-9])(?:{alternatives})(?![a-z0-9])|(?=[^\x00-\u2e7f])(?:{alternatives})", re.I)
    return lambda text: pattern.sub(REDACTED, text)


def redacted(message: Message, redact: Callable[[str], str]) -> Message:
    values = (
        (name, redact(value) if isinstance(value, str) else redacted(value, redact)) for name, value in message.values
    )
    return replace(message, values=tuple(values))


def _spellings(day: date) -> set[str]:
    forms = ("%Y-%m-%d", "%Y%m%d", "%Y.%m.%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y")
    return {*(day.strftime(form) for form in forms), f"{day.year}年{day.month}月{day.day}日"}
