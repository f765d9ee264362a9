"""Small images and readings for the PACS tests."""

from dataclasses import replace
from datetime import UTC, date, datetime
from io import BytesIO

import numpy as np
from pydicom import dcmread
from pydicom.uid import ExplicitVRLittleEndian, generate_uid

from di_desktop.domain.assessment import Assessment, Placement, RoiScore
from di_desktop.domain.geometry import Hand
from di_desktop.domain.patient import Patient, Sex, Study
from di_desktop.domain.reading import Reading
from di_desktop.domain.signature import Signature
from di_desktop.reports.dicom.figures import Figures, Maturity, Version
from di_desktop.reports.dicom.objects import result_objects
from tests.imaging.builders import dataset, gradient

SIGNATURE = Signature("王医生", datetime(2026, 1, 16, 9, 30, tzinfo=UTC), reviewer="Dr Li")
FIGURES = Figures(
    128.0, 132.0, "normal", z_score=-0.4, staged={"chn": Maturity(712, 125.5, True)}, chn_scores={"wrist": 61.5}
)
PICTURE = np.arange(33 * 21 * 3).astype(np.uint8).reshape(33, 21, 3)
PDF = b"%PDF-1.4\n%%EOF\n"


def image(side=16, syntax=ExplicitVRLittleEndian, **tags):
    usual = {
        "SpecificCharacterSet": "ISO_IR 192",
        "PatientName": "Test^Hand",
        "PatientBirthDate": "20150115",
        "StudyDate": "20260115",
        "StudyTime": "101500",
        "AccessionNumber": "A1",
    }
    return dataset(gradient(side, side), syntax, **usual | tags)


def series(count, **options):
    uids = {"StudyInstanceUID": generate_uid(), "SeriesInstanceUID": generate_uid()}
    return [image(**uids, **options) for _ in range(count)]


def parsed(content):
    return dcmread(BytesIO(content))


def reading_of(source, **changes):
    patient = Patient(str(source.get("PatientName", "")), source.get("PatientID", ""), "", Sex.MALE, date(2015, 1, 15))
    study = Study(exposure_date=date(2026, 1, 15), accession_number=source.get("AccessionNumber", ""), laterality="L")
    hand = Hand.of([(10.0 + 20 * index, 400.25 - 7 * index) for index in range(17)])
    scores = tuple(RoiScore(120.0 + index, 1 / 17) for index in range(17))
    found = Assessment(Placement(hand, hand.centres), Sex.MALE, scores, (116.0, 140.0), "m1")
    reading = Reading(patient, study, patient, study, placement=found.placement, found=found, assessment=found)
    return replace(reading, **changes)


def signed_objects(source):
    return result_objects(source, reading_of(source), FIGURES, Version(source.SOPInstanceUID, SIGNATURE), PICTURE, PDF)
