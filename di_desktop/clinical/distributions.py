"""The F and t distributions, to three digits or more. SciPy would add 80 MB to the bundle for these two numbers.

For whole degrees of freedom m and n, the angle whose squared tangent is F m / n has the smooth density
sin^(m-1) cos^(n-1), which is summed on a grid.
"""

from math import atan, exp, log, pi, sqrt, tan

import numpy as np
from numpy.typing import NDArray

_ANGLES, _STEP = np.linspace(0, pi / 2, 20_000, endpoint=False, retstep=True)


def f_tail(ratio: float, m: int, n: int) -> float:
    """Returns the probability that F, with m and n degrees of freedom, exceeds the ratio."""
    return exp(np.interp(atan(sqrt(ratio * m / n)), _ANGLES, _log_tails(m, n)))


def t_reach(share: float, n: int) -> float:
    """Returns the distance from zero within which t, with n degrees of freedom, has this share."""
    return sqrt(n) * tan(np.interp(-log(1 - share), -_log_tails(1, n), _ANGLES))


def _log_tails(m: int, n: int) -> NDArray[np.float64]:
    """Returns the logarithm of the share beyond each angle, so that a tiny share keeps its digits."""
    middles = _ANGLES[::-1] + _STEP / 2
    sums = np.logaddexp.accumulate((m - 1) * np.log(np.sin(middles)) + (n - 1) * np.log(np.cos(middles)))[::-1]
    return sums - sums[0]
