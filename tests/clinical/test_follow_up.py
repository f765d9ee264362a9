from dataclasses import replace
from datetime import date

import pytest

from di_desktop.clinical.calendar_age import CalendarAge, months_between
from di_desktop.clinical.follow_up import gain, result_of, visits
from di_desktop.clinical.standards.chn import CHN
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import Origin
from di_desktop.reports.build import build_report
from tests.reports.readings import EXPOSURE, assessment, reading, unscored

NOW = EarlierResult(EXPOSURE, 126, origin=Origin.NETWORKS, interval_months=(114, 138), model_version="a")
BEFORE = replace(NOW, exposure_date=date(2024, 3, 14), months=90, interval_months=(85, 95))


def test_gain_worked_by_hand():
    found = gain(BEFORE, NOW)
    assert (found.per_year, found.margin, found.across_models) == (36 / 24, pytest.approx(13 / 24), False)


def test_no_gain_across_standards_or_within_3_months():
    assert gain(replace(BEFORE, standard=CHN.key), NOW) is None
    assert gain(replace(BEFORE, exposure_date=date(2025, 12, 15)), NOW) is None


def test_a_gain_across_models_is_marked():
    assert gain(replace(BEFORE, model_version="b"), NOW).across_models


def test_visits_skip_other_standards_and_later_studies():
    by_chn = EarlierResult(date(2025, 3, 14), 120, CHN.key)
    found = visits(NOW, CalendarAge(120), [replace(NOW, exposure_date=date(2026, 9, 1)), NOW, by_chn, BEFORE, BEFORE])
    assert [(visit.result, visit.calendar_months) for visit in found] == [(BEFORE, 96), (by_chn, 108), (NOW, 120)]
    assert [visit.gain and visit.gain.since for visit in found] == [None, None, BEFORE]


def test_a_result_dated_before_the_birth_has_no_calendar_age():
    assert visits(NOW, CalendarAge(20), [BEFORE])[0].calendar_months is None


def test_a_reading_as_a_result():
    found = result_of(reading())
    assert (found.exposure_date, found.months, found.roi_months) == (EXPOSURE, 126, (126,) * 17)
    assert result_of(unscored()) is None


def test_a_study_on_a_birthday_has_a_whole_age():
    birth, birthday = date(2015, 3, 1), replace(BEFORE, exposure_date=date(2025, 3, 1))
    for day in range(1, 32):
        now = replace(NOW, exposure_date=date(2026, 3, day))
        earlier, _ = visits(now, CalendarAge(months_between(birth, now.exposure_date)), [birthday])
        assert earlier.calendar_months == 120


def test_nothing_is_compared_between_the_boys_and_the_girls_standard():
    as_girl = reading(assessment=assessment(100, Sex.FEMALE), standard_sex=Sex.FEMALE)
    before = replace(result_of(as_girl), exposure_date=BEFORE.exposure_date)
    section = build_report(reading(), earlier=[before]).follow_up
    assert (section.visits[-1].gain, section.joints, len(section.chart.series[-1].points)) == (None, None, 1)
    assert "girls’ standard" in str(section.studies.rows[0][3])
    assert gain(before, result_of(as_girl)).per_year == 0
    typed = EarlierResult(BEFORE.exposure_date, 102)
    assert (gain(typed, result_of(as_girl)), gain(typed, result_of(reading())).per_year) == (None, 1)


def test_unconfirmed_dates_give_no_gain_and_no_interval():
    shifted = result_of(reading(study=replace(reading().study, dates_modified=True)))
    for current, earlier in ((shifted, BEFORE), (NOW, replace(shifted, exposure_date=BEFORE.exposure_date))):
        first, last = visits(current, CalendarAge(120), [earlier])
        assert (first.calendar_months, last.gain) == (None, None)
