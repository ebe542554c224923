import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from bcs.core.box import BoxLeastSquares


@given(n=st.integers(1, 8), m=st.integers(1, 12), seed=st.integers(0, 999))
def test_the_bounds_of_least_squares_in_a_box_enclose_its_minimum(n, m, seed):
    rng = np.random.default_rng(seed)
    A, y = rng.standard_normal((m, n)), rng.standard_normal(m)
    least = optimize.lsq_linear(A, y, (0, 1), "bvls").cost - y @ y / 2
    search = BoxLeastSquares(A.T @ A, y @ A, np.zeros((1, n)))
    for steps in (1, 10, 2000):
        search.advance(steps)
        assert search.lower_bounds()[0] - 1e-9 <= least <= search.upper_bounds()[0] + 1e-9
    assert search.lower_bounds()[0] == pytest.approx(least, abs=1e-3)
