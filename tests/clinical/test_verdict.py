import pytest

from di_desktop.clinical.calendar_age import CalendarAge
from di_desktop.clinical.final_age import FinalAge
from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.rus_chn import RUS_CHN
from di_desktop.clinical.verdict import Verdict, verdict
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import GREULICH_PYLE, Origin


def judged(bone, calendar, sex=Sex.MALE, standard=GREULICH_PYLE, is_exact=True):
    return verdict(FinalAge(bone, standard, Origin.READER), CalendarAge(calendar, is_exact), sex)


def test_a_row_of_the_table():
    assert judged(100, 120) == Verdict(125.68, 9.79, -2.62)  # (100 - 125.68) / 9.79


def test_between_two_rows():
    found = judged(160, 138, Sex.FEMALE)
    assert (found.mean_months, found.sd_months, found.z) == pytest.approx((143.74, 11.09, 1.47))


@pytest.mark.parametrize(
    ("z", "category", "is_borderline"),
    [
        (-2.21, "delayed", False),
        (-2.2, "delayed", True),
        (-2.01, "delayed", True),
        (-2, "normal", True),
        (1.79, "normal", False),
        (1.8, "normal", True),
        (2.01, "advanced", True),
        (3, "advanced", False),
    ],
)
def test_categories(z, category, is_borderline):
    found = judged(125.68 + z * 9.79, 120)
    assert (found.category, found.is_borderline) == (category, is_borderline)


@pytest.mark.parametrize(("sex", "last", "last_sd"), [(Sex.MALE, 204, 13.05), (Sex.FEMALE, 192, 7.31)])
def test_the_ends(sex, last, last_sd):
    assert judged(24, 23.99, sex) is None
    assert judged(24, 24, sex).category == "normal"
    assert judged(last, last, sex).sd_months == last_sd
    assert judged(last, last + 0.01, sex) is None


def test_none_for_whole_years_or_another_standard():
    assert judged(120, 120, is_exact=False) is None
    assert judged(120, 120, standard=CHN.key) is None
    assert judged(120, 120, standard=RUS_CHN.key, is_exact=False) is None
