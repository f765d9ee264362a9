from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from di_desktop.clinical import chn
from di_desktop.clinical.fits import SHIPPED_FITS, active_fits, read_fits, site_fits_path, write_fits
from di_desktop.clinical.fitting import fit_lines
from di_desktop.clinical.worksheet import worksheet
from di_desktop.domain.errors import ModelError, ProductError
from di_desktop.domain.fits import Fits
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import Standard
from di_desktop.networks.description import shipped_version
from tests.clinical.graded import graded_hands
from tests.reports.readings import VERSION, proportional_fits, reading


@pytest.fixture(scope="module", params=["made up", "shipped"])
def fits(request):
    if request.param == "shipped":
        return replace(read_fits(SHIPPED_FITS, shipped_version()), model_version=VERSION)
    return Fits("made up", VERSION, fit_lines(graded_hands(without=("capitate", "hamate"))))


def test_there_are_11_lines_for_each_sex_and_no_statistics_for_the_carpus(fits):
    for sex in Sex:
        lines = fits.for_sex(sex)
        assert len(lines) == 11
        carpus = lines.pop("carpus")
        assert (carpus.p, carpus.adjusted_r2, carpus.line.w > 0) == (None, None, True)
        assert all(fit.p < 1e-6 and fit.adjusted_r2 > 0.6 and fit.n >= 30 for fit in lines.values())


@given(st.sampled_from(Sex), st.floats(0, 192))
def test_a_hand_whose_joints_agree_gets_its_own_age(fits, sex, months):
    assert worksheet(reading(months, sex=sex, fits=fits), Standard.CHN).age_months == pytest.approx(months, abs=3.7)


@pytest.mark.parametrize(("sex", "months", "total"), [(Sex.MALE, 216, 1000), (Sex.FEMALE, 204, 1000), (Sex.MALE, 0, 0)])
def test_the_fits_meet_the_table_at_both_ends(fits, sex, months, total):
    assert worksheet(reading(months, sex=sex, fits=fits), Standard.CHN).total == total


def test_slope_and_cross_validation_against_plain_least_squares():
    hands = graded_hands()
    fit = next(fit for fit in fit_lines(hands) if (fit.sex, fit.roi) == (Sex.MALE, "wrist"))
    x = np.array([[chn.maturity(Sex.MALE, hand.assessment.bone_age_months) - 1000] for hand in hands[:40]])
    y = chn.stage_scores(Standard.CHN, Sex.MALE, "radius")[[hand.stages["radius"] for hand in hands[:40]]] - 101
    slope, residual, *_ = np.linalg.lstsq(x, y)
    left_out = [abs(x[i] @ np.linalg.lstsq(np.delete(x, i, 0), np.delete(y, i))[0] - y[i]) for i in range(40)]
    assert (fit.line.w, fit.line.b, fit.n) == pytest.approx((slope[0], 101 - 1000 * slope[0], 40))
    assert fit.adjusted_r2 == pytest.approx(1 - residual[0] / 38 / y.var(ddof=1))
    assert fit.cross_validated_error == pytest.approx(np.mean(left_out))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"count": 29}, "too few"),
        ({"youngest": 0, "oldest": 29}, "too few"),
        ({"youngest": 96, "oldest": 120}, "alike"),
    ],
)
def test_too_few_or_too_alike_hands_are_refused(options, cause):
    with pytest.raises(ProductError, match=cause):
        fit_lines(graded_hands(**options))


def test_the_sites_fits_come_before_the_shipped():
    assert not active_fits(shipped_version()).is_site
    write_fits(site_fits_path(), proportional_fits())
    assert active_fits(VERSION) == proportional_fits()


def test_fits_of_other_weights_are_refused():
    with pytest.raises(ModelError, match="belong to the weights"):
        active_fits("other")
    assert worksheet(reading(fits=proportional_fits("other")), Standard.CHN).total is None


def test_damaged_and_incomplete_fits_are_refused():
    write_fits(site_fits_path(), replace(proportional_fits(), rois=proportional_fits().rois[1:]))
    with pytest.raises(ModelError, match="incomplete"):
        active_fits(VERSION)
    site_fits_path().write_text("{")
    with pytest.raises(ModelError, match="cannot be read"):
        active_fits(VERSION)
