"""Whose result it is: the patient, the study and the orders, as the source names them."""

from highdicom.sr import CodedConcept
from pydicom import Dataset
from pydicom.charset import default_encoding

from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import Reading
from di_desktop.imaging.attributes import items_of, text_of
from di_desktop.imaging.dicom.character_sets import looks_garbled
from di_desktop.reports.dicom import valid
from di_desktop.reports.dicom.figures import Version, derived_uid

_ORDER_NUMBERS = {
    "PlacerOrderNumberImagingServiceRequest": valid.LONG,
    "FillerOrderNumberImagingServiceRequest": valid.LONG,
    "RequestedProcedureID": valid.SHORT,
}


def subject(source: Dataset | None, reading: Reading, version: Version) -> dict[str, str]:
    """The patient's and the study's attributes.

    A PACS files by the source's identity, so the reader's corrections count only where there is no source.
    """
    has_source = source is not None
    patient, study = (reading.header_patient, reading.header_study) if has_source else (reading.patient, reading.study)
    study_uid, sex = text_of(source, "StudyInstanceUID"), text_of(source, "PatientSex")
    values = {
        "PatientName": valid.person_name(patient.name),
        "PatientID": valid.identifier(patient.id),
        "IssuerOfPatientID": valid.identifier(patient.issuer),
        "PatientBirthDate": valid.day(text_of(source, "PatientBirthDate"), patient.birth_date),
        "PatientSex": {Sex.MALE: "M", Sex.FEMALE: "F", None: "O" if sex == "O" else ""}[patient.sex],
        "StudyInstanceUID": valid.uid(study_uid) or derived_uid("study", study_uid or version.image_key),
        "StudyDate": valid.day(text_of(source, "StudyDate"), None if has_source else study.exposure_date),
        "StudyTime": valid.time_of_day(text_of(source, "StudyTime")),
        "StudyID": valid.identifier(text_of(source, "StudyID"), valid.SHORT),
        "StudyDescription": valid.line(study.description),
        "AccessionNumber": valid.identifier(study.accession_number, valid.SHORT),
        "ReferringPhysicianName": valid.person_name(study.referring_physician),
    }
    return {keyword: _legible(value, source) for keyword, value in values.items()}


def requests(source: Dataset | None, study_uid: str, accession_number: str) -> list[Dataset]:
    """An item of ReferencedRequestSequence for each order that the source names, by which a RIS finds the report."""
    found: list[Dataset] = []
    for order in items_of(source, "RequestAttributesSequence") or [Dataset()]:
        request = _request(source, order, accession_number)
        if any(element.value for element in request):
            request.StudyInstanceUID = valid.uid(text_of(order, "StudyInstanceUID")) or study_uid
            request.ReferencedStudySequence = []
            if request not in found:
                found.append(request)
    return found


def _request(source: Dataset | None, order: Dataset, accession_number: str) -> Dataset:
    """Many units write the order at the header's top level. That fills the gaps, unless it is of another order."""
    own_number = text_of(order, "AccessionNumber") or accession_number
    procedures = {text_of(each, "RequestedProcedureID") for each in (source, order)} - {""}
    top = source if own_number == accession_number and len(procedures) <= 1 else None

    def text(keyword: str) -> str:
        return _legible(text_of(order, keyword) or text_of(top, keyword), source)

    request = Dataset()
    request.AccessionNumber = valid.identifier(_legible(own_number, source), valid.SHORT)
    for keyword, length in _ORDER_NUMBERS.items():
        setattr(request, keyword, valid.identifier(text(keyword), length))
    request.RequestedProcedureDescription = valid.line(text("RequestedProcedureDescription"))
    codes = items_of(order, "RequestedProcedureCodeSequence") or items_of(top, "RequestedProcedureCodeSequence")
    request.RequestedProcedureCodeSequence = [code for each in codes[:1] if (code := _code(each, source))]
    return request


def _code(item: Dataset, source: Dataset | None) -> CodedConcept | None:
    value, scheme, meaning, version = (
        _legible(text_of(item, keyword), source)
        for keyword in ("CodeValue", "CodingSchemeDesignator", "CodeMeaning", "CodingSchemeVersion")
    )
    parts = valid.identifier(value, valid.SHORT), valid.identifier(scheme, valid.SHORT), valid.line(meaning)
    return CodedConcept(*parts, valid.identifier(version, valid.SHORT) or None) if all(parts) else None


def _legible(text: str, source: Dataset | None) -> str:
    """The text, or nothing where its bytes have no known meaning: a guess would put a garbled name into the PACS."""
    is_undeclared = source is not None and source.original_character_set in (default_encoding, [default_encoding])
    return "" if looks_garbled(text) or (is_undeclared and not text.isascii()) else text
