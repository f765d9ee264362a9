"""A reading as three DICOM objects, each in a new series of the source's study."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from io import BytesIO
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, FileMetaDataset
from pydicom.charset import default_encoding
from pydicom.sr.coding import Code
from pydicom.uid import (
    UID,
    ComprehensiveSRStorage,
    EncapsulatedPDFStorage,
    ExplicitVRLittleEndian,
    SecondaryCaptureImageStorage,
)

from di_desktop.domain.identity import MANUFACTURER, MODEL_NAME, PRODUCT_NAME, product_version
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Signature
from di_desktop.pacs import valid
from di_desktop.pacs.figures import Figures, Version, derived_uid, signed_uid
from di_desktop.pacs.measurements import PRIVATE_SCHEME, PROCEDURE, measurement_report

_SERIES = {
    ComprehensiveSRStorage: ("SR", 9001, "Bone age measurements"),
    SecondaryCaptureImageStorage: ("OT", 9002, "Bone age overlay"),
    EncapsulatedPDFStorage: ("DOC", 9003, "Bone age report"),
}


class ResultObjects(NamedTuple):
    structured_report: Dataset
    capture: Dataset
    pdf: Dataset


def result_objects(
    source: Dataset | None, reading: Reading, figures: Figures, version: Version, picture: NDArray[np.uint8], pdf: bytes
) -> ResultObjects:
    """`source` is the radiograph's header, or None for a PNG. `picture` is rows x columns x RGB.

    A signed version gives the same bytes at every call.
    """
    if valid.source_value(source, "NumberOfFrames") in ("", "0", "1"):
        version = replace(version, frame=None)
    created = version.verification.signed_at if version.verification else datetime.now().astimezone()
    report, capture, document = (
        _item(**_subject(source, reading, version), **_instance(sop_class, version, created)) for sop_class in _SERIES
    )
    _fill_report(report, source, reading, figures, version)
    _fill_capture(capture, source, reading, version, picture)
    _fill_document(document, source, version, pdf)
    for dataset in (report, capture, document):
        dataset.file_meta = FileMetaDataset()
        dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    return ResultObjects(report, capture, document)


def file_bytes(dataset: Dataset) -> bytes:
    """As a DICOM file."""
    buffer = BytesIO()
    dataset.save_as(buffer, enforce_file_format=True)
    return buffer.getvalue()


def _subject(source: Dataset | None, reading: Reading, version: Version) -> dict[str, str]:
    """A PACS files by the source's identity, so the reader's corrections count only where there is no source."""
    has_source = source is not None
    patient, study = (reading.header_patient, reading.header_study) if has_source else (reading.patient, reading.study)
    study_uid = valid.source_value(source, "StudyInstanceUID")
    sex = valid.source_value(source, "PatientSex")
    subject = {
        "PatientName": valid.person_name(patient.name),
        "PatientID": valid.identifier(patient.id),
        "IssuerOfPatientID": valid.identifier(patient.issuer),
        "PatientBirthDate": valid.day(valid.source_value(source, "PatientBirthDate"), patient.birth_date),
        "PatientSex": {Sex.MALE: "M", Sex.FEMALE: "F", None: "O" if sex == "O" else ""}[patient.sex],
        "StudyInstanceUID": valid.uid(study_uid) or derived_uid("study", study_uid or version.image_key),
        "StudyDate": valid.day(valid.source_value(source, "StudyDate"), None if has_source else study.exposure_date),
        "StudyTime": valid.time_of_day(valid.source_value(source, "StudyTime")),
        "StudyID": valid.identifier(valid.source_value(source, "StudyID"), valid.SHORT),
        "StudyDescription": valid.line(study.description),
        "AccessionNumber": valid.identifier(study.accession_number, valid.SHORT),
        "ReferringPhysicianName": valid.person_name(study.referring_physician),
    }
    if source is not None and source.original_character_set in (default_encoding, [default_encoding]):
        # Nothing says what its other bytes mean, and a guess would put a garbled name into the PACS.
        return {keyword: value if value.isascii() else "" for keyword, value in subject.items()}
    return subject


def _instance(sop_class: UID, version: Version, created: datetime) -> dict[str, object]:
    modality, number, description = _SERIES[sop_class]
    state = "withdrawn" if version.signature else "draft"
    if version.verification:
        state = f"version {version.verification.version}"
    return {
        "SpecificCharacterSet": "ISO_IR 192",
        "SOPClassUID": sop_class,
        "SOPInstanceUID": version.uid(sop_class),
        "SeriesInstanceUID": version.uid(f"series of {sop_class}"),
        "Modality": modality,
        "SeriesNumber": number,
        "SeriesDescription": f"{description} ({state})",
        "InstanceNumber": 1,
        "ContentDate": f"{created:%Y%m%d}",
        "ContentTime": f"{created:%H%M%S}",
        "Manufacturer": MANUFACTURER,
        "ManufacturerModelName": MODEL_NAME,
        "SoftwareVersions": product_version(),
    }


def _fill_report(report: Dataset, source: Dataset | None, reading: Reading, figures: Figures, version: Version) -> None:
    image = _source_reference(source)
    report.update(measurement_report(reading, figures, version, image))
    report.CodingSchemeIdentificationSequence = [
        _item(CodingSchemeDesignator=PRIVATE_SCHEME, CodingSchemeName=PRODUCT_NAME)
    ]
    report.ReferencedPerformedProcedureStepSequence = []
    report.PerformedProcedureCodeSequence = []
    report.CompletionFlag = "COMPLETE" if version.verification else "PARTIAL"
    report.PreliminaryFlag = "FINAL" if version.verification else "PRELIMINARY"
    report.VerificationFlag = "VERIFIED" if version.verification else "UNVERIFIED"
    if signature := version.verification:
        names = [signature.signer, signature.reviewer] if signature.reviewer else [signature.signer]
        report.VerifyingObserverSequence = [_verifier(name, version.organization, signature) for name in names]
    if image:
        series_uid = valid.source_value(source, "SeriesInstanceUID")
        report.CurrentRequestedProcedureEvidenceSequence = _within_study(report, series_uid, image)
    _cite_predecessor(report, version)


def _fill_capture(
    capture: Dataset, source: Dataset | None, reading: Reading, version: Version, picture: NDArray[np.uint8]
) -> None:
    capture.ImageType = ["DERIVED", "SECONDARY"]
    capture.ConversionType = "WSD"
    capture.BurnedInAnnotation = "YES"
    capture.PatientOrientation = ""
    capture.Laterality = reading.study.laterality if reading.study.laterality in ("L", "R") else ""
    if image := _source_reference(source):
        if version.frame_numbers:
            image.ReferencedFrameNumber = version.frame_numbers
        capture.SourceImageSequence = [image]
    capture.set_pixel_data(picture, "RGB", 8, generate_instance_uid=False)


def _fill_document(document: Dataset, source: Dataset | None, version: Version, pdf: bytes) -> None:
    document.ConversionType = "WSD"
    document.BurnedInAnnotation = "YES"
    document.AcquisitionDateTime = ""
    document.DocumentTitle = document.SeriesDescription
    document.ConceptNameCodeSequence = [_coded(PROCEDURE)]
    document.VerificationFlag = "VERIFIED" if version.verification else "UNVERIFIED"
    document.MIMETypeOfEncapsulatedDocument = "application/pdf"
    document.EncapsulatedDocument = pdf + b"\0" * (len(pdf) % 2)
    document.EncapsulatedDocumentLength = len(pdf)
    if image := _source_reference(source):
        document.SourceInstanceSequence = [image]
    _cite_predecessor(document, version)


def _verifier(name: str, organization: str, signature: Signature) -> Dataset:
    return _item(
        VerifyingObserverName=valid.typed_name(name),
        VerifyingObserverIdentificationCodeSequence=[],
        VerifyingOrganization=valid.line(organization) or "Not stated",
        VerificationDateTime=f"{signature.signed_at:%Y%m%d%H%M%S%z}",
    )


def _cite_predecessor(dataset: Dataset, version: Version) -> None:
    if version.predecessor:
        earlier, sop_class = partial(signed_uid, version.image_key, version.predecessor), dataset.SOPClassUID
        reference = _item(ReferencedSOPClassUID=sop_class, ReferencedSOPInstanceUID=earlier(sop_class))
        dataset.PredecessorDocumentsSequence = _within_study(dataset, earlier(f"series of {sop_class}"), reference)


def _source_reference(source: Dataset | None) -> Dataset | None:
    """None where the source has no valid UIDs: a made-up one would point at nothing."""
    keywords = ("SOPClassUID", "SOPInstanceUID", "SeriesInstanceUID", "StudyInstanceUID")
    uids = [valid.uid(valid.source_value(source, keyword)) for keyword in keywords]
    return _item(ReferencedSOPClassUID=uids[0], ReferencedSOPInstanceUID=uids[1]) if all(uids) else None


def _within_study(dataset: Dataset, series_uid: str, reference: Dataset) -> list[Dataset]:
    series = _item(SeriesInstanceUID=series_uid, ReferencedSOPSequence=[reference])
    return [_item(StudyInstanceUID=dataset.StudyInstanceUID, ReferencedSeriesSequence=[series])]


def _coded(code: Code) -> Dataset:
    return _item(CodeValue=code.value, CodingSchemeDesignator=code.scheme_designator, CodeMeaning=code.meaning)


def _item(**values: object) -> Dataset:
    item = Dataset()
    for keyword, value in values.items():
        setattr(item, keyword, value)
    return item
