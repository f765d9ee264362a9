import csv
import json
import re
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from di_desktop.clinical.growth.references import Rank
from di_desktop.domain.growth import BodySize, GrowthReference
from di_desktop.domain.patient import Sex, StatedAge
from di_desktop.domain.signature import Signature
from di_desktop.reports.build import build_report
from di_desktop.reports.growth import HEALTHY_CHILDREN, percentile_text
from di_desktop.reports.pdf import report_pdf
from di_desktop.reports.text import report_text
from di_desktop.settings.preferences import Settings
from di_desktop.settings.translation import translate
from di_desktop.workflow.assess import Standing, Status
from di_desktop.workflow.exports.spreadsheet import spreadsheet
from di_desktop.workflow.exports.summary import summarise
from tests.growth_cases import CASES, early_puberty, infant, short_boy, visit
from tests.reports.readings import born, radiograph
from tests.workflow.day import pdf_text


def report_of(case, **options):
    hand, earlier = case()
    return build_report(hand, earlier=earlier, **options)


def summary_of(report):
    return summarise("", Standing(Status.OK), report, "en")


def series(chart, kind):
    return [each for each in chart.series if each.kind == kind]


def test_the_chart_has_every_visit_with_an_arrow_to_its_bone_age():
    chart = report_of(early_puberty).growth.chart
    ends = [(round(12 * x), y) for x, y in series(chart, "arrows")[0].points]
    assert ends == [(90, 129.5), (104, 129.5), (100, 136.4), (120, 136.4), (110, 143.8), (138, 143.8)]
    assert [point.y for point in series(chart, "range")[0].points] == [149.5, 166.5]
    assert [str(each.name) for each in series(chart, "note") + series(chart, "event")] == ["T2", "T3", "T4", "Menarche"]


def test_a_visit_without_a_radiograph_has_no_arrow_and_treatment_is_marked():
    chart = report_of(short_boy).growth.chart
    assert [len(series(chart, kind)[0].points) for kind in ("line", "arrows")] == [4, 4]
    assert series(chart, "event")[0].points[0].x == pytest.approx(9.55, abs=0.01)


def test_an_infants_chart_stays_in_infancy():
    chart = report_of(infant).growth.chart
    assert (str(chart.x_label), series(chart, "line")[0].points[-1].x) == ("Age (months)", pytest.approx(10))
    assert max(point.x for each in chart.series for point in each.points) < 36


def test_the_familys_chart_shows_the_heights_alone():
    assert {each.kind for each in report_of(early_puberty).growth.family_chart.series} == {"guide", "line"}


def test_each_prediction_names_its_method_and_bone_age_and_the_caveat_comes_once():
    words = report_text(report_of(early_puberty), "en")
    for method in ("Bayley-Pinneau", "Roche-Wainer-Thissen"):
        assert f"cm) by {method}, from the automatic Greulich-Pyle age of 11 y 6 m" in words
    assert words.count(str(HEALTHY_CHILDREN)) == 1


@pytest.mark.parametrize(
    ("z", "english", "chinese"),
    [
        (0.986, "84th percentile", "第 84 百分位"),
        (-1.88, "3rd percentile", "第 3 百分位"),
        (-1.17, "12th percentile", "第 12 百分位"),
        (-3, "below the 1st percentile", "低于第 1 百分位"),
        (3, "above the 99th percentile", "高于第 99 百分位"),
    ],
)
def test_percentiles_in_words(z, english, chinese):
    assert [translate(percentile_text(Rank(0, z)), language) for language in ("en", "zh_CN")] == [english, chinese]


def test_a_report_of_the_first_edition_keeps_its_percentile_to_a_tenth():
    signature = Signature("Dr Ito", datetime(2020, 1, 1, tzinfo=UTC))
    assert "percentile 51.4 (+0.03 SD)" in report_text(
        build_report(visit(0, 126, 120, height_cm=138), signature=signature), "en"
    )


@pytest.mark.parametrize(("bone_months", "disagree"), [(100, False), (160, True)])
def test_predictions_that_contradict_each_other_are_called_unreliable(bone_months, disagree):
    sizes = {"height_cm": 131.0, "weight_kg": 30.0, "mother_cm": 158.0, "father_cm": 171.5}
    report = build_report(visit(0, bone_months, 98, Sex.FEMALE, **sizes))
    assert ("ranges do not overlap" in report_text(report, "en")) is disagree


def test_the_json_has_the_visits():
    growth = json.loads(json.dumps(summary_of(report_of(short_boy))))["growth"]
    assert [each["date"] for each in growth["visits"]] == ["2024-03-10", "2025-03-14", "2025-09-20", "2026-03-14"]
    assert (growth["velocity_cm_per_year"], growth["target_height"]["cm"]) == (9.2, 176.5)
    assert (growth["treatment"]["start"]["date"], growth["treatment"]["is_ongoing"]) == ("2025-04-01", True)


def test_the_spreadsheet_has_the_visits_figures(tmp_path):
    with spreadsheet(path := tmp_path / "ages.csv") as add:
        add(summary_of(report_of(short_boy)))
        add(summary_of(report_of(infant)))
    boy, baby = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    assert (boy["height_z"], boy["bayley_pinneau_cm"], boy["treatment"]) == ("-1.98", "167.2", "growth_hormone")
    assert (baby["weight_kg"], baby["bayley_pinneau_cm"], baby["treatment"]) == ("8.4", "", "")


@pytest.mark.parametrize("name", CASES)
def test_no_anonymous_output_holds_a_date(name):
    hand, earlier = CASES[name]()
    slips = (*hand.growth.other_sizes, BodySize(born(3), 240.0), BodySize(born(400), 50.0))
    hand = replace(hand, growth=replace(hand.growth, other_sizes=slips))
    report = build_report(hand, earlier=earlier, anonymous=True)
    assert sum("[…]" in str(warning) for warning in report.warnings) == 2
    outputs = (
        report_text(report, "en"),
        json.dumps(summary_of(report), ensure_ascii=False),
        pdf_text(report_pdf(report, radiograph(), Settings())),
    )
    assert [re.findall(r"\d{4}-\d\d|20[12]\d\b", output) for output in outputs] == [[], [], []]
    assert "datetime" not in repr(report.growth)


_DAYS = st.none() | st.dates(date(2005, 1, 1), date(2028, 1, 1))
_HEIGHTS, _WEIGHTS = st.none() | st.floats(20, 200), st.none() | st.floats(0, 120)
_INPUTS = st.fixed_dictionaries(
    {
        "height_cm": _HEIGHTS,
        "weight_kg": _WEIGHTS,
        "mother_cm": st.none() | st.floats(140, 180),
        "father_cm": st.floats(150, 200),
        "reference": st.sampled_from(GrowthReference),
        "menarche": _DAYS,
        "treatment_start": _DAYS,
        "treatment_end": _DAYS,
        "other_sizes": st.lists(st.builds(BodySize, _DAYS.filter(bool), _HEIGHTS, _WEIGHTS), max_size=3).map(tuple),
    }
)


@given(st.integers(1, 250), st.integers(0, 228), st.booleans(), _INPUTS)
def test_any_inputs_give_ordered_visits_and_charts_that_can_be_drawn(age, bone, has_birth_date, inputs):
    hand = visit(0, bone, age, Sex.FEMALE, confirmed_cm=(inputs["height_cm"] or 0,), **inputs)
    if not has_birth_date:
        hand = replace(hand, patient=replace(hand.patient, birth_date=None, stated_age=StatedAge(age, False)))
    section = build_report(hand).growth
    ages = [each.age_months for each in section.figures.visits]
    assert ages == sorted(ages) and min(ages, default=0) > -1.1
    for each in section.figures.visits:
        assert all(each.height_cm - 1.25 <= adult.low_cm <= adult.cm for adult in (each.adult, each.adult_rwt) if adult)
    for chart in filter(None, (section.chart, section.family_chart)):
        assert all(len(each.points) > 1 for each in series(chart, "guide"))
