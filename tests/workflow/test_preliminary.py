"""Preliminary results, from an image's arrival to the list of what must leave the PACS."""

import shutil
import subprocess
from contextlib import closing
from dataclasses import replace as changed
from io import BytesIO

import numpy as np
import pytest
from msgspec.structs import replace
from pydicom import dcmread
from pypdf import PdfReader

from di_desktop.domain.errors import NO_HAND, RefusedError
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Sex
from di_desktop.imaging.source import Source
from di_desktop.records.archive import Archive
from di_desktop.records.outbox import OutboxState
from di_desktop.records.queries.outbox import Outbox
from di_desktop.records.record import State
from di_desktop.reports.dicom import preliminary as pictures
from di_desktop.reports.dicom.objects import file_bytes
from di_desktop.settings.translation import translate
from di_desktop.workflow.exports.documents import document_of
from di_desktop.workflow.studies.editing import delete, load
from di_desktop.workflow.studies.filing import choose_owner
from di_desktop.workflow.studies.importing import import_paths, import_received, import_unattended
from di_desktop.workflow.studies.scoring import MOST_DEATHS, ScoringQueue
from di_desktop.workflow.studies.sending import mark_removed, outbox_items, to_remove, unsent
from di_desktop.workflow.studies.signing import withdraw
from tests.imaging.builders import dicom_bytes, gradient
from tests.records.builders import run_sql
from tests.service.drivers import hand, sample_pixels
from tests.workflow.day import Networks, correct, edit, pdf_text, score_all, signed, state
from tests.workflow.test_sending import server

__all__ = ["server"]

CAST = msg("The hand appears to be in a cast or splint, which hides the growth plates. Use an image without it.")


@pytest.fixture
def settings(server):
    return replace(server.settings, pacs=replace(server.settings.pacs, send_preliminary=True))


@pytest.fixture
def burnt_in(monkeypatch):
    """The lines under each image that is made."""
    lines, captioned = [], pictures.captioned

    def spy(picture, messages, language):
        lines.extend(translate(message, language) for message in messages)
        return captioned(picture, messages, language)

    monkeypatch.setattr(pictures, "captioned", spy)
    return lines


def pushed(archive, settings, content=None, **tags):
    return import_unattended(archive, Source.of_bytes(content or dicom_bytes(**tags)), settings).record_id


def score(archive, settings, networks=None):
    return score_all(archive, networks, ScoringQueue(archive, lambda: settings))


def refusing(reason):
    def locate(radiograph):
        raise RefusedError(reason)

    networks = Networks()
    networks.locate = locate
    return networks


def assert_valid(datasets, folder):
    if not shutil.which("dciodvfy"):
        pytest.skip("needs dicom3tools")
    for each in datasets:
        (path := folder / "object.dcm").write_bytes(file_bytes(each))
        output = subprocess.run(["dciodvfy", path], capture_output=True, errors="replace").stderr
        assert [line for line in output.splitlines() if "Error" in line or "Abort" in line] == []


def queued(archive):
    return [dcmread(BytesIO(archive.write(lambda store, i: store.outbox.claim(i), item))) for item in unsent(archive)]


@pytest.mark.parametrize("standard", ["greulich_pyle", "rus_chn"])
def test_the_three_objects_are_unverified_and_judge_nothing(archive, settings, analyser, burnt_in, tmp_path, standard):
    settings = replace(settings, standard=standard)
    tags = {"PatientBirthDate": "20200115", "PatientSize": 1.1, "PatientWeight": 19, "AcquisitionDate": "20250415"}
    record_id = pushed(archive, settings, hand(1, **tags))
    score(archive, settings, analyser)
    report, capture, document = objects = queued(archive)
    assert (report.VerificationFlag, report.PreliminaryFlag) == ("UNVERIFIED", "PRELIMINARY")
    assert (document.VerificationFlag, capture.ImageComments[:10]) == ("UNVERIFIED", "UNVERIFIED")
    assert all("preliminary, not reviewed" in each.SeriesDescription for each in objects)
    assert "VerifyingObserverSequence" not in report
    full = document_of(archive, record_id, settings).report
    assert full.verdict.category == "advanced"
    assert round(full.final.months, 1) in [float(each.value) for each in report.iterall() if each.VR == "FD"]
    coded = " ".join(str(each.value) for each in report.iterall() if each.VR in ("SH", "LO", "UT"))
    printed = pdf_text(document.EncapsulatedDocument)
    for text in (coded, printed, " ".join(burnt_in)):
        assert "over a month apart" in text
        assert [word for word in ("verdict", "advanced", "z-score", "height", "adult") if word in text.lower()] == []
    assert "Preliminary, not reviewed" in printed and len(PdfReader(BytesIO(document.EncapsulatedDocument)).pages) == 1
    banner = capture.pixel_array[:64]
    assert tuple(banner[0, 0]) == (255, 201, 51) and 0.02 < (banner.max(axis=2) < 50).mean() < 0.3
    assert_valid(objects, tmp_path)


def test_the_score_and_its_objects_are_stored_together_and_always_under_the_same_uids(archive, settings, monkeypatch):
    content = dicom_bytes()
    record_id, added, add = pushed(archive, settings, content), [], Outbox.add

    def die_at_the_last(self, record_id, version, kind, uid, content):
        added.append(uid)
        add(self, record_id, version, kind, uid, content)
        if len(added) == 3:
            raise SystemExit

    monkeypatch.setattr(Outbox, "add", die_at_the_last)
    with pytest.raises(SystemExit):
        score(archive, settings)
    assert (state(archive, record_id), unsent(archive)) == (State.WAITING, [])
    score(archive, settings)
    pushed(archive, settings, content)
    assert score(archive, settings) == []
    assert [item.uid for item in unsent(archive)] == added[:3] == added[3:]


def test_only_what_arrived_unasked_while_the_setting_was_on_gets_one(archive, server, settings, tmp_path):
    pushed(archive, server.settings)
    import_received(archive, dicom_bytes(gradient(top=4001)))
    (tmp_path / "opened.dcm").write_bytes(dicom_bytes(gradient(top=4002)))
    import_paths(archive, [tmp_path])
    pushed(archive, settings, dicom_bytes(gradient(top=4003), PresentationIntentType="FOR PROCESSING"))
    new = pushed(archive, settings, dicom_bytes(gradient(top=4004)))
    assert score(archive, settings) == [new, 1, 2, 3, 4]
    assert {item.record_id for item in unsent(archive)} == {new}
    for each in queued(archive):
        assert import_unattended(archive, Source.of_bytes(file_bytes(each)), settings) is None


def test_one_that_a_window_scored_first_still_goes(archive, server, settings):
    pushed(archive, settings)
    score(archive, server.settings)
    assert unsent(archive) == []
    score(archive, settings)
    assert len(unsent(archive)) == 3


def test_none_goes_for_an_image_that_has_waited_over_a_day(settings, tmp_path):
    with closing(Archive(tmp_path)) as archive:
        record_id = pushed(archive, settings)
        run_sql(tmp_path, "UPDATE arrivals SET at = at - 90000")
        assert (score(archive, settings), unsent(archive)) == ([record_id], [])


def test_none_goes_if_the_reader_corrects_the_patient_during_the_scoring(archive, settings):
    record_id = pushed(archive, settings)
    score(archive, settings, Networks(meanwhile=lambda: correct(archive, record_id, id="OTHER")))
    assert (state(archive, record_id), outbox_items(archive, record_id)) == (State.DRAFT, [])


@pytest.mark.parametrize(
    ("networks", "tags", "why"),
    [
        (Networks, {"PatientSex": ""}, "The sex is unknown"),
        (lambda: refusing(CAST), {}, "in a cast"),
        (lambda: refusing(CAST), {"BodyPartExamined": "ARM", "StudyDescription": "XR bone age"}, "in a cast"),
        (Networks, {"BodyPartExamined": "HAND", "PixelData": b"\1\2" * 9}, "Export the image again"),
        (Networks, {"BodyPartExamined": "HAND", "NumberOfFrames": 2, "pixels": np.stack([gradient()] * 2)}, "2 frames"),
        (lambda: refusing(CAST), {"BodyPartExamined": "WRIST"}, None),
        (lambda: refusing(NO_HAND), {"BodyPartExamined": "HAND"}, "No hand was found"),
        (lambda: refusing(NO_HAND), {"BodyPartExamined": "", "StudyDescription": "XR bone age"}, "No hand was found"),
        (lambda: refusing(NO_HAND), {"BodyPartExamined": "KNEE", "StudyDescription": "XR bone age"}, None),
        (lambda: refusing(NO_HAND), {"BodyPartExamined": "EXTREMITY"}, None),
        (Networks, {"BodyPartExamined": "CHEST", "PixelData": b"\1\2" * 9}, None),
    ],
)
def test_a_hand_without_an_age_returns_why_and_another_part_nothing(
    archive, settings, burnt_in, tmp_path, networks, tags, why
):
    pushed(archive, settings, **tags)
    score(archive, settings, networks())
    objects = queued(archive)
    assert [each.SeriesDescription for each in objects] == ["No bone age (preliminary, not reviewed)"] * bool(why)
    assert not why or why in " ".join(burnt_in)
    assert_valid(objects, tmp_path)


def test_the_real_networks_tell_a_cut_off_hand_from_no_hand(archive, settings, analyser):
    pixels = sample_pixels()
    cut = pushed(archive, settings, hand(1, pixels[: len(pixels) * 2 // 3]))
    other = pushed(archive, settings, hand(2, gradient(600, 500), BodyPartExamined=""))
    score(archive, settings, analyser)
    assert [state(archive, each) for each in (cut, other)] == [State.REFUSED] * 2
    assert [(item.record_id, item.kind) for item in unsent(archive)] == [(cut, "notice")]


@pytest.mark.parametrize(("blank", "count"), [((0.45, 0.52), 1), ((0.85, 1), 1), ((0.97, 1), 3), ((0, 0.05), 3)])
def test_no_age_goes_where_blank_rows_reach_the_joints(archive, settings, analyser, burnt_in, blank, count):
    pixels = sample_pixels().copy()
    pixels[slice(*(round(share * len(pixels)) for share in blank))] = 0
    pushed(archive, settings, dicom_bytes(pixels))
    score(archive, settings, analyser)
    assert (len(unsent(archive)), "may be incomplete" in " ".join(burnt_in)) == (count, count == 1)


@pytest.mark.parametrize("was_sent", [True, False])
def test_the_signed_report_cites_it_if_it_went_and_cancels_it_if_not(archive, server, settings, tmp_path, was_sent):
    record_id = pushed(archive, settings)
    score(archive, settings)
    uids = [item.uid for item in unsent(archive)]
    if was_sent:
        server.take(archive)
    signed(archive, record_id, settings)
    report, _, document = objects = queued(archive)
    for each, uid in ((report, uids[0]), (document, uids[2])):
        cited = [element.value for element in each.iterall() if element.keyword == "ReferencedSOPInstanceUID"]
        assert (uid in cited, each.VerificationFlag) == (was_sent, "VERIFIED")
    again = document_of(archive, record_id, settings).dicom_objects()
    assert (file_bytes(again.structured_report), to_remove(archive)) == (file_bytes(report), [])
    assert_valid(objects, tmp_path)


def rule_out(archive, record_id):
    other = import_received(archive, dicom_bytes(PatientName="Roe^Kim", PatientID="P2")).record_id
    score_all(archive)
    choose_owner(archive, other)


TAKING_BACK = {
    "name": lambda archive, record_id: correct(archive, record_id, name="Roe^Kim"),
    "id": lambda archive, record_id: correct(archive, record_id, id="P2"),
    "sex": lambda archive, record_id: correct(archive, record_id, sex=Sex.FEMALE),
    "standard": lambda archive, record_id: edit(archive, record_id, standard_sex=Sex.FEMALE),
    "withdrawal": lambda archive, record_id: withdraw(archive, signed(archive, record_id).id, "Dr Rao", "Wrong"),
    "ruling": rule_out,
    "deletion": lambda archive, record_id: delete(archive, [record_id]),
}


@pytest.mark.parametrize("was_sent", [True, False])
@pytest.mark.parametrize("action", TAKING_BACK)
def test_a_wrong_one_is_listed_for_removal_or_never_sent(archive, server, settings, action, was_sent):
    record_id = pushed(archive, settings)
    score(archive, settings)
    if was_sent:
        server.take(archive)
    TAKING_BACK[action](archive, record_id)
    assert server.take(archive, later=9999) == 0
    assert [item.uid for item in to_remove(archive)] == [each.SOPInstanceUID for each in server.stored]
    assert len(server.stored) == 3 * was_sent
    mark_removed(archive, to_remove(archive))
    assert to_remove(archive) == []


def test_the_listing_outlives_a_signature_and_a_deletion_but_not_an_undo(archive, server, settings):
    record_id = pushed(archive, settings)
    score(archive, settings)
    server.take(archive)
    counts = []
    for patient_id in ("P2", "P1", "P3"):
        correct(archive, record_id, id=patient_id)
        counts.append(len(to_remove(archive)))
    signed(archive, record_id)
    counts.append(len(to_remove(archive)))
    delete(archive, [record_id])
    assert counts == [3, 0, 3, 3]
    assert [item.study_uid for item in to_remove(archive)] == [each.StudyInstanceUID for each in server.stored]


def test_ordinary_reading_and_later_housekeeping_list_nothing(archive, server, settings):
    record_id = pushed(archive, settings, PatientSex="", PatientBirthDate="")
    other = pushed(archive, settings, dicom_bytes(gradient(top=4000), PatientID="P2"))
    score(archive, settings)
    server.take(archive)
    correct(archive, record_id, sex=Sex.MALE, birth_date=load(archive, other).reading.patient.birth_date)
    placement = load(archive, other).reading.placement
    edit(archive, other, placement=changed(placement, excluded=frozenset({"dip5"})), impression="Normal.")
    score(archive, settings)
    signed(archive, other)
    delete(archive, [other])
    assert (to_remove(archive), unsent(archive), len(server.stored)) == ([], [], 4)


def test_an_image_under_two_patients_says_so(archive, settings, burnt_in):
    for patient_id in ("P1", "P2"):
        pushed(archive, settings, PatientID=patient_id)
    score(archive, settings)
    assert sum("also filed under another patient" in line for line in burnt_in) == 1


@pytest.mark.parametrize(("failure", "outcome"), [(SystemExit, State.REFUSED), (MemoryError, State.DRAFT)])
def test_an_image_is_given_up_after_three_deaths_but_not_after_errors(archive, settings, failure, outcome):
    def fail():
        raise failure

    record_id = pushed(archive, settings, BodyPartExamined="HAND")
    for process in range(MOST_DEATHS):
        with pytest.raises(failure):
            ScoringQueue(archive, lambda: settings, str(process)).score(record_id, Networks(meanwhile=fail))
    ScoringQueue(archive, lambda: settings, "last").score(record_id, Networks())
    assert state(archive, record_id) is outcome
    assert [item.state for item in unsent(archive)] == [OutboxState.QUEUED] * (3 if outcome is State.DRAFT else 1)
