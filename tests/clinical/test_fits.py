from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import curve_fit

from di_desktop.clinical.chn_fits import scale
from di_desktop.clinical.chn_fits.estimates import estimates
from di_desktop.clinical.chn_fits.files import SHIPPED_FITS, active_fits, read_fits, site_fits_path, write_fits
from di_desktop.clinical.chn_fits.fitting import GradedHand, fit_lines
from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.worksheet import worksheet
from di_desktop.domain.anatomy import INDEX, ROI_OF_BONE, ROIS
from di_desktop.domain.errors import ModelError, ProductError
from di_desktop.domain.patient import Sex
from di_desktop.networks.description import shipped_version
from di_desktop.reports.build import build_report
from tests.clinical.graded import graded_hands, stages_at
from tests.reports.readings import VERSION, assessment, placement, proportional_fits, reading, rescored


@pytest.fixture(scope="module", params=["made up", "shipped"])
def fits(request):
    if request.param == "shipped":
        return replace(read_fits(SHIPPED_FITS, shipped_version()), model_version=VERSION)
    return fit_lines(graded_hands(), "made up", VERSION)


def test_there_are_11_lines_for_each_sex_each_with_its_statistics(fits):
    for sex in Sex:
        lines = fits.for_sex(sex)
        assert len(lines) == 11
        assert all(fit.p < 1e-6 and fit.adjusted_r2 > 0.6 and fit.n >= 30 for fit in lines.values())


@pytest.mark.parametrize("sex", Sex)
@pytest.mark.parametrize("months", [48, 72, 96, 120])
def test_before_puberty_the_shipped_fits_read_older_than_greulich_pyle(sex, months):
    shipped = replace(read_fits(SHIPPED_FITS), model_version=VERSION)
    assert 3 <= worksheet(reading(months, sex=sex, fits=shipped), CHN.key).age_months - months <= 24


def test_a_bone_that_matures_early_is_fitted_without_bias():
    hands = [
        replace(
            hand,
            stages=hand.stages
            | {"hamate": stages_at(hand.assessment.sex, 1.5 * hand.assessment.bone_age_months)["hamate"]},
        )
        for hand in graded_hands()
    ]
    fits = fit_lines(hands, "", VERSION)
    assert estimates(assessment(170), fits)["hamate"] == scale.highest_score(Sex.MALE, "hamate")
    assert estimates(assessment(170), fits)["radius"] < scale.highest_score(Sex.MALE, "radius")


@pytest.mark.parametrize(("sex", "months", "total"), [(Sex.MALE, 216, 1000), (Sex.FEMALE, 204, 1000), (Sex.MALE, 0, 0)])
def test_the_fits_meet_the_table_at_both_ends(fits, sex, months, total):
    assert worksheet(reading(months, sex=sex, fits=fits), CHN.key).total == total


@given(st.sampled_from(Sex), st.floats(0, 160), st.dictionaries(st.sampled_from(ROIS), st.floats(0, 240), max_size=4))
def test_what_is_shown_is_what_the_lines_give(fits, sex, months, strays):
    hand = rescored(reading(months, sex=sex, fits=fits), placement(), **{roi.name: m for roi, m in strays.items()})
    for row in worksheet(hand, CHN.key).rows:
        s = scale.maturity(sex, hand.assessment.scores[INDEX[row.roi.name]].months)
        line = fits.for_sex(sex)[row.roi.name].bones[row.bone]
        assert row.estimate == pytest.approx(scale.fitted_score(line, sex, row.bone, s), abs=0.051)


def test_a_stray_roi_that_moves_the_age_by_over_a_year_is_named_in_place_of_it(fits):
    hand = rescored(reading(150, fits=fits), placement(), carpus=50, dip5=60)
    sheet = worksheet(hand, CHN.key)
    assert (sheet.total, sheet.age_months, sheet.strays) == (None, None, (ROI_OF_BONE["hamate"],))
    assert any("D1 (Carpus) scored far" in str(field.value) for field in build_report(hand).results)
    assert worksheet(replace(hand, stages={"chn": {"capitate": 3, "hamate": 3}}), CHN.key).total is not None


def test_a_stray_roi_that_hardly_counts_leaves_the_age(fits):
    assert worksheet(rescored(reading(120, fits=fits), placement(), dip5=60), CHN.key).total is not None


def test_strays_that_move_the_age_only_together_are_all_named():
    hand = rescored(reading(120), placement(), dip3=60, pip3=60, ip1=60, wrist=60)
    assert [roi.name for roi in worksheet(hand, CHN.key).strays] == ["dip3", "ip1", "pip3", "wrist"]


def test_a_joints_score_ordinarily_moves_its_own_bones_alone(fits):
    before = reading(100, fits=fits)
    sheets = [worksheet(hand, CHN.key) for hand in (before, rescored(before, placement(), pip3=150))]
    assert [a.bone for a, b in zip(*(sheet.rows for sheet in sheets), strict=True) if a != b] == ["middle_phalanx_3"]


def test_a_fused_hand_totals_1000_though_its_scores_scatter_and_read_young():
    fused = [GradedHand(assessment(months), stages_at(Sex.MALE, 228)) for months in (211.2, 213, 215)]
    fits = fit_lines([*graded_hands(oldest=170), *fused], "", VERSION)
    assert fits.fused_months == {Sex.MALE: 211, Sex.FEMALE: 204}
    hand = reading(214, fits=fits)
    assert worksheet(rescored(hand, placement(), carpus=190, wrist=200, dip3=230), CHN.key).total == 1000
    assert worksheet(rescored(hand, placement(), wrist=160), CHN.key).total != 1000


def test_the_line_and_its_cross_validation_against_a_general_least_squares_solver():
    hands = graded_hands()
    fit = fit_lines(hands, "", VERSION).for_sex(Sex.MALE)["wrist"]
    s = np.array([scale.maturity(Sex.MALE, hand.assessment.bone_age_months) for hand in hands[:40]])
    y = CHN.stage_scores(Sex.MALE, "radius")[[hand.stages["radius"] for hand in hands[:40]]]

    def line(s, w, knee):
        return 101 + w * np.minimum(s - knee, 0)

    def solved(s, y):
        return curve_fit(line, s, y, (0.1, 990), bounds=((0, 600), (1, 1000)))[0]

    left_out = [abs(line(s[i], *solved(np.delete(s, i), np.delete(y, i))) - y[i]) for i in range(40)]
    w, knee = solved(s, y)
    assert (fit.line.w, fit.line.w * knee + fit.line.b, fit.n) == pytest.approx((w, 101, 40), rel=0.01)
    assert fit.adjusted_r2 == pytest.approx(1 - ((line(s, w, knee) - y) ** 2).sum() / 38 / y.var(ddof=1), abs=1e-3)
    assert fit.cross_validated_error == pytest.approx(np.mean(left_out), abs=0.1)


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
    assert worksheet(reading(fits=proportional_fits("other")), CHN.key).total is None


def test_a_sites_fits_of_an_earlier_scorer_give_the_age_but_no_estimate():
    write_fits(site_fits_path(), replace(proportional_fits("earlier"), is_site=True))
    report = build_report(reading(126, fits=active_fits(VERSION)))
    assert (report.bone_age_months, report.chn.total) == (126, None)
    assert any("belong to an earlier model" in str(note) for note in report.notes)


def test_damaged_and_incomplete_fits_are_refused():
    write_fits(site_fits_path(), replace(proportional_fits(), rois=proportional_fits().rois[1:]))
    with pytest.raises(ModelError, match="incomplete"):
        active_fits(VERSION)
    site_fits_path().write_text("{")
    with pytest.raises(ModelError, match="cannot be read"):
        active_fits(VERSION)
