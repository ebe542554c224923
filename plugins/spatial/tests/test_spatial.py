import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, sparse
from scipy.sparse.linalg import aslinearoperator

import bcs
from bcs.core.vectors import all_vectors
from bcs_spatial.system import Scaled

FORMS = [np.asarray, sparse.csr_array, aslinearoperator]


def blobs(shape, seed=0):
    return (
        ndimage.gaussian_filter(np.random.default_rng(100 + seed).standard_normal(shape), shape[0] / 8) > 0
    ).ravel()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("shape", "m"), [((1000,), 50), ((32, 32), 120), ((16, 8, 8), 330)])
def test_a_smooth_signal_needs_few_rows(planted, form, shape, m):
    x = blobs(shape)
    A = planted(x.size, m)[0]
    result = bcs.solve(form(A), A @ x, shape=shape)
    assert np.array_equal(result.x, x) and result.status.is_fit


def test_sampling_needs_fewer_rows_than_total_variation(planted):
    x = blobs((48, 48))
    A = planted(x.size, 105)[0]
    relaxed = bcs.solve(A, A @ x, "spatial", shape=(48, 48), sample=False, push=0, noise_std=0)
    assert (relaxed.x != x).sum() > 10
    assert np.array_equal(bcs.solve(A, A @ x, "spatial", shape=(48, 48)).x, x)


@pytest.mark.parametrize("pools", [False, True])
@pytest.mark.parametrize("stated", [False, True])
def test_probabilities_under_noise_foretell_the_errors(planted, pools, stated):
    made = foretold = 0
    for seed in range(3):
        x, (A, noise, _) = blobs((24, 24), seed), planted(576, 200, 0, seed, noise_std=0.45)
        A = (A > 0) / 12 if pools else A
        result = bcs.solve(A, A @ x + noise, shape=(24, 24), noise_std=0.45 if stated else None)
        made += (result.x != x).sum()
        foretold += np.minimum(result.estimate, 1 - result.estimate).sum()
        assert result.info["noise_std"] == pytest.approx(0.45, rel=0.2)
    assert made < 150 and 0.6 < foretold / made < 1.6


def test_a_stated_coupling_gives_the_posterior_of_that_prior(planted):
    (A, y, _), prior, vectors = planted(9, 5, 0.5, noise_std=0.7), bcs.Ising(0.5, 0.6), all_vectors(9)
    weights = np.exp(prior.log_probability(vectors) - np.sum((vectors @ A.T - y) ** 2, axis=1) / (2 * 0.7**2))
    estimate = bcs.solve(A, y, "spatial", prior=prior, noise_std=0.7).estimate
    assert estimate == pytest.approx(weights @ vectors / weights.sum(), abs=0.12)


def test_a_guess_adds_to_the_shape(planted):
    x, A = blobs((32, 32)), planted(1024, 25)[0]
    guess = x ^ (np.random.default_rng(1).random(1024) < 0.1)
    errors = [
        (bcs.solve(A, A @ x, "spatial", shape=(32, 32), default_model=w, noise_std=0.1).x != x).sum()
        for w in (guess, None)
    ]
    assert errors[0] < 40 < errors[1]


def test_threads_do_not_change_the_answer(planted, monkeypatch):
    monkeypatch.setattr("bcs_spatial.variation.LEAST_THREADED", 0)
    x, (A, noise, _) = blobs((16, 16)), planted(256, 80, 0, noise_std=0.3)
    one, two = (bcs.solve(A, A @ x + noise, "spatial", shape=(16, 16), threads=k).estimate for k in (1, 2))
    assert np.array_equal(one, two)


@given(st.integers(0, 1000), st.sampled_from(FORMS), st.floats(0, 3))
def test_the_scaled_system_has_its_transpose_and_a_norm_near_one(seed, form, mean):
    rng = np.random.default_rng(seed)
    system = Scaled(bcs.Sensing(form(rng.normal(mean, 1, (12, 30)))))
    B = np.array([system.forward(x) for x in np.eye(30, dtype=np.float32)]).T
    assert np.array([system.backward(z) for z in np.eye(12, dtype=np.float32)]) == pytest.approx(B, abs=1e-5)
    assert 0.5 < np.linalg.norm(B, 2) < 1.2


@pytest.mark.parametrize("option", [{"push": -1}, {"axis_weights": [1]}, {"start": [0.5]}, {"iterations": 0}])
def test_bad_options_are_named(planted, option):
    with pytest.raises(bcs.InputError, match=next(iter(option))):
        bcs.solve(*planted(16, 8)[:2], "spatial", shape=(4, 4), **option)
