from pathlib import Path

import pytest

from di_desktop.clinical.chn_fits.files import SHIPPED_FITS, read_fits
from di_desktop.domain.patient import Sex
from di_desktop.training.calibration.chn_fits import CARPUS, fits_of, read_stages
from di_desktop.training.data.labels import DataError, Label
from di_desktop.training.readings import Result
from tests.clinical.graded import graded_hands
from tests.reports.readings import VERSION


def test_rus_chn_stages_become_chn_stages_and_join_the_carpals_own(tmp_path):
    path, carpals = tmp_path / "stages.csv", tmp_path / "carpals.csv"
    path.write_text("id,radius,metacarpal_1,metacarpal_3\n7,14,11,\n")
    carpals.write_text("id,capitate,hamate,ulna\n7,7,8,3\n8,2,,0\n")
    assert read_stages([path, carpals]) == {
        "7": {"radius": 10, "metacarpal_1": 8, "capitate": 7, "hamate": 8},
        "8": {"capitate": 2},
    }
    path.write_text(path.read_text().replace("14", "-1"))
    with pytest.raises(DataError, match="line 2: radius has no RUS-CHN stage -1"):
        read_stages([path])
    path.write_text("id,thumb\n7,3\n")
    with pytest.raises(DataError, match="holds no stage"):
        read_stages([path])


def test_hands_labelled_under_30_months_are_left_out_and_an_ungraded_carpus_keeps_the_shipped_lines():
    hands = graded_hands(without=CARPUS.chn_bones)
    labels = [Label(str(n), 24 if n < 5 else 100, hand.assessment.sex is Sex.MALE) for n, hand in enumerate(hands)]
    results = [Result(label, Path(), hand.assessment) for label, hand in zip(labels, hands, strict=True)]
    fits = fits_of(results, {str(n): hand.stages for n, hand in enumerate(hands)}, VERSION)
    assert [fits.for_sex(sex)["wrist"].n for sex in (Sex.MALE, Sex.FEMALE)] == [35, 40]
    assert fits.for_sex(Sex.MALE)["carpus"] == read_fits(SHIPPED_FITS).for_sex(Sex.MALE)["carpus"]
