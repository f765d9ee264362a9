from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from di_desktop.clinical import chn
from di_desktop.clinical.fits import SHIPPED_FITS, active_fits, read_fits, site_fits_path, write_fits
from di_desktop.clinical.fitting import GradedHand, fit_lines
from di_desktop.clinical.worksheet import worksheet
from di_desktop.domain.anatomy import ROIS
from di_desktop.domain.errors import ModelError, ProductError
from di_desktop.domain.patient import Sex
from di_desktop.domain.standards import Standard
from di_desktop.networks.description import shipped_version
from tests.clinical.graded import graded_hands, stages_at
from tests.reports.readings import VERSION, assessment, placement, proportional_fits, reading, rescored


@pytest.fixture(scope="module", params=["made up", "shipped"])
def fits(request):
    if request.param == "shipped":
        return replace(read_fits(SHIPPED_FITS, shipped_version()), model_version=VERSION)
    return fit_lines(graded_hands(without=("capitate", "hamate")), "made up", VERSION)


def test_there_are_11_lines_for_each_sex_and_no_statistics_for_the_carpus(fits):
    for sex in Sex:
        lines = fits.for_sex(sex)
        assert len(lines) == 11
        carpus = lines.pop("carpus")
        assert (carpus.p, carpus.adjusted_r2, carpus.line.w > 0) == (None, None, True)
        assert all(fit.p < 1e-6 and fit.adjusted_r2 > 0.6 and fit.n >= 30 for fit in lines.values())


@given(st.sampled_from(Sex), st.floats(0, 190))
def test_a_hand_whose_joints_agree_gets_its_own_age(fits, sex, months):
    assert worksheet(reading(months, sex=sex, fits=fits), Standard.CHN).age_months == pytest.approx(months, abs=3.7)


@pytest.mark.parametrize(("sex", "months", "total"), [(Sex.MALE, 216, 1000), (Sex.FEMALE, 204, 1000), (Sex.MALE, 0, 0)])
def test_the_fits_meet_the_table_at_both_ends(fits, sex, months, total):
    assert worksheet(reading(months, sex=sex, fits=fits), Standard.CHN).total == total


@given(st.sampled_from(Sex), st.floats(0, 192), st.dictionaries(st.sampled_from(ROIS), st.floats(0, 240), max_size=4))
def test_no_stray_joint_takes_the_estimate_18_months_from_the_bone_age(fits, sex, months, strays):
    hand = rescored(reading(months, sex=sex, fits=fits), placement(), **{roi.name: m for roi, m in strays.items()})
    bone_age = hand.assessment.bone_age_months
    assert bone_age > 192 or worksheet(hand, Standard.CHN).age_months == pytest.approx(bone_age, abs=18)


def test_a_joints_score_ordinarily_moves_its_own_bones_alone(fits):
    before = reading(100, fits=fits)
    sheets = [worksheet(hand, Standard.CHN) for hand in (before, rescored(before, placement(), pip3=150))]
    assert [a.bone for a, b in zip(*(sheet.rows for sheet in sheets), strict=True) if a != b] == ["middle_phalanx_3"]


def test_a_fused_hand_totals_1000_though_its_scores_scatter_and_read_young():
    fused = [GradedHand(assessment(months), stages_at(Sex.MALE, 228)) for months in (208.2, 211, 215)]
    fits = fit_lines([*graded_hands(oldest=170), *fused], "", VERSION)
    assert fits.fused_months == {Sex.MALE: 208, Sex.FEMALE: 204}
    hand = reading(212, fits=fits)
    assert worksheet(rescored(hand, placement(), carpus=190, wrist=200, dip3=230), Standard.CHN).total == 1000
    assert worksheet(rescored(hand, placement(), wrist=160), Standard.CHN).total < 1000


def test_slope_and_cross_validation_against_plain_least_squares():
    hands = graded_hands()
    fit = next(fit for fit in fit_lines(hands, "", VERSION).rois if (fit.sex, fit.roi) == (Sex.MALE, "wrist"))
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
        fit_lines(graded_hands(**options), "", VERSION)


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
