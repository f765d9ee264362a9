"""Nothing that its reader has not seen or accepted gets into a reading or a signed report."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from di_desktop.domain.errors import NeedsInputError
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.workflow.studies.case import case_of
from di_desktop.workflow.studies.editing import ConflictError, choose_frame, load, save
from di_desktop.workflow.studies.importing import import_received
from di_desktop.workflow.studies.plausibility import doubts
from di_desktop.workflow.studies.signing import history
from tests.imaging.builders import dicom_bytes, gradient
from tests.workflow.day import Networks, arrive, edit, score_all, signed

TYPED = EarlierResult(date(2023, 1, 15), 100.0)
STAGES = {"chn": {"radius": 5}}


@pytest.mark.parametrize("is_accepted", [False, True])
def test_what_was_typed_into_a_draft_is_cited_only_if_accepted(archive, is_accepted):
    first, later = arrive(archive, 1, StudyDate="20240115"), arrive(archive, 2)
    score_all(archive)
    edit(archive, first, typed_earlier=(TYPED,))
    signed(archive, later, accepted=case_of(archive, later).unaccepted if is_accepted else ())
    assert [each.months for each in history(archive, later)[0].earlier] == [100, 126] * is_accepted
    signed(archive, first)
    assert case_of(archive, later).lapsed == ()


def test_a_result_that_was_typed_twice_is_cited_once(archive):
    ids = arrive(archive, 1, StudyDate="20240115"), arrive(archive, 2)
    score_all(archive)
    for each in ids:
        edit(archive, each, typed_earlier=(TYPED,))
    assert [visit.result.months for visit in case_of(archive, ids[1]).report().follow_up.visits] == [100, 126, 126]


@pytest.mark.parametrize("is_typed", [False, True])
@pytest.mark.parametrize(("months", "is_asked"), [(150.0, True), (126.0, False)])
def test_a_bone_age_that_has_surely_fallen_is_asked_about(archive, months, is_asked, is_typed):
    if not is_typed:
        first = arrive(archive, 1, StudyDate="20240715")
        score_all(archive, Networks(months))
        signed(archive, first)
    later = arrive(archive, 2)
    score_all(archive, Networks(120.0))
    edit(archive, later, typed_earlier=(EarlierResult(date(2024, 7, 15), months),) * is_typed)
    case = case_of(archive, later)
    if is_asked:
        with pytest.raises(NeedsInputError, match="has fallen from 12 y 6 m to 10 y 0 m"):
            signed(archive, later)
    assert signed(archive, later, confirmed=doubts(case.record.reading, case.cited) if is_asked else ()).signature


def test_stages_are_not_stored_on_another_frame(archive):
    frames = dicom_bytes(np.stack([gradient(), gradient(top=3000)]), NumberOfFrames=2)
    record_id = import_received(archive, frames).record_id
    score_all(archive)
    readings = []
    for frame in (0, 1):
        choose_frame(archive, record_id, frame)
        score_all(archive)
        readings.append(load(archive, record_id).reading)
    with pytest.raises(ConflictError):
        save(archive, record_id, readings[0], replace(readings[0], stages=STAGES))
    stored = save(archive, record_id, readings[0], replace(readings[0], indication="Short stature")).reading
    assert stored == replace(readings[1], indication="Short stature")


@pytest.mark.parametrize("is_hand_first", [False, True])
def test_stages_are_not_stored_on_another_hand(archive, is_hand_first):
    record_id = arrive(archive, 1)
    score_all(archive)
    before = load(archive, record_id).reading
    hand = before.placement.hand
    other = replace(before.placement, hand=replace(hand, centres=hand.centres[::-1]))
    edits = [replace(before, stages=STAGES), replace(before, placement=other)]
    save(archive, record_id, before, edits.pop(is_hand_first))
    with pytest.raises(ConflictError):
        save(archive, record_id, before, edits[0])
