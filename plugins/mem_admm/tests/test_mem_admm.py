"""Maximum entropy's own behaviour. The rest is in tests/solving/test_convex_solvers.py."""

from functools import partial

import cvxpy as cp
import numpy as np
import pytest
from scipy.stats import binom

import bcs
from bcs.core import sensing
from bcs_mem_admm import MemAdmm

solve = partial(bcs.solve, solver="mem_admm")


def flipped(x, floor=1e-8):
    wrong = np.random.default_rng(1).random(len(x)) < 0.15
    return np.where(wrong != (x == 1), 1, floor)


def reference(A, y, default, lam=0.0):
    x = cp.Variable(A.shape[1])
    entropy = cp.sum(cp.entr(x)) + (np.log(default) + 1) @ x
    if lam:
        cp.Problem(cp.Maximize(entropy - cp.sum_squares(A @ x - y) / (2 * lam)), [x <= 1]).solve(cp.CLARABEL)
    else:
        cp.Problem(cp.Maximize(entropy), [A @ x == y, x <= 1]).solve(cp.CLARABEL)
    return x.value


@pytest.mark.parametrize("m", [10, 25, 45])
@pytest.mark.parametrize("model", [flipped, lambda x: np.maximum(x, 0.2)])
@pytest.mark.parametrize("options", [{}, {"interior_point": False}, {"lam_admm": 0.01}])
def test_the_optimum_is_clarabels(planted, m, model, options):
    A, y, x = planted(m=m)
    result = solve(A, y, default_model=model(x), **options)
    assert result.info["outcome"] == "optimal"
    assert result.estimate == pytest.approx(reference(A, y, model(x), options.get("lam_admm", 0)), abs=1e-4)


def test_the_interior_point_method_takes_over_only_where_admm_stalls(planted):
    A, y, x = planted(n=400, m=120, density=0.2)
    easy, hard = (solve(A, y, default_model=w).info for w in (np.maximum(x, 0.2), flipped(x)))
    assert easy["interior_point_iterations"] == 0 < hard["interior_point_iterations"] < 25
    assert max(easy["admm_iterations"], hard["admm_iterations"]) < 100


def test_it_converges_where_the_box_has_no_feasible_interior():
    rng = np.random.default_rng(0)
    for _ in range(60):
        A, x = 1.0 * (rng.random((15, 30)) < 0.08), 1.0 * (rng.random(30) < 0.4)
        result = solve(A, A @ x, default_model=flipped(x))
        assert result.info["outcome"] == "optimal"
        assert A @ result.estimate == pytest.approx(A @ x, abs=1e-5)


@pytest.mark.parametrize("m", [16, 24])
def test_exact_recovery_follows_the_binomial_law(planted, m):
    trials, chance = 150, binom.cdf(m - 1, 39, 0.5)
    instances = (planted(n=40, m=m, seed=seed) for seed in range(trials))
    exact = sum(np.abs(solve(A, y).estimate - x).max() < 1e-5 for A, y, x in instances)
    assert abs(exact - trials * chance) < 3 * binom.std(trials, chance)


def test_zeros_of_the_default_model_become_the_floor(planted):
    A, y, x = planted(m=15)
    result = solve(A, y, default_model=flipped(x, 0), floor=1e-4)
    assert result.info["floor"] == 1e-4
    assert result.estimate == pytest.approx(reference(A, y, flipped(x, 1e-4)), abs=1e-4)


def test_with_no_default_model_it_is_uniform_at_the_density():
    assert solve(np.zeros((0, 5)), np.zeros(0), density=0.3).estimate == pytest.approx(0.3, abs=1e-6)


def test_the_iteration_limit_is_reported(planted):
    A, y, _ = planted(m=20)
    result = solve(A, y, max_iterations=5)
    assert (result.info["limit"], result.info["admm_iterations"]) == ("iterations", 5)
    assert np.linalg.norm(A @ result.estimate - y) < 0.2 * np.linalg.norm(y)


def test_right_hand_sides_share_one_factorisation(planted, monkeypatch):
    A, y, x = planted(m=45)
    calls, factorise = [], sensing.by_cholesky
    monkeypatch.setattr(sensing, "by_cholesky", lambda *args: calls.append(1) or factorise(*args))
    result = solve(A, np.column_stack([y, A @ (1 - x)]))
    assert np.array_equal(result.x, np.column_stack([x, 1 - x]))
    assert len(calls) == 1


def test_a_default_model_brings_the_bid_forward(planted):
    A, y, x = planted()
    informed, blind = (MemAdmm().bid(bcs.Problem(A, y, default_model=w)).delay for w in (flipped(x), None))
    assert informed < 0.01 < 0.5 < blind


@pytest.mark.parametrize("option", ["lam_admm", "floor", "tolerance", "max_iterations"])
def test_negative_options_are_refused(option):
    with pytest.raises(bcs.InputError, match=option):
        MemAdmm(**{option: -1})
