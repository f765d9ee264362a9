"""The final age and its verdict in a staging standard."""

from dataclasses import replace

import pytest

from di_desktop.clinical.calendar_age import CalendarAge
from di_desktop.clinical.final_age import FinalAge, final_age
from di_desktop.clinical.standards.confirming import confirmed
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.clinical.verdict import judgement
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.reports.wording import verdict_text
from tests.reports.readings import automatic, finished, placement, reading, unscored


def test_the_automatic_age_leads_until_every_stage_is_the_readers():
    start = automatic()
    assert final_age(start) == FinalAge(152.3, "rus_chn", Origin.NETWORKS, (146.3, 158.3))
    # The radius scores 118 in place of 76, so the total is 548: 1/81 of the way from 13 to 13.5 years.
    corrected = confirmed(start, "rus_chn", "radius", 8)
    assert final_age(corrected) == FinalAge(156.1, "rus_chn", Origin.NETWORKS, (150.1, 162.1))
    assert final_age(finished(start)) == FinalAge(152.3, "rus_chn", Origin.WORKSHEET)


@pytest.mark.parametrize(
    ("standard", "sex", "total", "months"),
    [
        ("tw3_rus", Sex.MALE, 357, 130.6),  # Between the rows for 10.8 and 10.9 years.
        ("tw3c_rus", Sex.MALE, 357, 134.7),  # 15/33 of the way from 11 to 11.5 years.
        ("tw3c_rus", Sex.FEMALE, 445, 111.1),  # 22/43 of the way from 9 to 9.5 years.
    ],
)
def test_tw3_worked_by_hand(standard, sex, total, months):
    # At stage F a boy scores 59 + 58 + 26 + 19 + 18 + 26 + 23 + 21 + 22 + 23 + 26 + 18 + 18,
    # and a girl 78 + 74 + 31 + 23 + 23 + 31 + 27 + 26 + 27 + 28 + 33 + 22 + 22.
    sheet = worksheet(finished(unscored(sex=sex), standard, 5), standard)
    assert (sheet.total, sheet.age_months) == (total, months)


@pytest.mark.parametrize(
    ("standard", "months", "at_least"),
    [("chn", 220.8, False), ("rus_chn", 216, False), ("tw3_rus", 198, True), ("tw3c_rus", 192, True)],
)
def test_a_scale_that_ends_before_maturity_ends_on_a_lower_limit(standard, months, at_least):
    last = {bone: len(STAGING[standard].stage_labels(bone)) - 1 for bone in STAGING[standard].bones}
    final = final_age(unscored(stages={standard: last}, final=FinalChoice(standard=standard)))
    assert (final.months, final.is_lower_limit) == (months, at_least)


@pytest.mark.parametrize(
    "without",
    [
        automatic(placed=replace(placement(), excluded=frozenset({"wrist"}))),
        automatic("tw3_rus", stage=0, sex=Sex.FEMALE),
        reading(20, final=FinalChoice(standard="rus_chn")),
        reading(20, final=FinalChoice(standard="chn")),
    ],
)
def test_greulich_pyle_leads_where_the_standard_has_no_age(without):
    assert final_age(without) == final_age(replace(without, final=FinalChoice()))


def test_an_unfinished_worksheet_that_the_reader_chose_does_not_become_automatic():
    assert final_age(replace(automatic(), final=FinalChoice(Origin.WORKSHEET, "rus_chn"))).standard == "greulich_pyle"


def test_doubtful_bones_are_those_with_poor_odds_until_they_are_confirmed():
    staged = confirmed(automatic(doubtful=("radius", "ulna")), "rus_chn", "radius", 7)
    assert [row.bone for row in worksheet(staged, "rus_chn").rows if row.is_doubtful] == ["ulna"]


def judged(months, calendar=120.9, interval=None, standard="rus_chn"):
    return judgement(FinalAge(months, standard, Origin.NETWORKS, interval), CalendarAge(calendar, True), Sex.MALE)


@pytest.mark.parametrize(
    ("months", "category", "words"),
    [
        (95, "delayed", "Delayed by over 2 years"),
        (96, "delayed", "Delayed by 1 to 2 years"),
        (107, "delayed", "Delayed by 1 to 2 years"),
        (108, "normal", "Normal"),
        (132.4, "normal", "Normal"),
        (132.6, "advanced", "Advanced by 1 to 2 years"),
        (144, "advanced", "Advanced by 1 to 2 years"),
        (145, "advanced", "Advanced by over 2 years"),
    ],
)
def test_the_customary_verdict_follows_the_printed_difference(months, category, words):
    found = judged(months)
    assert (found.category, str(verdict_text(found)), found.z, found.is_borderline) == (category, words, None, False)


@pytest.mark.parametrize(
    ("interval", "crosses"),
    [
        ((108, 132), False),
        ((107, 130), True),
        ((115, 133), True),
        ((133, 144), False),
        ((134, 145), True),
        ((90, 150), True),
    ],
)
def test_it_is_borderline_where_the_interval_crosses_a_limit(interval, crosses):
    assert judged(sum(interval) / 2, interval=interval).is_borderline is crosses


def test_it_is_given_from_3_years_to_the_scales_end_and_in_no_other_standard():
    assert [judged(months, months).category for months in (36, 216)] == ["normal", "normal"]
    assert "under 3 years" in str(judged(36, 35.9))
    assert "beyond the RUS-CHN scale" in str(judged(216, 260))
    assert all("No verdict is given" in str(judged(120, standard=other)) for other in ("chn", "tw3_rus", "tw3c_rus"))
