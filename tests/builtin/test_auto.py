"""`auto`: its members, its limits, and what it makes of noisy data."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage, sparse

import bcs
from bcs.builtin.auto import Auto

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
MEMBERS = ["ep", "gibbs", "sa_numba", "mem_admm", "cvxpy_bp"]


@pytest.mark.parametrize("noise_std", [0.1, None])
def test_a_hopeless_search_ends_by_itself_without_the_convex_members(planted, noise_std):
    A, y, _ = planted(300, 90, 0.5, noise_std=0.1)
    at_work = set()
    ctx = bcs.Context(progress=at_work.add)
    assert sum(step.effort for step in Auto(MEMBERS).search(bcs.Problem(A, y, None, noise_std), ctx)) < 0.7
    assert at_work == {"ep", "gibbs", "sa_numba"}


def test_auto_gives_probabilities_and_keeps_the_fits_it_met(planted):
    A, y, _ = planted(100, 30, 0.5, noise_std=0.1)
    first, second = (bcs.solve(A, y, noise_std=0.1, members=MEMBERS) for _ in range(2))
    assert np.array_equal(first.estimate, second.estimate)
    assert np.array_equal(first.x, first.estimate > 0.5)
    assert np.minimum(first.estimate, 1 - first.estimate).sum() > 15
    assert 0 < len(first.alternatives) <= 40
    assert "limit" not in first.info


def test_a_batch_gets_true_probabilities(planted):
    rng = np.random.default_rng(0)
    A, X = planted(60, 20)[0], rng.random((60, 30)) < 0.4
    result = bcs.solve(A, A @ X + 0.1 * rng.standard_normal((20, 30)), noise_std=0.1, members=MEMBERS)
    assert 0.8 < np.minimum(result.estimate, 1 - result.estimate).sum() / np.sum(result.x != X) < 1.25


@pytest.mark.parametrize("noise_std", [0.5, None])
def test_a_picture_gets_least_squares_since_its_bits_are_not_independent(noise_std):
    rng = np.random.default_rng(0)
    x = ndimage.gaussian_filter(rng.standard_normal((110, 110)), 7).ravel() > 0.01
    down, across = np.indices((110, 110)).reshape(2, -1)
    slopes = [(1, 0), (0, 1), (1, 1), (1, -1), (1, 2), (2, -1), (2, 1), (1, -2)]
    rays = [np.unique(a * across + b * down, return_inverse=True)[1] for a, b in slopes]
    A = sparse.vstack([sparse.csr_array((np.ones(x.size), (ray, np.arange(x.size)))) for ray in rays])
    result = bcs.solve(A, A @ x + 0.5 * rng.standard_normal(A.shape[0]), noise_std=noise_std)
    assert result.info["stage"] == "box"
    assert np.mean(result.x != x) < 0.03


def test_an_easy_noisy_problem_loads_no_compiler():
    code = """
import sys, numpy as np, bcs
rng = np.random.default_rng(0)
A = rng.standard_normal((80, 100)) / 10
for told in (0.03, None):
    bcs.solve(A, A[:, :30].sum(axis=1) + 0.03 * rng.standard_normal(80), noise_std=told)
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_auto_keeps_its_time_limit_and_says_what_would_help(planted, clock):
    A, y, _ = planted(200, 40, 0.5)
    clock.tick = 0.005
    result = bcs.solve(A.round(3), y.round(3), density=0.5, time_limit=1)
    assert (result.status, result.info["limit"]) == ("no_fit", "time")
    assert 1 < result.seconds < 1.3
    assert "About 115 measurements" in result.info["hints"][0]
    assert "More digits" in result.info["hints"][1]


def test_ctrl_c_returns_the_best_answer_so_far(planted):
    A, y, _ = planted(200, 40, 0.5, noise_std=0.1)

    def interrupt_the_second_member(member):
        if member != "ep":
            raise KeyboardInterrupt

    result = bcs.solve(A, y, progress=interrupt_the_second_member, members=["ep", "sa_numba"])
    assert (result.info["limit"], result.info["member"]) == ("interrupted", "ep")


@pytest.mark.parametrize("member", ["sa_numba", "sa_openjij", "ep", "lattice", "cvxpy_bp", "mem_admm"])
def test_auto_works_with_any_one_member(planted, member):
    A, y, x = planted(40, 30)
    result = bcs.solve(A, y, members=[member])
    assert (result.x.tolist(), result.info["member"]) == (x.tolist(), member)


def test_listing_gathers_the_fits_of_any_member(clock):
    clock.tick = 0.02
    A = np.kron(np.eye(8), np.ones(2))  # each of eight pairs has one of its two bits set
    result = bcs.solve(A, np.ones(8), members=["sa_numba"], find_all=True, time_limit=1.5)
    assert len({tuple(x) for x in [result.x, *result.alternatives]}) == 1 + len(result.alternatives) > 5
    assert all(np.array_equal(A @ x, np.ones(8)) for x in result.alternatives)
