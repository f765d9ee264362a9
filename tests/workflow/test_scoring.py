from dataclasses import replace

import numpy as np
import pytest

from di_desktop.clinical.chn_fits.files import site_fits_path
from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.geometry import Point
from di_desktop.domain.messages import msg
from di_desktop.domain.patient import Sex
from di_desktop.records.record import State
from di_desktop.workflow.studies.editing import ConflictError, choose_frame, delete, load, save
from di_desktop.workflow.studies.importing import import_received
from di_desktop.workflow.studies.scoring import ScoringQueue, image_of, rescore
from tests.imaging.builders import dicom_bytes, gradient
from tests.reports.readings import placement
from tests.workflow.day import Networks, correct, edit, score_all, state

MOVED = placement().with_centre("dip3", Point(1.0, 2.0))


def arrive(archive, *pixels, **tags):
    return import_received(archive, dicom_bytes(*pixels, **tags)).record_id


def opened(archive, record_id):
    return image_of(archive, load(archive, record_id))


def test_studies_are_scored_as_they_came_and_the_one_on_screen_is_left_to_the_window(archive):
    for _ in range(4):
        arrive(archive)
    assert ScoringQueue(archive).next_record(on_screen=1) == 2
    assert score_all(archive) == [1, 2, 3, 4]
    assert state(archive, 1) is State.DRAFT


def test_a_missing_sex_waits_for_its_answer(archive):
    record_id = arrive(archive, PatientSex="")
    score_all(archive)
    assert state(archive, record_id) is State.NEEDS_INPUT
    correct(archive, record_id, sex=Sex.FEMALE)
    assert score_all(archive) == [record_id]
    assert load(archive, record_id).reading.assessment.sex is Sex.FEMALE


def test_a_file_that_cannot_be_decoded_is_refused_with_the_cause(archive):
    record_id = import_received(archive, dicom_bytes()[:-1000]).record_id
    score_all(archive)
    assert state(archive, record_id) is State.REFUSED
    assert "cut short" in str(load(archive, record_id).reading.refusal)
    assert opened(archive, record_id).problem.message == load(archive, record_id).reading.refusal


def test_of_several_frames_the_reader_chooses_and_nothing_carries_over(archive):
    record_id = arrive(archive, np.stack([gradient(), gradient() // 2]), NumberOfFrames=2)
    queue = ScoringQueue(archive)
    score_all(archive, queue=queue)
    assert (state(archive, record_id), opened(archive, record_id).problem.count) == (State.NEEDS_INPUT, 2)
    choose_frame(archive, record_id, 1)
    score_all(archive, queue=queue)
    assert opened(archive, record_id).radiograph.pixels.max() == 2047
    edit(archive, record_id, placement=MOVED, stages={"chn": {"radius": 3}})
    other = choose_frame(archive, record_id, 0).reading
    assert (other.placement, other.assessment, other.stages.get("chn", {})) == (None, None, {})


def test_text_typed_while_the_networks_run_is_kept_with_their_result(archive):
    record_id = arrive(archive)
    assert score_all(archive, Networks(meanwhile=lambda: edit(archive, record_id, findings="typed"))) == [record_id]
    stored = load(archive, record_id).reading
    assert (stored.findings, stored.assessment.bone_age_months) == ("typed", pytest.approx(126))


@pytest.mark.parametrize("change", [{"placement": MOVED}, {"standard_sex": Sex.FEMALE}])
def test_a_result_that_an_edit_overtook_is_dropped(archive, change):
    record_id = arrive(archive)
    late = ScoringQueue(archive).score(record_id, Networks(meanwhile=lambda: edit(archive, record_id, **change)))
    assert (late.reading.assessment, state(archive, record_id)) == (None, State.WAITING)
    score_all(archive)
    stored = load(archive, record_id).reading
    assert (replace(stored, **change), stored.needs_scoring) == (stored, False)


def test_an_edit_of_an_older_view_keeps_the_result_that_came_since(archive):
    record_id = arrive(archive)
    on_screen = load(archive, record_id).reading
    score_all(archive)
    assert save(archive, record_id, on_screen, replace(on_screen, findings="typed")).reading.assessment
    assert save(archive, record_id, on_screen, replace(on_screen, placement=MOVED)).reading.placement == MOVED


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ({"findings": "theirs"}, {"findings": "ours"}),
        ({"placement": MOVED}, {"placement": placement().with_centre("dip2", Point(3.0, 4.0))}),
    ],
)
def test_another_windows_edit_is_never_overwritten(archive, theirs, ours):
    record_id = arrive(archive)
    score_all(archive)
    on_screen = load(archive, record_id).reading
    stored = edit(archive, record_id, **theirs)
    with pytest.raises(ConflictError):
        save(archive, record_id, on_screen, replace(on_screen, **ours))
    assert load(archive, record_id) == stored


def test_a_late_result_for_a_deleted_study_goes_nowhere(archive):
    record_id = arrive(archive)
    networks = Networks(meanwhile=lambda: (delete(archive, [record_id]), arrive(archive)))
    assert ScoringQueue(archive).score(record_id, networks) is None
    assert state(archive, record_id + 1) is State.WAITING


def test_a_study_that_fails_holds_up_no_other(archive):
    first, second, queue = arrive(archive), arrive(archive), ScoringQueue(archive)
    with pytest.raises(ZeroDivisionError):
        queue.score(first, Networks(meanwhile=lambda: 1 / 0))
    assert score_all(archive, queue=queue) == [second]
    queue.retry_failed()
    assert score_all(archive, queue=queue) == [first]


@pytest.mark.parametrize("placed", [placement(), MOVED])
def test_new_weights_change_a_reading_only_on_request(archive, placed):
    record_id = arrive(archive)
    edit(archive, record_id, findings="typed")
    score_all(archive)
    edit(archive, record_id, placement=placed)
    score_all(archive)
    newer = Networks(140.0, "newer")
    assert score_all(archive, newer) == []
    rescore(archive, record_id, newer)
    stored = load(archive, record_id).reading
    assert {stored.assessment.model_version, stored.found.model_version, stored.fits.model_version} == {"newer"}
    assert (stored.placement, stored.findings) == (placed, "typed")


def refuse(*_):
    raise RefusedError(msg("No hand."))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda networks: site_fits_path().write_text("damaged"), "cannot be read"),
        (lambda networks: setattr(networks, "locate", refuse), "keeps its figures. No hand"),
        (lambda networks: setattr(networks, "score", refuse), "keeps its figures. No hand"),
    ],
)
def test_a_draft_that_cannot_be_scored_again_keeps_its_figures(archive, spoil, cause):
    record_id = arrive(archive)
    score_all(archive)
    before, newer = load(archive, record_id), Networks(140.0, "newer")
    spoil(newer)
    with pytest.raises(ProductError, match=cause):
        rescore(archive, record_id, newer)
    assert (load(archive, record_id), state(archive, record_id)) == (before, State.DRAFT)


def test_scoring_again_overwrites_no_edit_made_meanwhile(archive):
    record_id = arrive(archive)
    score_all(archive)
    with pytest.raises(ConflictError):
        rescore(archive, record_id, Networks(140.0, meanwhile=lambda: edit(archive, record_id, findings="typed")))
    assert load(archive, record_id).reading.findings == "typed"
