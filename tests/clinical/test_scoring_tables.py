import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from di_desktop.clinical.chn_fits import scale
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.domain.patient import Sex
from di_desktop.settings.folders import RESOURCES

CHN, RUS, TW3, TW3C = "chn", "rus_chn", "tw3_rus", "tw3c_rus"


@pytest.mark.parametrize("sex", Sex)
@pytest.mark.parametrize(("standard", "count"), [(CHN, 14), (RUS, 13), (TW3, 13), (TW3C, 13)])
def test_scores_rise_from_0_to_a_total_of_1000(standard, count, sex):
    scores = [STAGING[standard].stage_scores(sex, bone) for bone in STAGING[standard].bones]
    assert len(scores) == count
    assert all(bone[0] == 0 and (np.diff(bone) >= 0).all() for bone in scores)
    # In TW3, a boy's third proximal phalanx scores 4 at both B and C.
    assert sum((np.diff(bone) == 0).sum() for bone in scores) == (standard in (TW3, TW3C) and sex is Sex.MALE)
    assert sum(bone[-1] for bone in scores) == 1000
    first = {Sex.MALE: 42, Sex.FEMALE: 126}[sex] if standard == TW3 else 0
    ages = [STAGING[standard].age_months(sex, total) for total in range(1001)]
    assert ages[:first] == [None] * first
    assert (np.diff(ages[first:]) >= 0).all()


@pytest.mark.parametrize(
    ("standard", "sex", "total", "years"),
    [
        (CHN, Sex.MALE, 0, 0),
        (CHN, Sex.MALE, 13, 0),
        (CHN, Sex.MALE, 14, 0.1),
        (CHN, Sex.MALE, 693, 11.0),
        (CHN, Sex.MALE, 694, 11.1),
        (CHN, Sex.MALE, 999, 17.6),
        (CHN, Sex.MALE, 1000, 18.4),
        (CHN, Sex.FEMALE, 927, 12.0),
        (CHN, Sex.FEMALE, 1000, 17.3),
        (RUS, Sex.MALE, 0, 0),
        (RUS, Sex.MALE, 332, 11.25),
        (RUS, Sex.MALE, 1000, 18),
        (RUS, Sex.FEMALE, 697, 12),
        (RUS, Sex.FEMALE, 1000, 17),
        (TW3, Sex.MALE, 42, 2),
        (TW3, Sex.MALE, 44, 2.05),
        (TW3, Sex.MALE, 1000, 16.5),
        (TW3, Sex.FEMALE, 126, 2),
        (TW3, Sex.FEMALE, 1000, 15),
        (TW3C, Sex.MALE, 0, 0),
        (TW3C, Sex.MALE, 27, 1),
        (TW3C, Sex.MALE, 1000, 16),
        (TW3C, Sex.FEMALE, 0, 0),
        (TW3C, Sex.FEMALE, 244, 5),
        (TW3C, Sex.FEMALE, 1000, 15),
    ],
)
def test_total_to_age(standard, sex, total, years):
    assert STAGING[standard].age_months(sex, total) == pytest.approx(12 * years)


@given(st.sampled_from(Sex), st.floats(0, 192))
def test_maturity_inverts_the_age_table(sex, months):
    assert STAGING[CHN].age_months(sex, round(scale.maturity(sex, months))) == pytest.approx(months, abs=3.7)


def test_maturity_at_its_ends():
    assert [scale.maturity(Sex.MALE, months) for months in (-3, 0, 216, 240)] == [0, 0, 1000, 1000]
    assert scale.maturity(Sex.FEMALE, 203) < scale.maturity(Sex.FEMALE, 204) == 1000


@pytest.mark.parametrize("standard", STAGING)
def test_every_stage_is_described_from_no_centre_to_the_last(standard):
    for bone in STAGING[standard].bones:
        texts = [
            str(STAGING[standard].describe(bone, stage)) for stage in range(len(STAGING[standard].stage_labels(bone)))
        ]
        assert "No ossification centre" in texts[0]
        ends_early = standard in (TW3, TW3C) and bone in ("radius", "ulna")
        last = "Fusion has started." if ends_early else "Fusion is complete."
        assert bone in ("capitate", "hamate") or texts[-1] == last
        assert len(set(texts)) == len(texts)


def test_a_sub_stage_has_its_own_description():
    labels = STAGING[RUS].stage_labels("radius")
    assert "on one side" in str(STAGING[RUS].describe("radius", labels.index("7(0)")))
    assert "on both sides" in str(STAGING[RUS].describe("radius", labels.index("7(2)")))
    assert "Three quarters" in str(STAGING[RUS].describe("radius", labels.index("8(3)")))


def test_the_tables_are_the_sources_figures(shared):
    for path in (RESOURCES / "tables").glob("*.csv"):
        assert path.read_text().splitlines() == (shared / "clinical" / path.name).read_text().splitlines()
