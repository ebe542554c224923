import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg

from bcs.builtin.hadamard import subsampled_hadamard

seeds = st.integers(0, 2**31)


@given(seeds, st.integers(1, 300), st.floats(0, 1))
def test_hadamard_products_agree(seed, n, alpha):
    rng = np.random.default_rng(seed)
    m = int(alpha * n)
    A = subsampled_hadamard(m, n, rng)
    dense, x, z = A @ np.eye(n), rng.standard_normal(n), rng.standard_normal(m)
    assert np.allclose(np.abs(dense), n**-0.5)
    assert np.allclose(A @ x, dense @ x)
    assert np.allclose(A.T @ z, z @ dense)


@pytest.mark.parametrize("n", [1, 2, 32, 512])
def test_hadamard_is_sylvester_s_matrix_with_signs(n):
    A = subsampled_hadamard(n, n, np.random.default_rng(0))
    assert np.allclose(A @ np.eye(n), linalg.hadamard(n)[:, A.kept_columns] * A.signs.T)
