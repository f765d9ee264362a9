from dataclasses import replace
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from di_desktop.clinical.standards.confirming import confirmed, finest_stages, worked_on
from di_desktop.clinical.standards.registry import FINEST, STAGING
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.domain.reading import FinalChoice
from tests.reports.readings import automatic, finished, reading

START = automatic()


@st.composite
def decisions(draw):
    standard, bone = (
        draw(st.sampled_from(list(STAGING))),
        draw(st.sampled_from(["radius", "ulna", "hamate", "metacarpal_3"])),
    )
    bone = bone if bone in STAGING[standard].bones else "middle_phalanx_5"
    return standard, bone, draw(st.none() | st.integers(0, len(STAGING[standard].stage_labels(bone)) - 1))


def after(steps):
    return reduce(lambda before, step: confirmed(before, *step), steps, START)


def stages_of(staged, bone):
    return {key: own[bone] for key, own in staged.stages.items() if bone in own}


@pytest.mark.parametrize("standard", STAGING)
def test_each_finest_stage_falls_in_one_stage_and_none_runs_backwards(standard):
    for bone in set(STAGING[standard].bones) & set(FINEST.bones):
        falls = STAGING[standard].from_finest(bone)
        assert len(falls) == len(FINEST.stage_labels(bone))
        assert list(falls) == sorted(falls)
        assert set(falls) == set(range(len(STAGING[standard].stage_labels(bone))))


@given(st.lists(decisions(), max_size=8), decisions())
def test_the_last_decision_holds_and_touches_no_other_bone(steps, last):
    standard, bone, stage = last
    before, now = after(steps), after([*steps, last])
    assert stages_of(now, bone).get(standard) == stage
    assert stage is not None or stages_of(now, bone) == {}
    assert all(stages_of(now, other) == stages_of(before, other) for _, other, _ in steps if other != bone)
    assert confirmed(now, *last) == now
    assert all(now.stages.values())


@given(st.lists(decisions(), max_size=8))
def test_no_two_standards_contradict_each_other(steps):
    staged = after(steps)
    for bone in FINEST.bones:
        possible = [finest_stages(key, bone, stage) for key, stage in stages_of(staged, bone).items()]
        assert not possible or set.intersection(*possible)


@given(decisions())
def test_only_what_a_stage_determines_is_confirmed_and_the_rest_is_proposed_within_it(step):
    standard, bone, stage = step
    if stage is None or bone not in FINEST.bones:
        return
    staged, fine = after([step]), finest_stages(standard, bone, stage)
    for key, other in STAGING.items():
        if bone in other.bones:
            possible = {other.from_finest(bone)[each] for each in fine}
            assert (key in stages_of(staged, bone)) == (len(possible) == 1)
            row = next(row for row in worksheet(staged, key).rows if row.bone == bone)
            assert other.has_fits or row.stage in possible


def test_a_sub_stage_gives_its_letter_and_a_letter_gives_no_sub_stage():
    assert stages_of(after([("rus_chn", "radius", 9)]), "radius") == {
        "rus_chn": 9,
        "chn": 7,
        "tw3_rus": 7,
        "tw3c_rus": 7,
    }
    assert stages_of(after([("tw3_rus", "radius", 7)]), "radius") == {"chn": 7, "tw3_rus": 7, "tw3c_rus": 7}


@pytest.mark.parametrize("standard", ["chn", "rus_chn", "tw3_rus"])
def test_a_carried_stage_is_not_taken_for_work_on_its_worksheet(standard):
    assert worked_on(finished(reading(), standard, 5)) == [standard]


def test_the_chosen_standard_comes_first_and_further_work_follows():
    staged = confirmed(finished(reading(), stage=5), "chn", "hamate", 5)
    assert worked_on(replace(staged, final=FinalChoice(standard="rus_chn"))) == ["rus_chn", "chn"]
    assert worked_on(reading()) == []
