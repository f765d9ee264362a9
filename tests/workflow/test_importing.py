import os
import shutil
import sys

import pytest
from pydicom import uid

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.identity import MANUFACTURER, MODEL_NAME
from di_desktop.domain.patient import Sex
from di_desktop.records.record import State
from di_desktop.records.worklist import Selection
from di_desktop.workflow.studies.editing import load, search
from di_desktop.workflow.studies.follow_up import follow_up, link
from di_desktop.workflow.studies.importing import import_paths, import_received
from di_desktop.workflow.studies.scoring import image_of
from tests.imaging.builders import dataset, dicom_bytes, gradient, item, picture_bytes, to_bytes, write, zip_bytes
from tests.records.builders import run_sql, with_pragma
from tests.workflow.day import correct, score_all, state


@pytest.fixture
def disc(tmp_path):
    for number in range(3):
        write(tmp_path / "disc" / f"IM{number}", dicom_bytes(PatientID=f"P{number}"))
    return tmp_path / "disc"


def test_a_study_opens_after_its_disc_is_ejected(archive, disc):
    write(disc / "more.zip", zip_bytes([("hand.png", picture_bytes(gradient(), "PNG"))]))
    write(disc / "broken.dcm", b"")
    told = []
    imported = import_paths(archive, [disc], on_arrival=told.append)
    shutil.rmtree(disc)
    assert list(imported.arrivals) == told
    assert [omission.source.name for omission in imported.refused] == ["broken.dcm"]
    assert [image_of(archive, load(archive, record_id)).radiograph.pixels.shape for record_id, _ in told] == [
        (48, 40)
    ] * 4
    assert {state(archive, record_id) for record_id, _ in told} == {State.WAITING}


def test_a_copy_is_recorded_once_and_a_shared_uid_is_not_a_copy(archive):
    uids = {"SOPInstanceUID": "1.2.3", "StudyInstanceUID": "1.2", "SeriesInstanceUID": "1.3"}
    first, other = dicom_bytes(**uids), dicom_bytes(gradient()[::-1], **uids)
    assert [import_received(archive, each) for each in (first, other, first)] == [(1, True), (2, True), (1, False)]


def test_an_image_is_the_same_whoever_wrote_its_file(archive):
    image = dataset()
    first = to_bytes(image)
    image.file_meta.SourceApplicationEntityTitle = "ANOTHER_PACS"
    assert [import_received(archive, each) for each in (first, to_bytes(image))] == [(1, True), (1, False)]


@pytest.mark.parametrize("length", [0, 700, 2**31])
def test_a_wrong_length_of_the_meta_group_merges_no_images(archive, length):
    files = [dicom_bytes(PatientID=each) for each in ("P1", "P2")]
    bent = [content[:140] + length.to_bytes(4, "little") + content[144:] for content in files]
    assert [import_received(archive, content).record_id for content in bent] == [1, 2]


def test_cancelling_keeps_what_has_arrived(archive, disc):
    told = []
    imported = import_paths(archive, [disc], is_cancelled=lambda: bool(told), on_arrival=told.append)
    assert (search(archive, Selection()), imported.left_out, imported.failure) == ([1], 2, None)
    assert [arrival.is_new for arrival in import_paths(archive, [disc]).arrivals] == [False, True, True]


def test_a_file_that_vanishes_is_told_of(archive, disc):
    imported = import_paths(archive, [disc], on_arrival=lambda arrival: (disc / "IM1").unlink(missing_ok=True))
    assert (len(imported.arrivals), [omission.source.name for omission in imported.refused]) == (2, ["IM1"])


def test_an_archive_that_takes_no_more_ends_the_import_with_the_cause(archive, disc):
    write(disc / "IM1", dicom_bytes(gradient(600, 600), PatientID="P1"))
    ((pages,),) = run_sql(archive.folder, "PRAGMA page_count")
    with with_pragma(archive, f"max_page_count = {pages + 20}"):
        imported = import_paths(archive, [disc])
    assert (len(imported.arrivals), imported.left_out) == (1, 2)
    assert "is full" in str(imported.failure)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names")
def test_a_file_name_need_not_be_unicode(archive, tmp_path):
    path = write(tmp_path / os.fsdecode(b"\xca\xd6\xff.dcm"), dicom_bytes())
    assert load(archive, import_paths(archive, [path]).arrivals[0].record_id).file_name.endswith("?.dcm")


def test_only_radiographs_are_received(archive):
    own = dicom_bytes(
        Manufacturer=MANUFACTURER, ManufacturerModelName=MODEL_NAME, SOPClassUID=uid.SecondaryCaptureImageStorage
    )
    assert import_received(archive, own) is None
    for content in (b"noise" * 99, dicom_bytes(Modality="MR")):
        with pytest.raises(RefusedError):
            import_received(archive, content)
    assert search(archive, Selection()) == []


def test_importing_again_with_the_sites_encoding_mends_the_name_and_keeps_corrections(archive):
    content = dicom_bytes(PatientName="测试^手骨".encode("gbk"), PatientSex="男".encode("gbk"))
    import_received(archive, content)
    correct(archive, 1, id="corrected")
    import_received(archive, content, "GBK")
    score_all(archive)
    mended = load(archive, 1).reading
    assert (mended.patient.name, mended.patient.sex, mended.patient.id) == ("测试^手骨", Sex.MALE, "corrected")
    assert mended.image_warnings == ()


UIDS = {"SOPInstanceUID": "1.2.3", "StudyInstanceUID": "1.2", "SeriesInstanceUID": "1.3"}


@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.JPEGLSLossless])
def test_an_image_that_the_pacs_encoded_anew_is_known(archive, syntax):
    assert import_received(archive, dicom_bytes(**UIDS)) == (1, True)
    assert import_received(archive, to_bytes(dataset(syntax=syntax, **UIDS))) == (1, False)


@pytest.mark.parametrize("change", [{"PatientID": "P2"}, {"PatientSex": "F"}, {"PixelSpacing": [0.1, 0.2]}])
def test_the_same_pixels_under_other_tags_are_another_study(archive, change):
    import_received(archive, dicom_bytes(**UIDS))
    assert import_received(archive, dicom_bytes(**UIDS, **change)) == (2, True)


def raw(**tags):
    return dicom_bytes(gradient()[::-1], StudyInstanceUID="1.2", PresentationIntentType="FOR PROCESSING", **tags)


def test_a_raw_image_gives_way_only_to_its_own_processed_twin(archive):
    import_received(archive, dicom_bytes(**UIDS))
    others = raw(), raw(ImageLaterality="R"), raw(PatientID="P2")
    assert [import_received(archive, each) for each in others] == [(1, False), (2, True), (3, True)]


def test_no_arrival_removes_an_image_or_the_readers_answers(archive):
    import_received(archive, dicom_bytes(StudyDate="20240101"))
    import_received(archive, raw())
    link(archive, 2, 1, False)
    import_received(archive, dicom_bytes(**UIDS))
    score_all(archive)
    assert search(archive, Selection()) == [1, 2, 3]
    assert ([line.id for line in follow_up(archive, 2).denied], follow_up(archive, 3).results) == ([1], ())
    assert "PROCESSING" in str(load(archive, 2).reading.image_warnings[0])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("sources", [None, [item(ReferencedSOPInstanceUID="1.9")]])
def test_a_secondary_capture_is_no_twin(archive, order, sources):
    capture = dicom_bytes(**UIDS, SOPClassUID=uid.SecondaryCaptureImageStorage, SourceImageSequence=sources)
    assert [import_received(archive, each).record_id for each in (raw(SOPInstanceUID="1.9"), capture)[::order]] == [
        1,
        2,
    ]


@pytest.mark.parametrize("declared", ["ISO_IR 100", "ISO_IR 192"])
def test_the_sites_encoding_overrides_a_wrong_declaration_and_no_right_one(archive, tmp_path, declared):
    wrong = dicom_bytes(SpecificCharacterSet=declared, PatientName="张^三".encode("gbk"))
    import_received(archive, wrong)
    assert "may be garbled" in str(load(archive, 1).reading.image_warnings[0])
    write(tmp_path / "in" / "1", wrong)
    write(tmp_path / "in" / "2", dicom_bytes(SpecificCharacterSet=declared, PatientName="Müller^Jörg"))
    import_paths(archive, [tmp_path / "in"], "GBK")
    readings = [load(archive, record_id).reading for record_id in (1, 2)]
    assert [(each.patient.name, each.image_warnings) for each in readings] == [("张^三", ()), ("Müller^Jörg", ())]
