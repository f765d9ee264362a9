import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.special import fdtrc, stdtrit

from di_desktop.clinical.distributions import f_tail, t_reach


@given(st.integers(1, 100_000))
@example(1)
@example(100_000)
def test_t_agrees_with_scipy(n):
    assert t_reach(0.95, n) == pytest.approx(stdtrit(n, 0.975), rel=1e-4)


@given(st.floats(0, 50), st.integers(1, 5), st.integers(1, 10_000))
@example(4000, 1, 200)
def test_f_agrees_with_scipy(ratio, m, n):
    assert f_tail(ratio, m, n) == pytest.approx(fdtrc(m, n, ratio), rel=1e-3, abs=1e-250)
