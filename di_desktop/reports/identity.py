"""Who the report is about, and leaving that out."""

import re
from collections.abc import Iterator
from dataclasses import replace

from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Patient, Study
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Signature
from di_desktop.reports.report import Field, Report
from di_desktop.reports.wording import SEX_NAMES, STANDARD_NAMES, person_name, verbatim

WITHHELD = "[…]"
_TEXT_LEFT_OUT = msg("The reader’s indication, findings and impression are left out with the identity.")
_TEXT_ADDED = msg("The reader chose to include the free text as written. It may identify the patient.")
_FIGURE = re.compile(r"[-+]?\d{1,5}(\.\d+)?%?")
_TERMS = {*(roi.label for roi in ROIS), *map(str, STANDARD_NAMES.values()), "I", "II", "III", "IV", "V"}
_DICOM_TERMS = {"modality", "kind", "syntax"}
"""The fields of messages that hold one of DICOM's own terms."""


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


def free_text(reading: Reading) -> tuple[Field, ...]:
    texts = (
        (msg("Indication"), reading.indication),
        (msg("Findings"), reading.findings),
        (msg("Impression"), reading.impression),
    )
    return tuple(Field(label, verbatim(text.strip())) for label, text in texts if text.strip())


def without_identity(report: Report, reading: Reading) -> Report:
    """Leaves out all that a person typed or the file supplied, but for the signers' names.

    Nothing is searched for names: a search misses other spellings, and blanking a word can invert a finding.
    """
    signature, examination = report.signature and _without_reasons(report.signature), report.examination
    return replace(
        report,
        patient=Patient(sex=report.patient.sex),
        study=Study(modality=report.study.modality, laterality=report.study.laterality, view=report.study.view),
        basis=without_quotations(report.basis, reading),
        examination=examination and Field(examination.label, without_quotations(examination.value, reading)),
        free_text=(),
        warnings=tuple(without_quotations(warning, reading) for warning in report.warnings),
        changes=tuple(without_quotations(change, reading) for change in report.changes),
        free_text_note=_TEXT_LEFT_OUT if report.free_text else None,
        signature=signature,
        signing=tuple(_signing(signature)) if signature else report.signing,
    )


def with_free_text(report: Report, reading: Reading) -> Report:
    """Puts the free text back, as written, for a reader who has asked for it."""
    return replace(report, free_text=free_text(reading), free_text_note=report.free_text_note and _TEXT_ADDED)


def without_quotations(message: Message, reading: Reading) -> Message:
    """Keeps the program's own sentence, figures and terms, and withholds any other value, such as a name or a date."""
    numbers = {patient.id for patient in (reading.patient, reading.header_patient)}
    numbers |= {study.accession_number for study in (reading.study, reading.header_study)}

    def kept(field: str, value: str | Message) -> str | Message:
        if isinstance(value, Message):
            return without_quotations(value, reading)
        is_figure = _FIGURE.fullmatch(value) and value not in numbers
        return value if is_figure or value in _TERMS or field in _DICOM_TERMS else WITHHELD

    return replace(message, values=tuple((field, kept(field, value)) for field, value in message.values))


def _without_reasons(signature: Signature) -> Signature:
    return replace(signature, reason="", withdrawal=signature.withdrawal and replace(signature.withdrawal, reason=""))


def _signing(signature: Signature) -> Iterator[Message]:
    """Gives no time, because most reports are signed on the day of the exposure."""
    if signature.withdrawal:
        yield msg("Withdrawn by {name}. Do not use this report.", name=signature.withdrawal.by)
    if signature.reviewed_at:
        yield msg("Written by {name}. Version {version}.", name=signature.signer, version=signature.version)
    else:
        yield msg("Signed by {name}. Version {version}.", name=signature.signer, version=signature.version)
    if signature.reviewer:
        yield msg("Reviewed by {name}.", name=signature.reviewer)
    if signature.amends is not None:
        yield msg("It replaces version {version}.", version=signature.amends)
