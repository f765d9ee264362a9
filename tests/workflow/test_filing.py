"""The same pixels under two patients."""

from datetime import date

import numpy as np
import pytest
from pydicom import uid

from di_desktop.domain.errors import ProductError
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.case import case_of, needing_check
from di_desktop.workflow.studies.editing import ConflictError, delete, load
from di_desktop.workflow.studies.filing import choose_owner, confirm_same_child
from di_desktop.workflow.studies.fingerprints import catch_up
from di_desktop.workflow.studies.follow_up import follow_up
from di_desktop.workflow.studies.importing import import_received
from di_desktop.workflow.studies.sending import outbox_items, send, to_remove
from di_desktop.workflow.studies.signing import amend, discard_amendment, history
from tests.imaging.builders import dicom_bytes, gradient
from tests.workflow.day import arrive, correct, score_all, signed

OTHER_CHILD = {"PatientName": "Roe^Kim", "PatientID": "P2"}


def rivals(archive, record_id):
    return [line.id for line in case_of(archive, record_id).filing.rivals]


@pytest.mark.parametrize(
    ("tags", "is_asked"),
    [
        (OTHER_CHILD, True),
        (OTHER_CHILD | {"syntax": uid.JPEGLSLossless}, True),
        ({"PatientName": "Doe^Twin"}, True),
        ({"PatientBirthDate": "20150115"}, True),
        ({"PatientSex": "F"}, True),
        ({"PatientName": "DOE^SAM", "AccessionNumber": "2"}, False),
        ({"PatientName": "Doe^Sam^J"}, False),
        ({"PatientName": "Doe^Sam=多^山", "SpecificCharacterSet": "ISO_IR 192"}, False),
        ({"PatientName": "Doe^Samuel"}, True),
        ({"PatientName": "", "PatientID": ""}, False),
    ],
)
def test_the_reader_is_asked_where_the_patients_contradict_each_other(archive, tags, is_asked):
    first, second, unrelated = arrive(archive, 1), arrive(archive, 1, **tags), arrive(archive, 2, **OTHER_CHILD)
    score_all(archive)
    assert needing_check(archive, [first, second, unrelated]) == ({first, second} if is_asked else set())


def test_a_disputed_image_is_neither_signed_nor_cited_until_the_reader_answers(archive):
    first, later = arrive(archive, 1, StudyDate="20240115"), arrive(archive, 2)
    score_all(archive)
    signed(archive, first)
    copy = arrive(archive, 1, StudyDate="20240115", **OTHER_CHILD)
    signed(archive, later)  # before the copy is scored
    score_all(archive)
    assert history(archive, later)[0].earlier == ()
    for deed in (lambda: signed(archive, copy), lambda: send(archive, first, Settings())):
        with pytest.raises(ProductError, match="another patient"):
            deed()
    choose_owner(archive, first)
    assert len(follow_up(archive, later).results) == 1
    with pytest.raises(ProductError, match="another child"):
        signed(archive, copy)
    choose_owner(archive, copy)
    signed(archive, copy)
    delete(archive, [copy])
    assert follow_up(archive, later).results == ()


def test_what_was_sent_of_a_misfiled_image_is_listed_for_removal(archive):
    first = arrive(archive, 1)
    score_all(archive)
    signed(archive, first)
    send(archive, first, Settings())
    tried = outbox_items(archive, first)[0]
    archive.write(lambda store: store.outbox.claim(tried))
    copy = arrive(archive, 1, **OTHER_CHILD)
    score_all(archive)
    for owner, listed in ((copy, [tried.uid]), (first, [])):
        choose_owner(archive, owner)
        assert [item.uid for item in to_remove(archive)] == listed


def test_an_answer_lapses_with_the_patient_that_it_was_about(archive):
    first, copy = arrive(archive, 1), arrive(archive, 1, **OTHER_CHILD)
    score_all(archive)
    shown = {copy: load(archive, copy).reading.patient}
    choose_owner(archive, first, shown)
    correct(archive, copy, id="P3")
    assert (rivals(archive, first), rivals(archive, copy)) == ([copy], [first])
    with pytest.raises(ConflictError):
        choose_owner(archive, copy, shown)
    correct(archive, copy, id="P1", name="Doe^Sam")
    assert needing_check(archive, [first, copy]) == set()


def test_images_that_cannot_be_decoded_are_not_taken_for_copies(archive):
    for name in ("A", "B"):
        import_received(archive, dicom_bytes(PatientName=name, PixelData=b"\0\0"))
    assert not catch_up(archive)
    assert rivals(archive, 1) == []


@pytest.mark.parametrize(
    ("pixels", "instance_uid", "is_copy"),
    [
        (gradient(), "1.2.3.4", True),
        (gradient()[::-1], "1.2.3.4", False),
        (np.stack([gradient()[::-1], gradient().T.reshape(48, 40)]), "1.2.3.4", False),
        (gradient(), "0", False),
    ],
    ids=["lossy", "reused UID", "other frames", "placeholder"],
)
def test_a_lossy_copy_is_known_by_its_uids(archive, pixels, instance_uid, is_copy):
    tags = {"StudyInstanceUID": "1.2.3", "SOPInstanceUID": instance_uid}
    first = import_received(archive, dicom_bytes(gradient(), **tags)).record_id
    frames = {"NumberOfFrames": 2} if pixels.ndim == 3 else {}
    lossy = dicom_bytes(np.ascontiguousarray(pixels), uid.JPEGLSNearLossless, **tags, **frames, **OTHER_CHILD)
    copy = import_received(archive, lossy).record_id
    assert catch_up(archive) == is_copy
    assert rivals(archive, first) == [copy] * is_copy


def test_a_ruling_outlasts_an_edit_of_the_patient(archive):
    wrong = arrive(archive, 1)
    score_all(archive)
    signed(archive, wrong)
    right = arrive(archive, 1, **OTHER_CHILD)
    score_all(archive)
    choose_owner(archive, right)
    delete(archive, [right])
    amend(archive, wrong, "Second look")
    correct(archive, wrong, birth_date=date(2014, 1, 16))
    discard_amendment(archive, wrong)
    assert case_of(archive, wrong).filing.is_misfiled
    amend(archive, wrong, "Wrong child")
    correct(archive, wrong, name="Doe^Sam^J")
    assert case_of(archive, wrong).filing.is_misfiled
    correct(archive, wrong, name="Roe^Kim", id="P2")
    assert signed(archive, wrong).signature.version == 2


def test_the_reader_may_call_two_names_one_childs(archive):
    first, copy = arrive(archive, 1), arrive(archive, 1, PatientName="Doe^Samuel")
    score_all(archive)
    choose_owner(archive, copy)
    confirm_same_child(archive, first, copy)
    choose_owner(archive, copy)
    assert needing_check(archive, [first, copy]) == set()
    other = arrive(archive, 1, **OTHER_CHILD)
    score_all(archive)
    with pytest.raises(ProductError, match="differ in more"):
        confirm_same_child(archive, first, other)
    assert rivals(archive, first) == [other]


def test_an_image_is_never_its_own_prior(archive):
    first, again = arrive(archive, 1, StudyDate="20240115"), arrive(archive, 1)
    score_all(archive)
    signed(archive, first)
    signed(archive, again)
    assert history(archive, again)[0].earlier == ()


@pytest.mark.parametrize(
    ("names", "cited"),
    [(["Doe^Sam^J"], 1), (["Doe^Sam^J", "Doe^Sam^J", "Doe^Kim"], 2), (["Doe^Sam^J", "Doe^Sam^K"], 0), (["Doe^Sa"], 0)],
)
def test_a_name_with_a_component_more_is_linked_unless_it_fits_two_children(archive, names, cited):
    for exposure, name in enumerate(names, 1):
        arrive(archive, exposure, PatientName=name, StudyDate=f"20240{exposure}15")
    latest = arrive(archive, 0)
    score_all(archive)
    assert len(follow_up(archive, latest).results) == cited
