"""What must hold for both convex solvers, basis pursuit and maximum entropy."""

from functools import partial

import numpy as np
import pytest
from scipy.optimize import lsq_linear
from scipy.sparse import csr_array
from scipy.sparse.linalg import aslinearoperator

import bcs
from bcs_cvxpy_bp import CvxpyBp
from bcs_mem_admm import MemAdmm


@pytest.fixture(params=["cvxpy_bp", "mem_admm"])
def solve(request):
    return partial(bcs.solve, solver=request.param)


@pytest.mark.parametrize(("name", "theory"), [("cvxpy_bp", "box_l1"), ("mem_admm", "mem")])
def test_the_error_is_the_theorys(name, theory):
    rng, x = np.random.default_rng(0), np.repeat([1.0, 0.0], [90, 210])
    matrices = rng.standard_normal((20, 60, 300))
    errors = [np.mean((bcs.solve(A, A @ x, solver=name, density=0.3).estimate - x) ** 2) for A in matrices]
    predicted = bcs.get_theory(theory).mse(bcs.get_prior("bernoulli", density=0.3), 0.2)
    assert np.mean(errors) == pytest.approx(predicted, abs=3 * np.std(errors) / np.sqrt(20))


FORMS = {
    "tiny": lambda A: 1e-6 * A,
    "huge": lambda A: 1e6 * A,
    "scaled rows": lambda A: np.logspace(-6, 6, len(A))[:, None] * A,
    "dependent rows": lambda A: np.vstack([A, A[:5], A[:5] + A[5:10]]),
    "tall": lambda A: np.vstack([A, A[:, ::-1]]),
    "bool": lambda A: A > 0,
    "sparse": lambda A: csr_array(A * (A > 0)),
    "operator": aslinearoperator,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_matrix_is_solved(solve, planted, form):
    A, _, x = planted(m=45)
    A = FORMS[form](A)
    result = solve(A, A @ x)
    assert result.status == "recovered"
    assert result.estimate == pytest.approx(x, abs=1e-6)


@pytest.mark.parametrize("form", ["dependent rows", "tall"])
def test_rounded_data_with_surplus_rows_is_solved(solve, planted, form):
    A, _, x = planted(m=45)
    A = FORMS[form](A)
    result = solve(A.round(4), (A @ x).round(4), noise_std=0)
    assert (result.status, result.info["outcome"]) == ("recovered", "optimal")
    assert np.array_equal(result.x, x)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
@pytest.mark.parametrize("known", [True, False])
def test_noisy_data_is_solved(solve, planted, scale, known):
    A, y, x = planted(m=50, noise_std=0.01)
    assert np.array_equal(solve(scale * A, scale * y, noise_std=0.01 * scale if known else None).x, x)


@pytest.mark.parametrize(
    ("A", "y", "status"),
    [
        (np.zeros((0, 3)), [], "fits"),
        (np.zeros((2, 3)), [0, 0], "fits"),
        (np.zeros((2, 3)), [0, 1], "infeasible"),
        ([[2]], [2], "recovered"),
        ([[2, 4, 6]], [0], "recovered"),
        ([[2, 4, 6]], [5], "no_fit"),
        ([[2, 4, 6]], [13], "infeasible"),
        ([[1, 1], [1, 1]], [0, 2], "infeasible"),
    ],
)
def test_degenerate_systems_get_a_true_status(solve, A, y, status):
    assert solve(A, y).status == status


def test_equal_columns_with_one_active_fit(solve, planted):
    A, _, x = planted(m=45)
    A[:, np.flatnonzero(x)[:2]] = A[:, np.flatnonzero(1 - x)[:2]]
    assert solve(A, A @ x).status == "fits"


@pytest.mark.parametrize(("noise_std", "status"), [(0, "infeasible"), (None, "no_fit")])
def test_outside_the_box_the_nearest_point_is_returned(solve, planted, noise_std, status):
    A, y, _ = planted(m=80, noise_std=1.0)
    A /= np.linalg.norm(A, axis=1, keepdims=True)
    result = solve(A, y, noise_std=noise_std)
    assert (result.status, result.info["outcome"]) == (status, "infeasible")
    assert result.estimate == pytest.approx(lsq_linear(A, y, (0, 1), method="bvls").x, abs=1e-3)


@pytest.mark.parametrize("noise_std", [None, 0.01])
def test_the_time_limit_is_reported(solve, planted, noise_std):
    A, y, _ = planted(m=20)
    info = solve(A, y, noise_std=noise_std, time_limit=0).info
    assert (info["outcome"], info["limit"]) == ("stopped", "time")


@pytest.mark.parametrize("solver", [CvxpyBp(), MemAdmm()])
def test_auto_can_use_it_alone_but_not_on_large_problems(planted, solver):
    A, y, x = planted(m=45)
    assert np.array_equal(bcs.solve(A, y, members=[solver.name]).x, x)
    assert solver.bid(bcs.Problem(np.broadcast_to(1.0, (3000, 6000)), np.ones(3000))) is None
