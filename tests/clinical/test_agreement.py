import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from di_desktop.clinical.agreement import Agreement, Pair, agreement, median, ninetieth_percentile, percentage


def pairs(*differences):
    return [Pair(100 + difference, 100) for difference in differences]


def test_ten_pairs_get_a_bias_with_its_interval_but_no_limits():
    # The sum is 20 and the squares about the mean sum to 360, so the standard error is 2; t is 2.262.
    found = agreement(pairs(14, -10, 8, -4, 2, 2, 2, 2, 2, 2))
    assert (found.count, found.near, found.bias, found.mad, found.limits) == (10, 9, 2, pytest.approx(4.8), None)
    assert found.bias_interval == pytest.approx((2 - 4.524, 2 + 4.524), abs=1e-3)


def test_thirty_pairs_get_limits_of_agreement():
    # The SD is the root of 30 x 36 / 29, or 6.1026.
    assert agreement(pairs(*[7, -5] * 15)).limits == pytest.approx((1 - 11.961, 1 + 11.961), abs=1e-3)
    assert agreement(pairs(*[7, -5] * 15)[1:]).limits is None


def test_ages_that_were_all_signed_unchanged_get_no_interval():
    assert agreement(pairs(*[0] * 30)) == Agreement(30, 30, bias=0, mad=0)


def test_a_tiny_group_gets_counts_alone():
    assert agreement([]) == Agreement(0, 0)
    assert agreement(pairs(*[12] * 8, 12.1)) == Agreement(9, 8)
    assert (percentage(1, 9), percentage(1, 10)) == (None, 10)
    assert (median(range(9)), median(range(10))) == (None, 4.5)
    assert (ninetieth_percentile(range(29)), ninetieth_percentile(range(31))) == (None, 27)


@given(st.lists(st.tuples(st.integers(0, 240), st.integers(0, 240)), min_size=30, max_size=60))
def test_swapping_the_readers_turns_the_bias_and_keeps_the_rest(ages):
    assume(len({first - second for first, second in ages}) > 1)
    one, other = agreement([Pair(*each) for each in ages]), agreement([Pair(*each[::-1]) for each in ages])
    assert (one.bias, one.mad, one.near) == pytest.approx((-other.bias, other.mad, other.near))
    assert one.limits[0] <= one.bias_interval[0] <= one.bias <= one.bias_interval[1] <= one.limits[1]
    assert abs(one.bias) <= one.mad
