import csv
from dataclasses import replace
from datetime import date

import pytest

from di_desktop.clinical.standards.chn import CHN
from di_desktop.domain.errors import NeedsInputError, ProductError
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.records.record import State
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.exports.from_archive import export_csv, export_dicom, export_pdfs
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.editing import ConflictError, LockedError, delete, load, save, worklist_rows
from di_desktop.workflow.studies.plausibility import doubts
from di_desktop.workflow.studies.scoring import rescore
from di_desktop.workflow.studies.signing import amend, discard_amendment, history, obstacle, sign, withdraw
from tests.reports.readings import placement, reading, unscored
from tests.workflow.day import Networks, correct, draft, edit, pdf_text, signed, state

REFUSED = unscored(refusal=msg("No hand."))
SEXLESS = replace(reading().patient, sex=None)
TYPED = FinalChoice(Origin.READER, months=100.0)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (unscored(), "still being scored"),
        (reading(placement=replace(placement(), excluded=frozenset(["dip2"]))), "still being scored"),
        (reading(patient=SEXLESS), "sex"),
        (REFUSED, "No hand"),
        (replace(REFUSED, final=TYPED, patient=SEXLESS), "sex"),
    ],
)
def test_signing_is_blocked_without_a_settled_age(archive, stored, cause):
    record_id = draft(archive, stored)
    assert cause in str(obstacle(load(archive, record_id)))
    with pytest.raises(ProductError, match=cause):
        signed(archive, record_id)
    assert history(archive, record_id) == []


def test_an_age_read_by_eye_can_be_signed_after_a_refusal(archive):
    signed(archive, record_id := draft(archive, replace(REFUSED, final=TYPED)))
    assert "8 y 4 m" in history(archive, record_id)[0].text


@pytest.mark.parametrize("archive", ["sqlite"], indirect=True)
def test_without_a_login_a_name_must_be_typed(archive):
    with pytest.raises(ProductError, match="name"):
        sign(archive, draft(archive), reading(), Settings(), "  ")


def test_only_what_the_reader_saw_is_signed(archive):
    record_id = draft(archive)
    edit(archive, record_id, findings="from another window")
    with pytest.raises(ConflictError):
        sign(archive, record_id, reading(), Settings(), "Dr Rao")
    assert state(archive, record_id) is State.DRAFT


def test_signing_freezes_the_reading_the_pdf_and_the_follow_up(archive):
    signed(archive, record_id := draft(archive))
    pdf = document_of(archive, record_id, Settings()).pdf
    assert "Dr Rao" in pdf_text(pdf)
    for change in (lambda: edit(archive, record_id, findings="late"), lambda: rescore(archive, record_id, Networks())):
        with pytest.raises(LockedError):
            change()
    with pytest.raises(ProductError, match="has been signed"):
        signed(archive, record_id)
    draft(archive, exposure_date=date(2025, 1, 1))
    assert case_of(archive, record_id).report().follow_up is None
    assert document_of(archive, record_id, Settings(department="Another", report_language="zh_CN")).pdf == pdf


def test_an_amendment_is_a_new_version_that_cites_the_old(archive):
    signed(archive, record_id := draft(archive))
    first = history(archive, record_id)[0]
    with pytest.raises(ProductError, match="reason"):
        amend(archive, record_id, " ")
    amend(archive, record_id, "Finding overlooked")
    edit(archive, record_id, findings="Short fourth metacarpal")
    assert (state(archive, record_id), case_of(archive, record_id).report().signature) == (State.DRAFT, None)
    signature = signed(archive, record_id).signature
    assert (signature.version, signature.amends, signature.reason) == (2, 1, "Finding overlooked")
    old, new = history(archive, record_id)
    assert old == first
    assert "Finding overlooked" in new.text
    assert "Short fourth" not in pdf_text(document_of(archive, record_id, Settings(), version=1).pdf)


def test_an_amendment_can_be_discarded(archive):
    record = signed(archive, record_id := draft(archive))
    amend(archive, record_id, "A slip of the hand")
    edit(archive, record_id, findings="never signed")
    assert discard_amendment(archive, record_id) == record


def test_a_withdrawn_report_says_so_and_stays_locked_until_amended(archive):
    signed(archive, record_id := draft(archive))
    assert withdraw(archive, record_id, "Dr Rao", "Wrong patient") == []
    assert state(archive, record_id) is State.WITHDRAWN
    assert "Wrong patient" in pdf_text(document_of(archive, record_id, Settings()).pdf)
    with pytest.raises(LockedError):
        edit(archive, record_id, findings="late")
    amend(archive, record_id, "Right patient")
    signed(archive, record_id)
    assert [bool(version.signature.withdrawal) for version in history(archive, record_id)] == [True, False]


@pytest.fixture
def three(archive):
    """Signed, a draft, and waiting."""
    signed(archive, draft(archive))
    return [1, draft(archive), draft(archive, unscored())]


def test_several_pdfs_at_once(archive, three, tmp_path):
    assert [record_id for record_id, failure in export_pdfs(archive, three, tmp_path, Settings()) if failure] == [3]
    first, second = (path.read_bytes() for path in sorted(tmp_path.iterdir(), key=lambda path: len(path.name)))
    assert first == document_of(archive, 1, Settings()).pdf
    assert "Draft" in pdf_text(second)


def test_dicom_files_until_cancelled(archive, three, tmp_path):
    assert next(export_dicom(archive, three, tmp_path, Settings())) == (1, None)
    assert len(list(tmp_path.glob("*.dcm"))) == 3


def test_one_csv_has_a_row_for_every_study(archive, three, tmp_path):
    list(export_csv(archive, three, tmp_path / "day.csv", Settings()))
    rows = list(csv.DictReader((tmp_path / "day.csv").read_text("utf-8-sig").splitlines()))
    found = [(row["status"], row["state"], row["final_age_months"]) for row in rows]
    assert found == [("ok", "signed", "126.0"), ("ok", "draft", "126.0"), ("waiting", "", "")]


def test_exports_can_leave_the_identity_out(archive, three, tmp_path):
    list(export_pdfs(archive, three, tmp_path, Settings(), anonymous=True))
    list(export_csv(archive, three, tmp_path / "day.csv", Settings(), anonymous=True))
    texts = [f"{path.name} {pdf_text(path.read_bytes())}" for path in tmp_path.glob("*.pdf")]
    everything = " ".join([*texts, (tmp_path / "day.csv").read_text("utf-8-sig")])
    assert len(texts) == 2
    assert [word for word in ("Okafor", "4711", "90210", "2016-03", "IM1") if word in everything] == []


@pytest.mark.parametrize(
    ("networks", "calendar", "final", "far_from"),
    [
        (66, 72, FinalChoice(Origin.READER, months=186.0), ["AI", "chronological"]),
        (66, 72, FinalChoice(Origin.READER, months=90.0), ["AI"]),
        (66, 72, FinalChoice(Origin.READER, months=78.0), []),
        (66, 72, FinalChoice(Origin.READER, CHN.key, 92.0), []),
        (126, 72, FinalChoice(), ["chronological"]),
        (66, 120, FinalChoice(), ["chronological"]),
        (216, 400, FinalChoice(), []),
        (150, 400, FinalChoice(), ["chronological"]),
    ],
)
def test_an_unlikely_age_is_signed_only_once_confirmed(archive, networks, calendar, final, far_from):
    record_id = draft(archive, stored := reading(networks, calendar, final=final))
    raised = doubts(stored)
    assert [word for doubt in raised for word in ("AI", "chronological") if word in str(doubt)] == far_from
    for count in range(len(raised)):
        with pytest.raises(NeedsInputError, match="far from"):
            signed(archive, record_id, confirmed=raised[:count])
    assert signed(archive, record_id, confirmed=raised).signature.version == 1


def test_an_earlier_result_that_the_reader_did_not_see_is_not_signed(archive):
    record_id = draft(archive)
    signed(archive, draft(archive, exposure_date=date(2025, 1, 1)))
    with pytest.raises(ConflictError):
        signed(archive, record_id, cited=())


def test_no_deed_is_done_to_what_another_window_has_changed(archive):
    as_draft = worklist_rows(archive, [record_id := draft(archive)])
    first = signed(archive, record_id)
    with pytest.raises(ProductError, match="Nothing was deleted"):
        delete(archive, [record_id], as_draft)
    opened = amend(archive, record_id, "Theirs")
    edit(archive, record_id, findings="Theirs")
    for deed in (
        lambda: amend(archive, record_id, "Ours", first),
        lambda: discard_amendment(archive, record_id, opened),
    ):
        with pytest.raises(ConflictError):
            deed()
    second = signed(archive, record_id)
    for deed in (
        lambda: amend(archive, record_id, "Ours", first),
        lambda: withdraw(archive, record_id, "Me", "Ours", first),
    ):
        with pytest.raises(ConflictError):
            deed()
    assert (load(archive, record_id), second.signature.reason) == (second, "Theirs")


def test_two_windows_may_correct_different_details_of_a_patient(archive):
    before = load(archive, record_id := draft(archive)).reading
    correct(archive, record_id, sex=Sex.FEMALE, id="THEIRS")
    patient = save(
        archive, record_id, before, replace(before, patient=replace(before.patient, name="A^B"))
    ).reading.patient
    assert (patient.name, patient.sex) == ("A^B", Sex.FEMALE)
    with pytest.raises(ConflictError):
        save(archive, record_id, before, replace(before, patient=replace(before.patient, id="OURS")))


def test_a_confirmation_does_not_cover_dates_that_changed_meanwhile(archive):
    record_id = draft(archive, before := reading(study=replace(reading().study, dates_modified=True)))
    correct(archive, record_id, birth_date=date(2012, 1, 1))
    with pytest.raises(ConflictError):
        save(archive, record_id, before, reading())
