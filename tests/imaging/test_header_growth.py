import pytest

from di_desktop.imaging.reader import read_header
from di_desktop.imaging.source import Source
from tests.imaging.builders import dicom_bytes, item


def study(**tags):
    return read_header(Source.of_bytes(dicom_bytes(**tags))).study


@pytest.mark.parametrize(
    ("size", "cm"),
    [(b"1.385", 138.5), (b"1,38", 138), (b"138", 138), (b"0", None), (b"-1.4", None), (b"13.8", None), (b"n/a", None)],
)
def test_the_patients_size_is_in_metres_or_centimetres(size, cm):
    assert study(PatientSize=size).patient_height_cm == cm


@pytest.mark.parametrize(("weight", "kg"), [(b"32.5", 32.5), (b"0", None), (b"32500", None), (None, None)])
def test_the_patients_weight(weight, kg):
    assert study(PatientWeight=weight).patient_weight_kg == kg


@pytest.mark.parametrize(
    "tags",
    [
        {"RequestAttributesSequence": [item(ReasonForTheRequestedProcedure="矮小")], "ReasonForStudy": "Other"},
        {"ReasonForRequestedProcedureCodeSequence": [item(CodeMeaning="矮小")]},
        {"ReasonForStudy": "矮小"},
        {"AdmittingDiagnosesDescription": "矮小"},
    ],
)
def test_the_reason_for_the_study(tags):
    assert study(SpecificCharacterSet="ISO_IR 192", **tags).reason == "矮小"


def test_a_garbled_reason_is_not_offered():
    assert study(ReasonForStudy="矮小".encode("gbk")).reason == ""
