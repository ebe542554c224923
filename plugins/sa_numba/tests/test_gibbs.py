"""The posterior sampler."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

import bcs
from bcs_sa_numba import Gibbs, likelihood
from bcs_sa_numba.tempering import Ladders

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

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
