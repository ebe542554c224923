"""Basis pursuit's own behaviour. The rest is in tests/solving/test_convex_solvers.py."""

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse import csr_array, eye_array

import bcs
from bcs_cvxpy_bp import CvxpyBp


def test_the_estimate_is_the_unrounded_optimum(planted):
    A, y, _ = planted(m=15)
    expected = linprog(np.ones(60), A_eq=A, b_eq=y, bounds=(0, 1)).x
    assert np.abs(expected - np.rint(expected)).max() > 0.1
    assert bcs.solve(A, y, solver="cvxpy_bp").estimate == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("margin", [0.0, 2.0])
def test_noise_bounds_the_residual(planted, margin):
    A, y, _ = planted(m=50, noise_std=0.01)
    estimate = bcs.solve(A, y, solver="cvxpy_bp", noise_std=0.01, noise_margin=margin).estimate
    assert np.sum((A @ estimate - y) ** 2) == pytest.approx(1e-4 * (50 + 10 * margin), rel=1e-4)


def test_a_sparse_matrix_stays_sparse():
    x = np.arange(5000) % 2.0
    problem = bcs.Problem(csr_array(eye_array(5000)), x)
    assert CvxpyBp().solve(problem, bcs.Context()).estimate == pytest.approx(x, abs=1e-9)
    assert "dense" not in vars(problem.sensing)


def test_a_negative_margin_is_refused():
    with pytest.raises(bcs.InputError, match="noise_margin"):
        CvxpyBp(noise_margin=-1)
