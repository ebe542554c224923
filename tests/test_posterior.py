"""The posterior sampler, and what `auto` makes of noisy data."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, sparse, special

import bcs
from bcs.builtin.auto import Auto
from bcs_sa_numba import Gibbs, likelihood
from bcs_sa_numba.tempering import Ladders

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

MEMBERS = ["ep", "gibbs", "sa_numba", "mem_admm", "cvxpy_bp"]
MATRICES = {
    "gaussian": lambda rng, m, n: rng.standard_normal((m, n)),
    "uniform": lambda rng, m, n: rng.random((m, n)),
    "blur": lambda rng, m, n: np.exp(-0.3 * (np.linspace(0, n, m)[:, None] - np.arange(n)) ** 2),
    "sparse": lambda rng, m, n: (rng.random((m, n)) < 0.3) + np.eye(m, n),
}


def enumerated(A, y, density, noise_std):
    """Each bit's exact probability, under the sampler's priors for what is not given."""
    m, n = A.shape
    vectors = np.arange(2**n)[:, None] >> np.arange(n) & 1
    ones, misfits = vectors.sum(axis=1), np.sum((vectors @ A.T - y) ** 2, axis=1)
    logs = special.betaln(ones + 1, n - ones + 1) if density is None else ones * special.logit(density)
    noises = np.array([noise_std**2]) if noise_std else np.geomspace(1e-9, 10 * (y @ y / m + 1), 200)
    prior = np.log1p(likelihood.SLIGHT_NOISE / noises)
    logs = logs + special.logsumexp(-0.5 * (misfits[:, None] / noises + m * np.log(noises) + prior), axis=1)
    return special.softmax(logs) @ vectors


def drawn(kind, m, n, noise_std, seed):
    rng = np.random.default_rng(seed)
    A, x = MATRICES[kind](rng, m, n), (rng.random(n) < 0.4).astype(float)
    A /= np.sqrt(np.sum(A**2) / m)
    return A, A @ x + noise_std * rng.standard_normal(m), x


@settings(max_examples=16)
@given(st.sampled_from(list(MATRICES)), st.integers(4, 20), *[st.booleans()] * 3, st.integers(0, 999))
def test_the_coldest_chains_sample_the_posterior(kind, m, told_density, told_noise, rotated, seed):
    A, y, _ = drawn(kind, m, 10, 0.3, seed)
    known = 0.4 if told_density else None, 0.3 if told_noise else None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(likelihood, "can_rotate", lambda sensing: rotated)
        ladders = Ladders(likelihood.Likelihood(bcs.Problem(A, y, *known)), np.random.default_rng(seed))
    seen = np.mean([ladders.advance()[:, 0] for _ in range(700)][100:], axis=(0, 2))
    assert np.abs(seen - enumerated(A, y, *known)).max() < 0.06


@pytest.mark.parametrize("kind", MATRICES)
def test_the_solver_stops_near_the_exact_probabilities(kind):
    A, y, _ = drawn(kind, 6, 13, 0.15, 0)
    result = bcs.solve(A, y, "gibbs", density=0.4, noise_std=0.15)
    assert np.abs(result.estimate - enumerated(A, y, 0.4, 0.15)).mean() < 0.04


@pytest.mark.parametrize(("kind", "noise_std"), [("gaussian", 0.1), ("gaussian", 0.01), ("blur", 0.2)])
def test_predicted_errors_are_those_made(kind, noise_std):
    predicted = made = 0
    for seed in range(12):
        A, y, x = drawn(kind, 22, 100, noise_std, seed)
        result = bcs.solve(A, y, "gibbs", noise_std=noise_std, seconds=0.03)
        predicted += np.minimum(result.estimate, 1 - result.estimate).sum()
        made += np.sum(result.x != x)
    assert 0.8 < predicted / made < 1.25


def test_a_vector_from_another_solver_is_taken_up(planted):
    A, y, x = planted(200, 60, 0.5, noise_std=0.01)
    *_, last = Gibbs(0.05).search(bcs.Problem(A, y, noise_std=0.01), bcs.Context(start=x))
    assert last.solution.is_posterior
    assert np.abs(last.solution.estimate - x).max() < 0.01


def test_an_understated_noise_is_set_aside(planted):
    A, y, _ = planted(30, 200, noise_std=1)
    assert bcs.solve(A, y, "gibbs", noise_std=0.01).info["noise_std"] == pytest.approx(1, rel=0.2)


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


@pytest.mark.parametrize("solver", ["ep", "gibbs"])
@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_scale_and_thread_change_nothing(planted, solver, scale):
    A, y, _ = planted(40, 20, noise_std=0.2)
    with ThreadPoolExecutor(1) as pool:
        scaled = pool.submit(bcs.solve, scale * A, scale * y, solver, noise_std=0.2 * scale).result()
    assert np.abs(scaled.estimate - bcs.solve(A, y, solver, noise_std=0.2).estimate).mean() < 0.04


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
