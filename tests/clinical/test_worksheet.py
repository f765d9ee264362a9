from dataclasses import replace

import pytest

from di_desktop.clinical.final_age import FinalAge, final_age
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.domain.standards import GREULICH_PYLE
from tests.reports.readings import automatic, placement, reading, unscored

CHN, RUS = "chn", "rus_chn"


def all_at(standard, stage):
    return dict.fromkeys(STAGING[standard].bones, stage)


def test_chn_worked_by_hand():
    # 59 + 75 + 87 + 15 + 60 + 38 + 17 + 88 + 57 + 62 + 12 + 73 + 49 + 13
    sheet = worksheet(reading(stages={"chn": all_at(CHN, 5)}), CHN)
    assert (sheet.total, sheet.age_months, sheet.can_be_final) == (705, pytest.approx(11.3 * 12), True)


def test_rus_chn_worked_by_hand_needs_no_networks():
    # 76 + 116 + 34 + 30 + 31 + 29 + 23 + 24 + 23 + 26 + 36 + 29 + 29, which is 26/67 of the way from 12.5 to 13 years
    sheet = worksheet(unscored(stages={"rus_chn": all_at(RUS, 7)}), RUS)
    assert (sheet.total, sheet.age_months) == (506, 152.3)


def test_a_confirmed_stage_replaces_its_estimate_and_no_other():
    before, after = (worksheet(reading(stages={"chn": stages}), CHN) for stages in ({}, {"radius": 0}))
    assert (before.rows[0].nearest_stage, after.rows[0].stage, after.rows[0].score) == (6, 0, 0)
    assert after.rows[1:] == before.rows[1:]
    assert after.total == pytest.approx(before.total - before.rows[0].estimate, abs=1)


def test_only_a_complete_worksheet_can_be_the_final_age():
    whole = reading(stages={"chn": all_at(CHN, 5)}, final=FinalChoice(Origin.WORKSHEET, CHN))
    assert final_age(whole) == FinalAge(135.6, CHN, Origin.WORKSHEET)
    all_but_first = dict(list(whole.stages[CHN].items())[1:])
    but_one = replace(whole, stages={"chn": all_but_first})
    assert final_age(but_one) == FinalAge(126, GREULICH_PYLE, Origin.NETWORKS, (114, 138))


@pytest.mark.parametrize(
    ("roi", "has_chn", "has_rus"), [("dip4", True, True), ("carpus", False, True), ("wrist", False, False)]
)
def test_no_total_while_a_bone_is_excluded(roi, has_chn, has_rus):
    placed = replace(placement(), excluded=frozenset({roi}))
    staged = reading(placed=placed, stages={"chn": all_at(CHN, 5), "rus_chn": all_at(RUS, 7)})
    assert [worksheet(staged, standard).age_months is not None for standard in (CHN, RUS)] == [has_chn, has_rus]


def test_no_rus_chn_total_until_every_bone_is_staged():
    assert worksheet(reading(stages={"rus_chn": {"radius": 3}}), RUS).total is None


def test_a_worksheet_follows_each_thing_that_it_rests_on():
    """The latest worksheets are kept, and none may be given for another reading."""
    first = automatic()
    without_thumb = replace(first.placement, excluded=frozenset({"ip1"}))
    assert worksheet(first, "rus_chn").total == 506
    assert worksheet(replace(first, findings="Typed"), "rus_chn") is worksheet(first, "rus_chn")
    assert worksheet(replace(first, placement=without_thumb), "rus_chn").total is None
    assert worksheet(replace(first, standard_sex=Sex.FEMALE), "rus_chn").total is None
    assert worksheet(automatic(stage=6), "rus_chn").total < 506
    assert worksheet(replace(first, stages={"rus_chn": {"radius": 6}}), "rus_chn").total < 506
    assert (worksheet(first, "chn").total > 0, worksheet(replace(first, fits=None), "chn").total) == (True, None)
