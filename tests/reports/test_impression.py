from dataclasses import replace
from datetime import date

import pytest

from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.growth import GrowthInputs
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.reports.build import build_report
from di_desktop.reports.impression import STALE, still_holding, with_draft
from tests.growth_cases import early_puberty, infant, mature
from tests.reports.readings import EXPOSURE, born, reading
from tests.reports.test_pdf import SIGNATURE

OWN_AGE = FinalChoice(Origin.READER, months=150)


def drafted(hand, earlier=(), language="en"):
    return with_draft(hand, build_report(hand, earlier=earlier), language)


def test_the_draft_states_the_figures_and_nothing_else():
    assert drafted(*early_puberty()).impression.splitlines() == [
        "Bone age 11 y 6 m (Greulich-Pyle) at a chronological age of 9 y 2 m: 2 y 4 m ahead.",
        "Skeletal maturation: Advanced (borderline).",
        "Change in bone age since the earlier study: +1 y 6 m in 10 months (Greulich-Pyle).",
        "Height for chronological age: 93rd percentile.",
    ]
    assert drafted(reading(141), language="zh_CN").impression == (
        "骨龄 11 岁 9 个月（Greulich-Pyle），生活年龄 10 岁 0 个月（提前 1 岁 9 个月）。\n骨发育：骨龄正常。"
    )
    assert "1 month behind.\nNo verdict under 2 years of age.\n" in drafted(*infant()).impression
    assert "The hand is skeletally mature." in drafted(*mature()).impression


@pytest.mark.parametrize(
    "change",
    [
        {"final": OWN_AGE},
        {"final": FinalChoice(Origin.READER, "tw3_rus", 126)},
        {"patient": replace(reading().patient, birth_date=born(100))},
        {"typed_earlier": (EarlierResult(date(2025, 1, 9), 100),)},
        {"growth": GrowthInputs(138, EXPOSURE)},
        {"assessment": None},
    ],
)
def test_a_draft_is_stale_once_a_figure_changes_even_if_the_reader_rewrote_it(change):
    edited = replace(drafted(reading()), impression="In my own words.", findings="More.")
    assert not build_report(edited, anonymous=True).is_impression_stale
    changed = replace(edited, **change)
    report = build_report(changed)
    assert (report.is_impression_stale, report.warnings[-1]) == (True, STALE)
    for settled in (still_holding(changed, report), replace(changed, impression=" ")):
        assert not build_report(settled).is_impression_stale
    assert STALE not in build_report(changed, signature=SIGNATURE).warnings


def test_the_readers_own_sentences_stay_beside_a_new_draft():
    first = drafted(reading(impression="Short fourth metacarpal."))
    second = drafted(replace(first, final=OWN_AGE))
    assert second.impression == f"{drafted(reading(150)).impression}\nShort fourth metacarpal."
    assert not build_report(second).is_impression_stale


def test_a_finding_that_was_written_into_the_draft_survives_the_next_one():
    first, fresh = drafted(reading()), drafted(reading(150)).impression
    for insertion in (" Madelung deformity.\n", "\nMadelung deformity. "):
        again = drafted(replace(first, impression=first.impression.replace("\n", insertion), final=OWN_AGE))
        assert again.impression == f"{fresh}\nMadelung deformity."
        assert not build_report(again).is_impression_stale


def test_a_reworded_sentence_stays_and_keeps_the_impression_out_of_date():
    first = drafted(reading())
    reworded = replace(first, impression=first.impression.replace("Bone age", "Skeletal age"), final=OWN_AGE)
    for again in (drafted(reworded), drafted(drafted(reworded))):
        assert again.impression.startswith(f"{drafted(reading(150)).impression}\nSkeletal age 10 y 6 m")
        assert build_report(again).is_impression_stale
        assert build_report(replace(again, final=first.final)).is_impression_stale
