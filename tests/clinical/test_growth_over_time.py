from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from di_desktop.clinical.growth.heights import rwt_adult_height
from di_desktop.clinical.growth.references import rank
from di_desktop.clinical.standards.confirming import confirmed
from di_desktop.clinical.tables import column
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.growth import BodySize, GrowthInputs, GrowthReference, Treatment
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.domain.signature import Signature
from di_desktop.reports.build import build_report
from tests.growth_cases import early_puberty, followed, mature, short_boy, visit
from tests.reports.readings import EXPOSURE, automatic, born, placement, reading

PARENTS = {"mother_cm": 160.0, "father_cm": 178.0}
SIGNED = Signature("Dr Ito", datetime(2026, 3, 14, 12, tzinfo=UTC), edition=2)


def figures(hand, earlier=(), **options):
    return build_report(hand, earlier=earlier, **options).growth.figures


def boy(months_ago=0, **inputs):
    return visit(months_ago, 120 - months_ago, 120, **inputs)


def warnings(found):
    return " ".join(map(str, found.warnings))


def test_roche_wainer_and_thissens_worked_example():
    found = rwt_adult_height(Sex.MALE, 5.4 * 12, 75, 108.7, 17.4, 169.0)
    assert (found.cm, found.high_cm - found.cm) == pytest.approx((168.8, 4.95), abs=0.05)


def test_the_worked_example_from_a_standing_height_and_the_parents_plain_mean():
    hand = visit(0, 5.4 * 12, 75, height_cm=108.7 - 1.25, weight_kg=17.4, mother_cm=162.0, father_cm=176.0)
    assert round(figures(hand).adult_rwt.cm, 1) == 168.8


def test_an_infants_length_is_already_a_lying_one():
    found = figures(visit(0, 18, 18, height_cm=82.0, weight_kg=11.0, **PARENTS))
    assert found.adult_rwt.cm == pytest.approx(1.086 * 82 - 0.016 * 11 + 0.559 * 169 - 0.205 * 1.5 - 4.892)


@pytest.mark.parametrize(("sex", "last"), [(Sex.MALE, 192), (Sex.FEMALE, 168)])
def test_roche_wainer_thissen_only_inside_its_ages_and_before_half_the_bones_are_adult(sex, last):
    ages = [(11.9, 12), (12, 12), (last, last - 12), (last + 0.1, last - 12), (last - 12, last)]
    found = [
        rwt_adult_height(sex, bone, age, 75 if age < 13 else 155, 10 if age < 13 else 45, 170) for age, bone in ages
    ]
    assert [each is not None for each in found] == [False, True, True, False, False]


@given(st.sampled_from(Sex), st.floats(24, 160))
def test_a_median_child_of_median_parents_is_predicted_a_median_height(sex, months):
    def median(quantity, heading):
        table = f"{quantity}_lms_cdc_2000"
        return column(table, heading, sex=sex)[column(table, "age_months", sex=sex).searchsorted(months)]

    found = rwt_adult_height(sex, months, months, median("height", "m_cm") + 1.25, median("weight", "m_kg"), 170)
    assert found.cm == pytest.approx(177 if sex is Sex.MALE else 164, abs=4)


@given(
    st.sampled_from([("weight", "m_kg"), ("bmi", "m_kg_m2")]),
    st.sampled_from(GrowthReference),
    st.sampled_from(Sex),
    st.integers(1, 12),
)
def test_a_median_weight_or_bmi_is_on_the_50th_percentile(kind, reference, sex, row):
    quantity, heading = kind
    months, median = (column(f"{quantity}_lms_{reference}", name, sex=sex)[-row] for name in ("age_months", heading))
    ranks = [rank(quantity, reference, sex, months, factor * median).percentile for factor in (0.9, 1, 1.1)]
    assert ranks[0] < ranks[1] == pytest.approx(50) and ranks[2] > 50


def test_weight_and_bmi_worked_by_hand():
    found = figures(visit(0, 1, 1, height_cm=55.0, weight_kg=5.0))
    # ((5 / 4.4709) ** 0.2297 - 1) / (0.2297 * 0.13395), and ((16.529 / 14.9441) ** 0.2708 - 1) / (0.2708 * 0.09027)
    assert (found.bmi, found.weight_rank.z, found.bmi_rank.z) == pytest.approx((16.529, 0.846, 1.132), abs=0.002)


@pytest.mark.parametrize(("kg", "words"), [(3.2, "unlikely"), (320.0, "impossible"), (float("nan"), "impossible")])
def test_a_slip_in_the_weight_gives_no_figure(kg, words):
    found = figures(boy(height_cm=138.0, weight_kg=kg, **PARENTS))
    assert (found.weight_kg, found.bmi, found.adult_rwt, found.height_cm) == (None, None, None, 138)
    assert words in warnings(found)


def test_each_visit_has_its_own_age_bone_age_and_prediction():
    visits = figures(*early_puberty()).visits
    assert [(each.age_months, each.bone_months) for each in visits] == [(90, 104), (100, 120), (110, 138)]
    # An advanced girl has 82.8% of her adult height at a bone age of 10 years, and 89.1% at 11 y 6 m.
    assert [each.adult.cm for each in visits[1:]] == pytest.approx([136.4 / 0.828, 143.8 / 0.891])
    assert all(each.adult_rwt for each in visits)


@given(st.dates(date(2024, 1, 1), EXPOSURE - timedelta(days=1)))
def test_velocity_needs_6_months(day):
    cm = 138 - 6 * (EXPOSURE - day).days / 365.25
    found = figures(boy(height_cm=138.0, other_sizes=(BodySize(day, cm),)))
    if day <= born(6):
        assert found.velocity.cm_per_year == pytest.approx(6)
    else:
        assert (found.velocity, "6 months" in str(found.why_no_velocity)) == (None, True)


def test_velocity_passes_over_a_visit_that_is_too_near():
    assert figures(*short_boy()).velocity.cm_per_year == pytest.approx(127.4 - 118.2, abs=0.01)


def test_a_height_that_has_fallen_is_questioned_and_never_gives_a_velocity():
    found = figures(*followed(boy(12, height_cm=138.0), boy(height_cm=134.0)))
    assert (found.height_cm, found.adult, found.questioned_cm) == (None, None, (134,))
    assert "less than the earlier 138.0 cm" in warnings(found)
    kept = figures(*followed(boy(12, height_cm=138.0), boy(height_cm=134.0, confirmed_cm=(134.0,))))
    assert (kept.height_cm, kept.velocity, str(kept.why_no_velocity)) == (134, None, "None: the height has fallen")


def test_a_fall_within_the_error_of_measuring_is_no_growth():
    assert figures(*followed(boy(12, height_cm=138.4), boy(height_cm=138.0))).velocity.cm_per_year == 0


def test_an_impossible_velocity_is_not_given():
    found = figures(*followed(boy(6, height_cm=125.0), boy(height_cm=145.0)))
    assert (found.velocity, "a height or a date is wrong" in str(found.why_no_velocity)) == (None, True)


@given(st.dates(date(2010, 1, 1), date(2030, 1, 1)))
def test_an_event_lies_between_the_birth_and_the_day_of_signing(day):
    hand = visit(0, 130, 120, Sex.FEMALE, menarche=day, treatment=Treatment.OTHER, treatment_start=day)
    found, is_possible = figures(hand, signature=SIGNED), born(120) <= day <= EXPOSURE
    assert (bool(found.menarche), bool(found.treatment_start), not found.warnings) == (is_possible,) * 3
    assert found.is_under_treatment


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ({"height_cm": 70.0, "height_date": date(2026, 4, 1)}, "in the future"),
        ({"height_cm": 50.0, "height_date": date(2026, 1, 1)}, "before the birth"),
        ({"other_sizes": (BodySize(date(2026, 1, 1), 50.0),)}, "before the birth"),
        ({"other_sizes": (BodySize(date(2026, 3, 15), 55.0),)}, "not known to precede"),
        ({"other_sizes": (BodySize(date(2026, 3, 1), 155.0),)}, "Measured on 2026-03-01: A height of 155.0 cm"),
        ({"menarche": EXPOSURE}, "a boy"),
    ],
)
def test_what_cannot_be_gets_a_warning_and_no_figure(inputs, words):
    found = figures(visit(0, 1, 1, **inputs), signature=SIGNED)
    assert (found.visits, found.menarche, words in warnings(found)) == ((), None, True)


@pytest.mark.parametrize(
    ("end", "is_treated"),
    [(None, True), (date(2025, 12, 1), False), (date(2026, 4, 1), True), (date(2024, 1, 1), True)],
)
def test_a_treatment_lasts_until_it_is_known_to_have_ended(end, is_treated):
    first = boy(12, treatment=Treatment.GROWTH_HORMONE, treatment_start=date(2025, 1, 1))
    assert figures(*followed(first, boy(treatment_end=end))).is_under_treatment is is_treated


def test_another_treatment_does_not_inherit_the_last_ones_dates():
    first = boy(12, treatment=Treatment.GNRH_ANALOGUE, treatment_start=born(30), treatment_end=born(13))
    found = figures(*followed(first, boy(treatment=Treatment.GROWTH_HORMONE)))
    assert (found.treatment_start, found.is_under_treatment) == (None, True)


def test_the_latest_word_on_the_parents_counts_and_an_emptied_value_stays_empty():
    first, today = boy(24, reference=GrowthReference.CDC, tanner_stage=1, **PARENTS), boy(height_cm=138.0)
    found = figures(*followed(first, boy(12, mother_cm=164.0), today))
    assert (found.target.cm, found.inputs.used_reference, found.tanner_stage) == (177.5, GrowthReference.CDC, None)
    assert figures(*followed(first, boy(12, cleared=("father_cm",)), today)).target is None


def test_a_later_visit_gives_nothing_to_an_earlier_one():
    _, later = followed(boy(height_cm=138.0, **PARENTS), None)
    found = figures(boy(12, height_cm=132.0), later)
    assert (len(found.visits), found.target) == (1, None)


def test_a_removed_measurement_stays_out_of_later_visits():
    found = figures(*followed(boy(24, height_cm=140.0), boy(12, left_out=(born(24),)), boy(height_cm=138.0)))
    assert ([each.height_cm for each in found.visits], found.warnings) == ([138], ())


def test_a_typed_result_and_a_typed_height_make_one_visit():
    hand = boy(height_cm=138.0, other_sizes=(BodySize(date(2025, 3, 1), 132.0),))
    first = figures(replace(hand, typed_earlier=(EarlierResult(born(12), 108.0),))).visits[0]
    assert (first.bone_months, first.is_basis_automatic, first.adult.cm) == (108, False, pytest.approx(132 / 0.752))


def test_modified_dates_give_no_history():
    today, earlier = followed(boy(12, height_cm=132.0), boy(height_cm=138.0))
    assert figures(today, [replace(earlier[0], dates_modified=True)]).velocity is None
    assert figures(replace(today, study=replace(today.study, dates_modified=True)), earlier).velocity is None


@pytest.mark.parametrize(
    ("hand", "months", "is_automatic"),
    [
        (automatic(), 150, True),
        (replace(automatic(), final=FinalChoice(Origin.READER, months=140.0)), 140, False),
        (confirmed(automatic(), "rus_chn", "radius", 8), None, False),
        (replace(automatic(), final=FinalChoice(Origin.READER, "rus_chn", 140.0)), None, False),
        (reading(200.0, 180, placed=replace(placement(), excluded=frozenset({"wrist"}))), None, False),
    ],
)
def test_a_visit_predicts_from_the_same_bone_age_today_and_when_it_is_cited(hand, months, is_automatic):
    hand = replace(hand, growth=GrowthInputs(155.0, EXPOSURE, weight_kg=44.0, **PARENTS))
    later = replace(hand, growth=GrowthInputs(), study=replace(hand.study, exposure_date=date(2026, 10, 1)))
    for (found,) in (figures(hand).visits, figures(*followed(hand, later)).visits):
        assert (found.adult_basis_months, found.is_basis_automatic) == (months, is_automatic)
        assert bool(found.adult) == bool(found.adult_rwt) == bool(months)


def test_the_one_range_spans_both_methods():
    found = figures(*early_puberty())
    assert (found.adult_range.low_cm, found.adult_range.high_cm) == (found.adult.low_cm, found.adult_rwt.high_cm)
    grown = figures(*mature())
    assert (grown.adult_rwt, grown.adult_range) == (None, grown.adult)
