"""No export passes for a valid report where its patient is wrong or in doubt."""

import csv

import pytest

from di_desktop.reports.text import report_text
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.exports.from_archive import export_csv, export_dicom
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.filing import choose_owner
from di_desktop.workflow.studies.signing import amend
from tests.workflow.day import arrive, correct, pdf_text, score_all, signed


@pytest.fixture
def record_id(archive):
    made = arrive(archive, 1)
    score_all(archive)
    return signed(archive, made).id


def test_dicom_files_under_a_corrected_identity_are_written_only_knowingly(archive, record_id, tmp_path):
    amend(archive, record_id, "Wrong child")
    correct(archive, record_id, name="Roe^Kim", id="P2")
    signed(archive, record_id)
    (step,) = export_dicom(archive, [record_id], tmp_path, Settings())
    assert "was corrected" in str(step.failure)
    assert not list(tmp_path.glob("*.dcm"))
    (step,) = export_dicom(archive, [record_id], tmp_path, Settings(), despite_correction=True)
    assert (step.failure, len(list(tmp_path.glob("*.dcm")))) == (None, 3)


@pytest.mark.parametrize(("is_ruled", "stamp"), [(False, "Patient in doubt"), (True, "Wrong patient")])
def test_a_disputed_or_misfiled_record_is_refused_or_marked(archive, record_id, tmp_path, is_ruled, stamp):
    as_signed = document_of(archive, record_id, Settings()).pdf
    copy = arrive(archive, 1, PatientName="Roe^Kim", PatientID="P2")
    score_all(archive)
    if is_ruled:
        choose_owner(archive, copy)
    (step,) = export_dicom(archive, [record_id], tmp_path, Settings(), despite_correction=True)
    assert step.failure
    assert not list(tmp_path.glob("*.dcm"))
    texts = [pdf_text(document_of(archive, record_id, Settings(), anonymous).pdf) for anonymous in (False, True)]
    for text in (*texts, report_text(case_of(archive, record_id).report(), "en")):
        assert stamp in text
        assert "Do not use this report" in text
    list(export_csv(archive, [record_id], path := tmp_path / "all.csv", Settings()))
    (row,) = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert (row["status"], row["final_age_months"], row["bone_age_months"]) == ("needs_input", "", "")
    assert "Do not use this report" in row["reason"]
    choose_owner(archive, record_id)
    assert document_of(archive, record_id, Settings()).pdf == as_signed


@pytest.mark.parametrize(("name", "is_stamped"), [("Roe^Kim", True), ("Doe^Sam^J", False)])
def test_a_version_whose_patient_was_corrected_is_stamped(archive, record_id, name, is_stamped):
    as_signed = document_of(archive, record_id, Settings()).pdf
    amend(archive, record_id, "Corrected")
    correct(archive, record_id, name=name)
    assert ("Patient in doubt" in pdf_text(document_of(archive, record_id, Settings(), version=1).pdf)) == is_stamped
    signed(archive, record_id)
    pdf = document_of(archive, record_id, Settings(), version=1).pdf
    assert ("Replaced by version 2" in pdf_text(pdf), pdf != as_signed) == (is_stamped, is_stamped)
