from dataclasses import replace
from datetime import date

import pytest

from di_desktop.domain.assessment import Location
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.reports import annotated
from di_desktop.reports.build import build_report
from di_desktop.reports.wording import STANDARD_NAMES, lead_text, months_text
from di_desktop.settings.translation import translate
from tests.reports.readings import placement, reading, unscored
from tests.workflow.day import off_joints


@pytest.mark.parametrize(
    ("side", "view", "mirrored", "expected"),
    [
        ("L", "PA", False, "Left hand, PA view"),
        ("R", "", True, "Right hand, view not recorded"),
        ("L", "AP", True, "Left hand, AP view"),
        ("L", "PA", True, "Left hand, PA view; the image shows it mirrored, or shows the other hand"),
        ("", "", True, "Right hand by its appearance, PA view assumed"),
        ("B", "PA", False, "Left hand by its appearance, PA view"),
        ("", "AP", False, "Side not recorded, AP view"),
    ],
)
def test_the_hand_and_view_are_the_headers_or_marked_as_inferred(side, view, mirrored, expected):
    hand = reading(placed=placement(mirrored=mirrored))
    hand = replace(hand, study=replace(hand.study, laterality=side, view=view))
    assert str(build_report(hand, anonymous=True).examination.value) == expected


def test_the_headers_side_does_not_name_one_of_two_hands_and_no_side_is_made_up():
    both = Location((placement(), placement(mirrored=True)), 0)
    hand = reading(location=both, study=replace(reading().study, laterality="R", view="PA"))
    assert str(build_report(hand).examination.value) == "Left hand by its appearance, PA view"
    assert str(build_report(unscored()).examination.value) == "Side not recorded, view not recorded"


@pytest.mark.parametrize(
    ("earlier", "change"),
    [
        (EarlierResult(date(2025, 1, 14), 105), "+1 y 9 m in 1 y 2 m (Greulich-Pyle)"),
        (EarlierResult(date(2026, 2, 14), 125), "None given"),
        (EarlierResult(date(2025, 1, 14), 105, "tw3_rus"), "None given"),
    ],
)
def test_the_change_since_last_time(earlier, change):
    last, changed, *_ = build_report(reading(), earlier=[earlier]).comparison
    assert str(last.value).endswith(f"on {earlier.exposure_date}")
    assert str(changed.value).startswith(change)


def test_the_normal_range_holds_just_the_whole_months_that_are_normal():
    low, high = build_report(reading()).scale.usual_months
    verdicts = [build_report(reading(float(months))).verdict.category for months in (low - 1, low, high, high + 1)]
    assert verdicts == ["delayed", "normal", "normal", "advanced"]


def test_the_image_for_the_pacs_carries_both_ages_and_the_verdict():
    lines = list(map(str, annotated.caption(build_report(reading(150)))))
    assert str(annotated.LEGEND) not in lines
    assert annotated.LEGEND in annotated.caption(build_report(off_joints(reading(), 1)))
    assert lines[1].startswith("Bone age: 12 y 6 m")
    assert lines[2:5] == ["Chronological age: 10 y 0 m", "Difference: 2 y 6 m ahead", "Skeletal maturation: Advanced"]


def test_clinicians_words():
    said = [translate(each, "zh_CN") for each in (lead_text(21), lead_text(-3), STANDARD_NAMES["rus_chn"])]
    assert said == ["提前 1 岁 9 个月", "落后 3 个月", "中华-05 RUS-CHN"]
    assert [str(months_text(each)) for each in (-21, 0, 1)] == ["-1 y 9 m", "0 months", "+1 month"]
