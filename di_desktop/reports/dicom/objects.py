"""A reading as three DICOM objects, each in a new series of the source's study.

highdicom builds the report's content and the coded items, but not the objects around them. Its SOP classes load 22 MB
of tables in one call, which holds every thread, the window's too, for half a second, and keeps 100 MB. They also stamp
the present time on what must be the same bytes at every call, and ask for a source image and a patient orientation.
"""

from dataclasses import replace
from datetime import datetime
from functools import partial
from io import BytesIO
from typing import NamedTuple

import numpy as np
from highdicom.coding_schemes import CodingSchemeIdentificationItem
from highdicom.sr import CodedConcept
from numpy.typing import NDArray
from pydicom import Dataset, FileMetaDataset
from pydicom.uid import (
    UID,
    ComprehensiveSRStorage,
    EncapsulatedPDFStorage,
    ExplicitVRLittleEndian,
    SecondaryCaptureImageStorage,
)

from di_desktop.domain.identity import MANUFACTURER, MODEL_NAME, PRODUCT_NAME
from di_desktop.domain.reading import Reading
from di_desktop.imaging.attributes import text_of
from di_desktop.reports.dicom import valid
from di_desktop.reports.dicom.figures import Figures, Version, preliminary_uid, signed_uid
from di_desktop.reports.dicom.measurements import PRIVATE_SCHEME, PROCEDURE, measurement_report
from di_desktop.reports.dicom.subject import requests, subject

_SERIES = {
    ComprehensiveSRStorage: ("SR", 9001, "Bone age measurements"),
    SecondaryCaptureImageStorage: ("OT", 9002, "Bone age overlay"),
    EncapsulatedPDFStorage: ("DOC", 9003, "Bone age report"),
}
_PRELIMINARY = "preliminary, not reviewed"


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
    if text_of(source, "NumberOfFrames") in ("", "0", "1"):
        version = replace(version, frame=None)
    report, capture, document = _empty_objects(source, reading, version)
    _fill_report(report, source, reading, figures, version)
    _fill_capture(capture, source, reading, version, picture)
    _fill_document(document, source, version, pdf)
    return ResultObjects(report, capture, document)


def notice_object(source: Dataset | None, reading: Reading, image_key: str, picture: NDArray[np.uint8]) -> Dataset:
    """Makes the image that says why a hand has no preliminary result."""
    version = Version(image_key, is_preliminary=True)
    notice = _empty_objects(source, reading, version).capture
    notice.SOPInstanceUID, notice.SeriesInstanceUID = version.uid("notice"), version.uid("series of notice")
    notice.SeriesDescription = f"No bone age ({_PRELIMINARY})"
    _fill_capture(notice, source, reading, version, picture)
    return notice


def file_bytes(dataset: Dataset) -> bytes:
    """As a DICOM file."""
    buffer = BytesIO()
    dataset.save_as(buffer, enforce_file_format=True)
    return buffer.getvalue()


def _empty_objects(source: Dataset | None, reading: Reading, version: Version) -> ResultObjects:
    created = version.verification.signed_at if version.verification else datetime.now().astimezone()
    whose = subject(source, reading, version)
    objects = ResultObjects(*(_item(**whose, **_instance(sop_class, version, created)) for sop_class in _SERIES))
    for dataset in objects:
        dataset.file_meta = FileMetaDataset()
        dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    return objects


def _instance(sop_class: UID, version: Version, created: datetime) -> dict[str, object]:
    modality, number, description = _SERIES[sop_class]
    state = _PRELIMINARY if version.is_preliminary else "withdrawn" if version.signature else "draft"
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
        "SoftwareVersions": version.release,
    }


def _fill_report(report: Dataset, source: Dataset | None, reading: Reading, figures: Figures, version: Version) -> None:
    image = _source_reference(source)
    report.update(measurement_report(reading, figures, version, image))
    report.CodingSchemeIdentificationSequence = [CodingSchemeIdentificationItem(PRIVATE_SCHEME, PRODUCT_NAME)]
    if orders := requests(source, report.StudyInstanceUID, report.AccessionNumber):
        report.ReferencedRequestSequence = orders
    report.ReferencedPerformedProcedureStepSequence = []
    report.PerformedProcedureCodeSequence = []
    report.CompletionFlag = "COMPLETE" if version.verification else "PARTIAL"
    report.PreliminaryFlag = "FINAL" if version.verification else "PRELIMINARY"
    report.VerificationFlag = "VERIFIED" if version.verification else "UNVERIFIED"
    if signature := version.verification:
        acts = (signature.signer, signature.signed_at), (signature.reviewer, signature.reviewed_at)
        report.VerifyingObserverSequence = [
            _verifier(name, version.organization, at or signature.signed_at) for name, at in acts if name
        ]
    if image:
        series_uid = text_of(source, "SeriesInstanceUID")
        report.CurrentRequestedProcedureEvidenceSequence = _within_study(report, series_uid, image)
    _cite_predecessor(report, version)


def _fill_capture(
    capture: Dataset, source: Dataset | None, reading: Reading, version: Version, picture: NDArray[np.uint8]
) -> None:
    capture.ImageType = ["DERIVED", "SECONDARY"]
    capture.ConversionType = "WSD"
    capture.BurnedInAnnotation = "YES"
    if version.is_preliminary:  # An image has no VerificationFlag.
        capture.ImageComments = f"UNVERIFIED: {_PRELIMINARY}"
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
    document.ConceptNameCodeSequence = [CodedConcept.from_code(PROCEDURE)]
    document.VerificationFlag = "VERIFIED" if version.verification else "UNVERIFIED"
    document.MIMETypeOfEncapsulatedDocument = "application/pdf"
    document.EncapsulatedDocument = pdf + b"\0" * (len(pdf) % 2)
    document.EncapsulatedDocumentLength = len(pdf)
    if image := _source_reference(source):
        document.SourceInstanceSequence = [image]
    _cite_predecessor(document, version)


def _verifier(name: str, organization: str, at: datetime) -> Dataset:
    return _item(
        VerifyingObserverName=valid.typed_name(name),
        VerifyingObserverIdentificationCodeSequence=[],
        VerifyingOrganization=valid.line(organization) or "Not stated",
        VerificationDateTime=f"{at:%Y%m%d%H%M%S%z}",
    )


def _cite_predecessor(dataset: Dataset, version: Version) -> None:
    """Cites the version that this one amends, and the preliminary result."""
    sop_class, cited = dataset.SOPClassUID, []
    uid_makers = [partial(signed_uid, version.image_key, version.predecessor)] if version.predecessor else []
    uid_makers += [partial(preliminary_uid, version.image_key)] * version.cites_preliminary
    for earlier in uid_makers:
        reference = _item(ReferencedSOPClassUID=sop_class, ReferencedSOPInstanceUID=earlier(sop_class))
        cited += _within_study(dataset, earlier(f"series of {sop_class}"), reference)
    if cited:
        dataset.PredecessorDocumentsSequence = cited


def _source_reference(source: Dataset | None) -> Dataset | None:
    """None where the source has no valid UIDs: a made-up one would point at nothing."""
    keywords = ("SOPClassUID", "SOPInstanceUID", "SeriesInstanceUID", "StudyInstanceUID")
    uids = [valid.uid(text_of(source, keyword)) for keyword in keywords]
    return _item(ReferencedSOPClassUID=uids[0], ReferencedSOPInstanceUID=uids[1]) if all(uids) else None


def _within_study(dataset: Dataset, series_uid: str, reference: Dataset) -> list[Dataset]:
    series = _item(SeriesInstanceUID=series_uid, ReferencedSOPSequence=[reference])
    return [_item(StudyInstanceUID=dataset.StudyInstanceUID, ReferencedSeriesSequence=[series])]


def _item(**values: object) -> Dataset:
    item = Dataset()
    for keyword, value in values.items():
        setattr(item, keyword, value)
    return item
