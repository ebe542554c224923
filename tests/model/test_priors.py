from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bcs
from bcs.core.vectors import all_vectors
from bcs.testing import assert_conforms, check


def guessed(x, wrong, seed=0):
    return np.abs(x - (np.random.default_rng(seed + 100).random(len(x)) < wrong))


@pytest.mark.parametrize("solver", ["ep", "auto", "sa_numba"])
@pytest.mark.parametrize(("low", "high"), [(0, 1), (0.05, 0.95), (0.4, 0.6)])
def test_a_good_guess_makes_up_for_missing_rows(planted, solver, low, high):
    A, y, x = planted(600, 180, 0.5)
    result = bcs.solve(A, y, solver, default_model=np.where(guessed(x, 0.05), high, low))
    assert np.array_equal(result.x, x)
    assert "unused" not in result.info


def test_without_the_guess_those_rows_are_too_few(planted):
    A, y, x = planted(600, 180, 0.5)
    assert (bcs.solve(A, y, "ep").x != x).sum() > 100


@pytest.mark.parametrize("wrong", [0.5, 1.0])
@pytest.mark.parametrize("pools", [False, True])
def test_a_useless_or_inverted_guess_does_no_harm(planted, wrong, pools):
    A, _, x = planted(600, 330, 0.3)
    A = (A > 0) * 1.0 if pools else A
    assert np.array_equal(bcs.solve(A, A @ x, "ep", default_model=guessed(x, wrong)).x, x)


def test_each_column_of_a_batch_has_its_own_guess(planted):
    A = planted(400, 130)[0]
    X = np.random.default_rng(1).integers(2, size=(3, 400))
    guesses = np.array([guessed(x, 0.03, k) for k, x in enumerate(X)]).T
    assert np.array_equal(bcs.solve(A, A @ X.T, "ep", default_model=guesses).x, X.T)


def test_a_guess_does_not_settle_a_tie():
    result = bcs.solve([[1, 1, 4]], [5], default_model=[0, 1, 1])
    assert (result.status, result.x.tolist()) == ("fits", [0, 1, 1])


@pytest.mark.parametrize("solver", ["exhaustive", "gibbs"])
def test_probabilities_follow_a_guess_that_y_does_not_refute(planted, solver):
    A, y, x = planted(10, 4, 0.5, noise_std=0.3)
    guess, vectors = np.where(x, 0.8, 0.3), all_vectors(10)
    logs = vectors @ np.log(guess / (1 - guess)) - np.sum((vectors @ A.T - y) ** 2, axis=1) / (2 * 0.3**2)
    true = np.exp(logs) @ vectors / np.exp(logs).sum()
    estimate = bcs.solve(A, y, solver, noise_std=0.3, default_model=guess).estimate
    assert estimate == pytest.approx(true, abs=1e-9 if solver == "exhaustive" else 0.05)


def test_a_solver_that_has_no_use_for_a_guess_says_so(planted):
    A, y, x = planted()
    info = bcs.solve(A, y, "lattice", default_model=x).info
    assert info["unused"] == "default_model"
    assert "default model" in info["hints"][0]


def test_a_prior_by_name_leaves_the_density_to_be_learned(planted):
    A, y, _ = planted(300, 200, 0.7)
    assert bcs.solve(A, y, "ep", prior="bernoulli").info["density"] == pytest.approx(0.7, abs=0.06)
    assert bcs.solve(A, y, "ep", prior=bcs.get_prior("bernoulli", density=0.6)).info["density"] == 0.6


def test_a_density_that_cannot_hold_is_refused(planted, twins):
    A, y, x = planted()
    with pytest.raises(bcs.InputError, match="given twice"):
        bcs.solve(A, y, prior=bcs.get_prior("bernoulli", density=0.6), density=0.1)
    with pytest.raises(bcs.InputError, match="no option density"):
        bcs.solve(A, y, prior=twins(), density=0.1)
    only_draws = dataclass(type("Drawn", (), {"name": "drawn", "draw": twins.draw}))
    with pytest.raises(bcs.InputError, match="default model"):
        bcs.solve(A, y, prior=only_draws(), default_model=x)
    with pytest.raises(bcs.InputError, match="prior must be"):
        bcs.solve(A, y, prior=0.3)


@pytest.mark.parametrize(("solver", "n", "m"), [("ep", 800, 250), ("auto", 800, 250), ("sa_numba", 100, 34)])
def test_correlated_bits_need_fewer_rows(planted, twins, solver, n, m):
    A, x = planted(n, m)[0], twins().draw(n, np.random.default_rng(1))
    assert np.array_equal(bcs.solve(A, A @ x, solver, prior=twins()).x, x)
    assert solver == "auto" or (bcs.solve(A, A @ x, solver).x != x).sum() > n // 10


def test_a_prior_that_only_draws_is_reported_as_unused(planted, twins):
    only_draws = dataclass(type("Drawn", (), {"name": "drawn", "coupling": 6, "draw": twins.draw}))
    A, y, x = planted()
    result = bcs.solve(A, y, prior=only_draws())
    assert np.array_equal(result.x, x)
    assert result.info["unused"] == "prior"


def test_correlated_bits_are_never_drawn_as_independent_ones():
    @dataclass
    class Undrawn(bcs.Prior):
        name = "undrawn"
        density = 0.5

        def log_probability(self, x):
            return x[..., 0] * x[..., 1]

    with pytest.raises(bcs.InputError, match="cannot draw"):
        Undrawn().draw(5, np.random.default_rng(0))


@given(st.integers(0, 1000), st.floats(-1, 1))
def test_the_qubo_adds_the_prior_to_the_misfit(seed, lam):
    rng, vectors = np.random.default_rng(seed), all_vectors(6)
    A, y = rng.standard_normal((4, 6)), rng.standard_normal(4)
    plain, guided = (bcs.Problem(A, y, 0.5, 2.0, guess) for guess in (None, rng.random(6)))
    added = bcs.Qubo.of(guided, lam).energies(vectors) - bcs.Qubo.of(plain, lam).energies(vectors)
    assert added == pytest.approx(-2 * 2.0**2 * guided.fitted_prior.log_probability(vectors))


def test_the_kit_compares_what_a_prior_draws_with_what_it_states(twins):
    @dataclass
    class Careless(twins):
        __module__ = "__main__"

        def draw(self, n, rng):
            return rng.integers(2, size=n)

    assert_conforms(twins)
    assert [each.check for each in check(Careless) if each.outcome == "failed"] == ["true law"]


def test_a_labelled_guess_is_put_in_the_order_of_the_columns(planted):
    A, y, x = planted(200, 60, 0.5)
    frame = pd.DataFrame(A).add_prefix("bit ")
    guess = pd.Series(guessed(x, 0.03), frame.columns).sort_index()
    assert np.array_equal(bcs.solve(frame, y, "ep", default_model=guess).x, x)
