import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import bcs
from bcs.core.vectors import all_vectors

SHAPES = [(8,), (2, 4), (3, 3), (2, 2, 2), (1, 4, 2)]


@given(st.sampled_from(SHAPES), st.floats(0, 3), st.floats(0.1, 0.9))
def test_the_qubo_terms_are_the_log_probability(shape, coupling, density):
    prior, vectors = bcs.Ising(density, coupling, shape), all_vectors(int(np.prod(shape)))
    energies = np.vecdot(vectors @ prior.qubo_terms(vectors.shape[1]), vectors)
    assert energies == pytest.approx(-prior.log_probability(vectors), abs=1e-9)


@given(st.integers(0, 1000), st.floats(0, 3))
def test_the_posterior_is_exact_on_a_short_line(seed, coupling):
    rng, vectors, prior = np.random.default_rng(seed), all_vectors(6), bcs.Ising(0.3, coupling, [6])
    r, precision = rng.normal(0.5, 1, 6), rng.uniform(0, 4, 6)
    weights = np.exp(prior.log_probability(vectors) - (vectors - r) ** 2 @ precision / 2)
    assert prior.posterior(r, precision) == pytest.approx(weights @ vectors / weights.sum(), abs=1e-4)


@pytest.mark.parametrize("shape", [(4096,), (64, 64), (16, 16, 16)])
@pytest.mark.parametrize("density", [0.2, 0.5])
def test_drawn_signals_have_regions_and_their_density(shape, density):
    signals = [bcs.Ising(density, shape=shape).draw(4096, np.random.default_rng(seed)) for seed in range(8)]
    assert np.mean(signals) == pytest.approx(density, abs=0.12)
    assert 0.005 < np.mean([np.abs(np.diff(x.reshape(shape))).mean() for x in signals]) < 0.15


@pytest.mark.parametrize("pools", [False, True])
def test_y_tells_a_smooth_picture_from_a_random_one(planted, pools):
    for seed in range(4):
        A, _, random = planted(1024, 500, 0.4, seed)
        A, smooth = (A > 0) * 1.0 if pools else A, bcs.Ising().draw(1024, np.random.default_rng(seed))
        kinds = [bcs.Problem(A, A @ x, prior=bcs.Ising(None)).is_density_only for x in (random, smooth)]
        assert kinds == [True, False]


def test_a_random_picture_is_solved_as_without_a_shape(planted):
    A, y, _ = planted(1024, 500, 0.5, noise_std=0.2)
    shaped, plain = (bcs.solve(A, y, noise_std=0.2, shape=shape) for shape in [(32, 32), None])
    assert shaped.estimate == pytest.approx(plain.estimate)
    assert "unused" not in shaped.info


@pytest.mark.parametrize("solver", ["ep", "sa_numba"])
def test_other_solvers_use_the_couplings(planted, solver):
    A, x = planted(576, 150)[0], (np.hypot(*np.mgrid[-10:14, -12:12]) < 9).ravel()
    assert np.array_equal(bcs.solve(A, A @ x, solver, shape=(24, 24)).x, x)
    assert (bcs.solve(A, A @ x, solver).x != x).sum() > 50


def test_a_smooth_fit_does_not_hide_a_rough_one():
    x = np.repeat([[1, 0, 0]], 3, axis=0).ravel()
    A = np.random.default_rng(0).standard_normal((9, 9))
    A[:, 8] = A[:, 0]
    result = bcs.solve(A, A @ x, prior=bcs.Ising(coupling=5))
    assert result.status == "fits" and np.array_equal(result.x, x)


@pytest.mark.parametrize("shape", [(5, 5), (0, 60), (2, 2, 3, 5), (7.5, 8), "60", ()])
def test_a_bad_shape_is_refused(planted, shape):
    with pytest.raises(bcs.InputError, match="shape"):
        bcs.solve(*planted()[:2], shape=shape)


@pytest.mark.parametrize(("shape", "output"), [("12 12", "x.png"), ("144", "x.npy"), ("4 6 6", "x.npy")])
def test_the_command_takes_one_to_three_sides(planted, call, shape, output):
    A, x = planted(144, 45)[0], np.arange(144) >= 72
    np.savez("data.npz", A=A, y=A @ x)
    call(f"solve data.npz --shape {shape} solver=ep -o {output}")
    written = np.load(output) if output == "x.npy" else np.array(Image.open(output)) > 0
    assert np.array_equal(written.ravel(), x)
