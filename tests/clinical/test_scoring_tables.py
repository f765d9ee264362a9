import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from di_desktop.clinical.chn_fits import scale
from di_desktop.clinical.standards.registry import STAGING
from di_desktop.domain.patient import Sex
from di_desktop.settings.folders import RESOURCES

CHN, RUS = "chn", "rus_chn"


@pytest.mark.parametrize("sex", Sex)
@pytest.mark.parametrize(("standard", "count"), [(CHN, 14), (RUS, 13)])
def test_scores_rise_from_0_to_a_total_of_1000(standard, count, sex):
    scores = [STAGING[standard].stage_scores(sex, bone) for bone in STAGING[standard].bones]
    assert len(scores) == count
    assert all(bone[0] == 0 and (np.diff(bone) > 0).all() for bone in scores)
    assert sum(bone[-1] for bone in scores) == 1000
    assert (np.diff([STAGING[standard].age_months(sex, total) for total in range(1001)]) >= 0).all()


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


@pytest.mark.parametrize("standard", [CHN, RUS])
def test_every_stage_is_described_from_no_centre_to_the_last(standard):
    for bone in STAGING[standard].bones:
        texts = [
            str(STAGING[standard].describe(bone, stage)) for stage in range(len(STAGING[standard].stage_labels(bone)))
        ]
        assert "No ossification centre" in texts[0]
        assert bone in ("capitate", "hamate") or "Fusion is complete" in texts[-1]
        assert standard is RUS or len(set(texts)) == len(texts)


def test_the_tables_are_the_sources_figures(shared):
    for path in (RESOURCES / "tables").glob("*.csv"):
        assert path.read_text().splitlines() == (shared / "clinical" / path.name).read_text().splitlines()
