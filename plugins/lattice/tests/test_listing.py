"""Second fits, lists of every fit, and proofs that there are no more."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lattice_cases import STORES, all_solutions, solve, steps

import bcs
from bcs.core.vectors import all_vectors
from bcs.files import read_system
from bcs.verdict import Fit

seeds = st.integers(0, 2**31 - 1)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def listed(result):
    return {tuple(x) for x in [result.x, *result.alternatives]} if result.status.is_fit else set()


def first_fits(A, y):
    """What the first step with a fit holds."""
    for step in steps(A, y, 10):
        if step.solution and Fit(bcs.Problem(A, y), step.solution.x).holds:
            return {tuple(x) for x in [step.solution.x, *step.solution.alternatives]}


def with_twin(A, x, k):
    """Changes the first column, so that flipping the first k bits of x leaves A x as it is."""
    flips = (1 - 2 * x) * (np.arange(len(x)) < k)
    A[:, 0] -= flips[0] * (A @ flips)
    return x + flips


def test_a_list_is_handed_over_in_time_to_be_checked(planted, monkeypatch):
    A, y, _ = planted(30, 20_000, 0.5, noise_std=30)
    monkeypatch.setattr(bcs.Context, "remaining", 0.2)
    final = list(steps(A, y, 5, find_all=True, noise_std=30))[-1].solution
    assert final.info["limit"] == "time" and not final.complete
    assert 100 < len(final.alternatives) < 1000


@pytest.mark.parametrize("share", [0, 0.2, 0.5])
@pytest.mark.parametrize(
    ("n", "m", "store"),
    [(30, 2, "float64"), (100, 20, "float32"), (100, 32, "four decimals"), (200, 30, "float64")],
)
def test_a_second_fit_comes_with_the_first(planted, n, m, store, share):
    A, _, x = planted(n, m, 0.5, seed=int(10 * share))
    twin = with_twin(A, x, max(int(share * n), 2))
    assert first_fits(STORES[store](A), STORES[store](A @ x)) == {tuple(x), tuple(twin)}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["line sums", "market split"])
def test_whole_numbers_in_disguise_give_a_second_fit(kind, seed):
    rng = np.random.default_rng(seed)
    if kind == "line sums":
        A = np.vstack([np.kron(np.eye(8), np.ones(8)), np.kron(np.ones(8), np.eye(8))])
        x = rng.integers(2, size=64)
    else:
        A, x = rng.integers(100, size=(6, 50)).astype(float), rng.integers(2, size=50)
        with_twin(A, x, 25)
    A = rng.standard_normal((len(A), len(A))) @ A
    assert len(first_fits(A, A @ x)) > 1


@given(seeds, st.integers(1, 22), st.integers(0, 5), st.sampled_from([2, 4, 30, 10**12]), st.booleans())
def test_lists_exactly_the_solutions_of_an_integer_system(seed, n, m, span, planted_y):
    rng = np.random.default_rng(seed)
    n = min(n, 8 + 3 * m)
    A = (rng.integers(span, size=(m, n)) - rng.integers(2) * (span // 2)).astype(float)
    y = A @ (rng.random(n) < rng.random()) + (0 if planted_y else rng.integers(2, size=m))
    result, expected = solve(A, y, find_all=True), all_solutions(A, y)
    assert listed(result) == expected
    assert result.status == {0: "infeasible", 1: "recovered"}.get(len(expected), "fits")


@pytest.mark.parametrize(
    ("store", "noise"), [(lambda v: v, 0.003), (lambda v: v.round(3), None)], ids=["noise", "three decimals"]
)
def test_lists_every_fit_of_an_inexact_system(planted, store, noise):
    A, y, _ = planted(12, 1, 0.5, noise_std=noise or 0)
    final = list(steps(store(A), store(y), math.inf, find_all=True, noise_std=noise))[-1].solution
    problem = bcs.Problem(store(A), store(y), noise_std=noise)
    by_trying_all = {tuple(x) for x in all_vectors(12) if Fit(problem, x).holds}
    assert final.complete
    assert len(by_trying_all) > 5
    assert by_trying_all <= {tuple(x) for x in [final.x, *final.alternatives]}


def test_a_long_list_is_cut_short_and_says_so():
    result = solve(np.ones((1, 30)), [15], find_all=True, max_solutions=200)
    assert len(listed(result)) == 200
    assert result.info["limit"] == "solutions"
    assert not result.info.get("complete")


def test_a_cheap_proof_comes_with_the_first_fit():
    rng = np.random.default_rng(0)
    A, x = rng.integers(20, size=(8, 40)), rng.integers(2, size=40)
    result = solve(A, A @ x)
    assert (result.status, result.info["evidence"]) == ("recovered", "search")
    assert np.array_equal(result.x, x)


@pytest.mark.parametrize(
    ("A", "y"), [([[2, 4, 6]], [5]), ([[0, 0]], [1]), ([[1, 1], [1, 1]], [1, 2]), ([[1, 2]], [10**100])]
)
def test_proves_that_nothing_fits(A, y):
    assert solve(A, y).status == "infeasible"


def test_equal_columns_give_both_solutions(planted):
    A, _, x = planted(40, 6)
    A[:, 1], x[:2] = A[:, 0], (1, 0)
    assert listed(solve(A, A @ x)) == {tuple(x), (0, 1, *x[2:])}


@pytest.mark.parametrize(("name", "count"), [("KM_Id7_t2_k3.in", 30), ("KM_PGL_2_25_7_8.txt", 14)])
def test_lists_the_known_designs(shared, name, count):
    system = read_system(shared / "data" / "designs" / name)
    result = solve(system.A, system.y, find_all=True)
    assert (result.status, len(listed(result)), result.info["complete"]) == ("fits", count, True)
