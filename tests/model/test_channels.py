from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

import bcs
from bcs.core.vectors import all_vectors
from bcs.testing import assert_conforms, check


def read(channel, A, x, seed=0):
    return channel.draw(A @ x, np.random.default_rng(seed))


@given(st.floats(-2, 2), st.floats(0.1, 3), st.floats(0.03, 3), st.floats(-2, 2))
def test_quadrature_gives_the_gaussian_posterior(mean, spread, ratio, surprise):
    channel = bcs.get_channel("gaussian", noise_std=ratio * spread)
    row = np.array([[mean + surprise * spread], [mean], [spread**2]])
    assert np.ravel(bcs.Channel.posterior(channel, *row)) == pytest.approx(
        np.ravel(channel.posterior(*row)), rel=1e-3, abs=1e-3 * spread
    )


@pytest.mark.parametrize("solver", ["ep", "auto"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, aslinearoperator])
def test_signs_give_the_signal(planted, sign, solver, form):
    A, _, x = planted(150, 450, 0.2)
    result = bcs.solve(form(A), read(sign(), A, x), solver, channel=sign())
    assert np.array_equal(result.x, x)
    assert result.status == "fits"


def test_levels_and_batches_pass_through_a_channel(planted, sign):
    A = planted(80, 400)[0]
    X = np.random.default_rng(1).choice([-1, 1], (80, 2))
    assert np.array_equal(bcs.solve(A, read(sign(), A, X), channel=sign(), levels=(-1, 1)).x, X)


def test_a_tiny_problem_gets_exact_probabilities(planted, sign):
    A, _, x = planted(8, 12, 0.4)
    y, vectors = read(sign(0.3), A, x), all_vectors(8)
    weights = np.exp(sign(0.3).log_likelihood(y, vectors @ A.T).sum(axis=1))
    result = bcs.solve(A, y, channel=sign(), noise_std=0.3, density=0.5)
    assert result.estimate == pytest.approx(weights @ vectors / weights.sum())
    assert result.status == "fits"


def test_recovered_needs_every_other_vector_to_be_unlikely(planted, sign):
    A, x = planted(8, 300)[0], np.array([1, 0, 0, 1, 1, 0, 1, 0])
    assert bcs.solve(A, read(sign(), A, x), channel=sign()).status == "recovered"
    A[:, 1] = A[:, 0]
    assert bcs.solve(A, read(sign(), A, x), channel=sign()).status != "recovered"


def test_readings_that_no_signal_gives_do_not_fit(planted, sign):
    y = np.random.default_rng(1).choice([-1, 1], 300)
    result = bcs.solve(planted(40, 300)[0], y, channel=sign(), levels=(-1, 1))
    assert result.status == "no_fit"
    assert "channel sign" in result.info["hints"][0]


@pytest.mark.parametrize("solver", ["sa_numba", "lattice", "mem_admm", "cvxpy_bp", "gibbs"])
def test_a_solver_for_sums_declines_another_channel(planted, sign, solver):
    A, y, _ = planted()
    with pytest.raises(bcs.InputError, match=r"the channel is sign\. Try solver=ep"):
        bcs.solve(A, np.sign(y), solver, channel=sign())


def test_what_a_channel_would_ignore_is_refused(planted, sign):
    A, y, _ = planted()
    for data, options, cause in [
        ((A, np.sign(y)), {"exact": True}, "exact"),
        ((A, np.sign(y)), {"find_all": True}, "listed"),
        ((A * 1j, np.sign(y)), {}, "real"),
        ((A, np.sign(y)), {"noise_std": 0.2}, "given twice"),
    ]:
        with pytest.raises(bcs.InputError, match=cause):
            bcs.solve(*data, channel=sign(0.1), **options)


def test_noise_std_is_short_for_the_gaussian_channel(planted):
    A, y, _ = planted(noise_std=0.2)
    short = bcs.solve(A, y, noise_std=0.2)
    for form in (
        {"channel": bcs.get_channel("gaussian", noise_std=0.2)},
        {"channel": "gaussian", "noise_std": 0.2},
    ):
        assert np.array_equal(bcs.solve(A, y, **form).estimate, short.estimate)


def test_theory_predicts_the_error_through_a_channel(planted, sign):
    errors = []
    for seed in range(4):
        A, _, x = planted(1000, 600, 0.2, seed)
        estimate = bcs.solve(A, read(sign(), A, x), "ep", channel=sign(), density=0.2).estimate
        errors.append(np.mean((estimate - x) ** 2))
    predicted = bcs.get_theory("amp").noisy_mse(
        bcs.get_prior("bernoulli"), bcs.Problem(A, x, channel=sign()).channel, 0.6
    )
    assert np.mean(errors) == pytest.approx(predicted, rel=0.12)


def test_the_kit_compares_what_a_channel_draws_with_its_likelihood(sign):
    @dataclass
    class Overconfident(sign):
        def draw(self, sums, rng):
            return np.sign(rng.normal(sums, 1))

    assert_conforms(sign)
    assert "true likelihood" in [each.check for each in check(Overconfident) if each.outcome == "failed"]


@dataclass
class Counts:
    """Poisson's likelihood, without its term in y alone."""

    name = "counts"

    def draw(self, sums, rng):
        return rng.poisson(10 * np.abs(sums) + 1)

    def log_likelihood(self, y, sums):
        return y * np.log(10 * np.abs(sums) + 1) - 10 * np.abs(sums)


@pytest.mark.parametrize("seed", range(5))
def test_the_verdict_needs_no_term_in_y_alone(seed):
    rng = np.random.default_rng(seed)
    A, x = rng.random((60, 10)) < 0.3, np.arange(10) % 2
    y = read(Counts(), A * 1.0, x, seed)
    assert bcs.solve(A, y, channel=Counts()).status == "recovered"
    assert bcs.solve(A, 3 * rng.permutation(y), channel=Counts()).status == "no_fit"


@pytest.mark.parametrize("n", [5, 40])
@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_a_broken_likelihood_is_named(planted, sign, n, value):
    broken = dataclass(
        type("Broken", (sign,), {"log_likelihood": lambda self, y, sums: value + 0 * y * sums})
    )
    A, y, _ = planted(n)
    with pytest.raises(bcs.SolverError, match="bcs check sign"):
        bcs.solve(A, np.sign(y), "ep", channel=broken())
