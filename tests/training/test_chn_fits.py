from pathlib import Path

import pytest

from di_desktop.clinical.fitting import CARPUS
from di_desktop.domain.patient import Sex
from di_desktop.training.chn_fits import GRADED_BONES, chn_agreement, fits_of, read_stages
from di_desktop.training.labels import DataError, Label
from di_desktop.training.readings import Result
from tests.clinical.graded import graded_hands
from tests.reports.readings import VERSION, assessment, proportional_fits


def test_rus_chn_stages_become_chn_stages(tmp_path):
    path = tmp_path / "stages.csv"
    path.write_text(f"id,{','.join(GRADED_BONES)}\n7,14,11{',' * 10}\n")
    assert read_stages(path) == {"7": {"radius": 10, "metacarpal_1": 8}}
    path.write_text(path.read_text().replace("14", "-1"))
    with pytest.raises(DataError, match="line 2: radius has no RUS-CHN stage -1"):
        read_stages(path)


def test_hands_labelled_under_30_months_are_left_out():
    hands = graded_hands(without=CARPUS.chn_bones)
    labels = [Label(str(n), 24 if n < 5 else 100, hand.assessment.sex is Sex.MALE) for n, hand in enumerate(hands)]
    results = [Result(label, Path(), hand.assessment) for label, hand in zip(labels, hands, strict=True)]
    fits = fits_of(results, {str(n): hand.stages for n, hand in enumerate(hands)}, VERSION)
    assert [fits.for_sex(sex)["wrist"].n for sex in (Sex.MALE, Sex.FEMALE)] == [35, 40]


def test_agreement_is_of_hands_up_to_16_years():
    found = chn_agreement([assessment(months) for months in (126, 126.5, 200, 220)], proportional_fits())
    assert (found.hands, found.mean_months, found.largest_months) == pytest.approx((2, 0.25, 0.5))
    assert (found.mature_hands, found.lowest_mature_total) == (1, 1000)
