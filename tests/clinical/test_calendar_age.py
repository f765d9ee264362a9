from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from di_desktop.clinical.calendar_age import CalendarAge, calendar_age, months_between
from di_desktop.domain.patient import Patient, StatedAge, Study

BIRTHS = st.dates(date(1995, 1, 1), date(2026, 1, 1))


def age(birth=None, exposure=None, stated=None):
    return calendar_age(Patient(birth_date=birth, stated_age=stated), Study(exposure_date=exposure))


@pytest.mark.parametrize(
    ("start", "end", "months"),
    [
        (date(2014, 7, 15), date(2025, 7, 15), 132),
        (date(2020, 2, 29), date(2022, 2, 28), 24),
        (date(2024, 1, 31), date(2024, 4, 30), 3),
        (date(2024, 5, 5), date(2024, 5, 5), 0),
    ],
)
def test_anniversaries_are_whole(start, end, months):
    assert months_between(start, end) == months


@given(BIRTHS, st.integers(0, 9000))
def test_age_rises_daily_and_stays_near_the_day_count(birth, days):
    months = months_between(birth, birth + timedelta(days))
    assert months < months_between(birth, birth + timedelta(days + 1))
    assert months == pytest.approx(days * 12 / 365.25, abs=0.2)


def test_a_birth_date_alone_gives_no_age():
    assert age(birth=date(2014, 7, 15)) is None


def test_a_birth_after_the_exposure_gives_no_age():
    assert age(date(2025, 1, 2), date(2025, 1, 1)) is None


def test_a_stated_age_is_exact_unless_in_whole_years():
    assert age(stated=StatedAge(132, True)) == CalendarAge(132, is_exact=False)
    assert age(stated=StatedAge(30, False)) == CalendarAge(30)


@pytest.mark.parametrize(
    ("stated", "conflicts"),
    [
        (StatedAge(132, True), False),
        (StatedAge(144, True), False),
        (StatedAge(120, True), True),
        (StatedAge(137, False), True),
    ],
)
def test_the_dates_win_and_a_conflict_is_kept(stated, conflicts):
    found = age(date(2014, 7, 15), date(2026, 3, 15), stated)
    assert found == CalendarAge(140, conflicts_with=stated if conflicts else None)
