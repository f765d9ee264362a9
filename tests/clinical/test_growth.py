from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from di_desktop.clinical.growth.heights import adult_height, target_height
from di_desktop.clinical.growth.references import percentile_curve, rank
from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.confirming import confirmed
from di_desktop.domain.growth import CM_PER_INCH, GrowthInputs, GrowthReference
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.reports.build import build_report
from tests.reports.readings import EXPOSURE, automatic, finished, placement, reading


def growth(*args, final=None, **inputs):
    return build_report(reading(growth=GrowthInputs(*args, **inputs), final=final or FinalChoice())).growth.figures


@pytest.mark.parametrize(
    ("sex", "calendar", "bone", "inches", "adult_inches"),
    [(Sex.MALE, 156, 159, 60, 67.4), (Sex.MALE, 156, 159, 51.5, 57.9), (Sex.FEMALE, 144, 123, 55, 62.2)],
)
def test_bayley_and_pinneaus_worked_examples(sex, calendar, bone, inches, adult_inches):
    assert round(adult_height(sex, bone, calendar, inches * CM_PER_INCH).cm / CM_PER_INCH, 1) == adult_inches


@pytest.mark.parametrize(
    ("sex", "lead", "first", "last"),
    [
        (Sex.MALE, 0, 84, 222),
        (Sex.MALE, 12, 84, 204),
        (Sex.MALE, -12, 72, 156),
        (Sex.FEMALE, 11.9, 72, 216),
        (Sex.FEMALE, 12, 84, 210),
        (Sex.FEMALE, -12, 72, 204),
    ],
)
def test_adult_height_only_inside_the_tables(sex, lead, first, last):
    found = [adult_height(sex, bone, bone - lead, 150) for bone in (first - 0.5, first, last, last + 0.5)]
    assert [height is not None for height in found] == [False, True, True, False]
    assert all(150 <= height.low_cm <= height.cm < height.high_cm for height in found[1:3])


def test_target_height():
    assert target_height(Sex.MALE, 160, 176).cm == 174.5
    girl = target_height(Sex.FEMALE, 160, 176)
    assert (girl.low_cm, girl.cm, girl.high_cm) == (153, 161.5, 170)


def test_heights_worked_by_hand():
    assert rank("height", GrowthReference.CHINA, Sex.MALE, 216, 172.7).percentile == pytest.approx(50)
    # (100 / 109.9638 - 1) / 0.04214
    assert rank("height", GrowthReference.WHO, Sex.MALE, 60, 100).z == pytest.approx(-2.150, abs=0.001)
    # From 3 years on the Chinese table is of standing height.
    assert rank("height", GrowthReference.CHINA, Sex.MALE, 36, 96.8).z == pytest.approx(0)


@pytest.mark.parametrize(
    ("reference", "first", "last"),
    [(GrowthReference.CDC, 24, 240), (GrowthReference.WHO, 0, 228), (GrowthReference.CHINA, 0, 216)],
)
def test_no_percentile_beyond_a_reference(reference, first, last):
    ranks = [rank("height", reference, Sex.FEMALE, age, 100) for age in (first - 0.1, first, last, last + 0.1)]
    assert [rank is not None for rank in ranks] == [False, True, True, False]


@given(st.sampled_from(GrowthReference), st.sampled_from(Sex), st.floats(1, 99), st.integers(1, 12))
def test_the_curves_agree_with_the_ranks(reference, sex, percentile, row):
    ages, cms = percentile_curve(reference, sex, percentile)
    assert rank("height", reference, sex, ages[-row], cms[-row]).percentile == pytest.approx(percentile)


@pytest.mark.parametrize(
    ("day", "is_used"),
    [
        (date(2025, 12, 14), True),
        (date(2025, 12, 13), False),
        (date(2026, 6, 14), True),
        (date(2026, 6, 15), False),
        (None, False),
    ],
)
def test_a_height_counts_within_3_months(day, is_used):
    found = growth(138, day)
    assert (found.adult is not None, found.for_calendar_age is not None, not found.warnings) == (is_used,) * 3


def test_the_percentile_is_for_the_age_when_measured():
    assert growth(138, date(2026, 5, 14)).for_calendar_age.age_months == 122


def test_inches_typed_as_centimetres_are_questioned_until_confirmed():
    found = growth(55, EXPOSURE, 63, 175)
    assert (found.questioned_cm, found.adult, found.target, len(found.warnings)) == ((55, 63), None, None, 2)
    confirmed = growth(105, EXPOSURE, confirmed_cm=(105,))
    assert (confirmed.warnings, confirmed.for_calendar_age.z < -4) == ((), True)


@pytest.mark.parametrize("cm", [0, -140, 1.38, 1380, float("nan")])
def test_an_impossible_height_is_never_used(cm):
    found = growth(cm, EXPOSURE, confirmed_cm=(cm,))
    assert found.height_cm is None
    assert "impossible" in str(found.warnings[0])


def test_no_adult_height_from_a_chn_age():
    assert growth(138, EXPOSURE, final=FinalChoice(Origin.READER, CHN.key, 126)).adult is None


def predicted(hand):
    return str(build_report(replace(hand, growth=GrowthInputs(150, EXPOSURE))).growth.fields[-1].value)


@pytest.mark.parametrize("hand", [automatic(), automatic("chn"), automatic("tw3_rus"), finished(automatic())])
def test_beside_a_staged_age_the_automatic_greulich_pyle_age_predicts_and_is_named(hand):
    expected = predicted(automatic("greulich_pyle"))
    assert expected.startswith("175.8 cm")  # At 12 y 6 m a boy has 85.3% of his adult height.
    assert expected.endswith("by Bayley-Pinneau, from the automatic Greulich-Pyle age of 12 y 6 m")
    assert predicted(hand) == expected


@pytest.mark.parametrize(
    "hand",
    [
        confirmed(automatic(), "rus_chn", "radius", 8),
        confirmed(automatic(), "tw3_rus", "radius", 3),
        replace(automatic(), final=FinalChoice(Origin.READER, "rus_chn", 140.0)),
    ],
)
def test_no_adult_height_once_the_reader_has_overruled_the_automatic_result(hand):
    assert predicted(hand).startswith("None") and "overruled" in predicted(hand)


def test_no_adult_height_from_a_lower_limit_at_a_staging_site():
    hand = automatic(months=200, calendar_months=190, placed=replace(placement(), excluded=frozenset({"wrist"})))
    assert predicted(hand) == "None: the bone age is only a lower limit"


def test_a_worksheet_without_proposals_keeps_its_released_wording():
    hand = finished(reading(150, 148, final=FinalChoice(Origin.WORKSHEET, "rus_chn")))
    assert predicted(hand) == "None: it needs a Greulich-Pyle age"
