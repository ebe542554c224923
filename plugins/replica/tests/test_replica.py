from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bcs
from bcs_replica import saddle

THEORIES = {name: bcs.get_theory(name) for name in ("box_l1", "mem", "amp", "nonnegative_l1", "l1")}
BOX, MEM, AMP = (THEORIES[name] for name in ("box_l1", "mem", "amp"))
shares = st.floats(0, 1)


def bernoulli(density):
    return bcs.get_prior("bernoulli", density=density)


def custom(*rows):
    return SimpleNamespace(table=lambda: rows)


# The reference numbers here come from a separate implementation of the same equations.
@pytest.mark.parametrize(
    ("density", "alphas"),
    [
        (0.01, [0.0520907, 0.5, 0.0459894, 0.05221863, 0.06124396]),
        (0.1, [0.2555648, 0.5, 0.2384652, 0.2653043, 0.3287935]),
        (0.2, [0.3748696, 0.5, 0.3552587, 0.4099035, 0.5111296]),
        (0.5, [0.5, 0.5, 0.479516, 0.6956313, 0.8312999]),
        (0.8, [0.5, 0.5, 0.3552587, 0.8929078, 0.9743151]),
    ],
)
def test_thresholds_match_the_reference(density, alphas):
    found = [theory.critical_alpha(bernoulli(density)) for theory in THEORIES.values()]
    assert found == pytest.approx(alphas, abs=1e-6)


@pytest.mark.parametrize(
    ("density", "eta", "alpha"),
    [(0.01, 0.05, 0.03418259), (0.1, 0.2, 0.2097248), (0.3, 0.1, 0.2717933), (0.8, 0.05, 0.4653365)],
)
def test_thresholds_under_flipping_match_the_reference(density, eta, alpha):
    prior = bcs.get_prior("flipping", density=density, eta=eta)
    assert MEM.critical_alpha(prior) == pytest.approx(alpha, abs=1e-6)


@pytest.mark.parametrize(
    ("theory", "prior", "options", "alpha", "mse"),
    [
        (BOX, "bernoulli", {"density": 0.1}, 0.1, 0.0962511),
        (BOX, "bernoulli", {"density": 0.2}, 0.3, 0.1062883),
        (BOX, "bernoulli", {"density": 0.2}, 0.45, 0),
        (BOX, "bernoulli", {"density": 0.8}, 0.45, 0.2237704),
        (MEM, "deviation", {"density": 0.2, "epsilon": 0.2}, 0.3, 0.03306171),
        (MEM, "deviation", {"density": 0.2, "epsilon": 0.6}, 0.1, 0.2794175),
        (MEM, "deviation", {"density": 0.8, "epsilon": 0.6}, 0.45, 0.03660262),
        (MEM, "flipping", {"density": 0.2, "eta": 0.05, "floor": 1e-2}, 0.1, 0.02901669),
        (MEM, "flipping", {"density": 0.8, "eta": 0.05, "floor": 1e-4}, 0.45, 0.03073168),
        (MEM, "flipping", {"density": 0.2, "eta": 0.05, "floor": 1e-8}, 0.3, 5.259347e-10),
        (MEM, "flipping", {"density": 0.2, "eta": 0.2, "floor": 1e-12}, 0.3, 0.007168076),
    ],
)
def test_errors_match_the_reference(theory, prior, options, alpha, mse):
    assert theory.mse(bcs.get_prior(prior, **options), alpha) == pytest.approx(mse, rel=1e-5, abs=0)


@pytest.mark.parametrize(
    ("theory", "density", "alpha"),
    [
        ("nonnegative_l1", 0.024055, 0.1),
        ("nonnegative_l1", 0.275146, 0.496),
        ("nonnegative_l1", 0.798248, 0.892),
        ("l1", 0.1, 0.328794),
        ("l1", 0.496, 0.828413),
        ("l1", 0.892, 0.992556),
    ],
)
def test_thresholds_lie_on_the_curves_of_donoho_and_tanner(theory, density, alpha):
    assert THEORIES[theory].critical_alpha(bernoulli(density)) == pytest.approx(alpha, abs=1e-3)


@given(shares)
def test_more_knowledge_never_needs_more_measurements(density):
    order = ("amp", "box_l1", "nonnegative_l1", "l1")
    alphas = [0, *(THEORIES[name].critical_alpha(bernoulli(density)) for name in order), 1]
    assert np.all(np.diff(alphas) >= -1e-9)


@given(st.floats(0.01, 0.99), st.floats(0, 0.6))
def test_amp_ends_where_state_evolution_does(density, alpha):
    g, mass = np.polynomial.hermite_e.hermegauss(150)
    mse = density * (1 - density)
    for _ in range(300 if alpha > 1e-9 else 0):
        posterior = bcs.bernoulli_posterior(1 + g * np.sqrt(mse / alpha), alpha / mse, density)
        mse = max(density * mass @ (1 - posterior) / mass.sum(), 1e-12)
    if abs(alpha - AMP.critical_alpha(bernoulli(density))) > 0.005:
        assert AMP.mse(bernoulli(density), alpha) == pytest.approx(mse, abs=1e-5)


@given(st.lists(st.tuples(st.integers(0, 1), st.floats(-30, 0.5), st.floats(1e-3, 1)), min_size=1), shares)
def test_any_table_converges_and_may_be_split(rows, alpha):
    total = sum(weight for *_, weight in rows)
    table = [(bit, 10**exponent, weight / total) for bit, exponent, weight in rows]
    halves = [(bit, default, share / 2) for bit, default, share in table] * 2
    mse = MEM.mse(custom(*table), alpha)
    assert 0 <= mse <= 1 + 1e-9
    assert MEM.mse(custom(*halves), alpha) == pytest.approx(mse, rel=1e-4, abs=0)


@pytest.mark.parametrize("density", [0, 1e-6, 0.3, 1])
def test_errors_are_continuous_at_no_measurements_and_end_at_one_half(density):
    priors = [bcs.get_prior("deviation", density=density, epsilon=value) for value in (0, 0.5, 1)]
    priors += [bcs.get_prior("flipping", density=density, eta=value) for value in (0, 0.5, 1)]
    for theory in (BOX, MEM, AMP):
        for prior in priors:
            assert theory.mse(prior, 1e-8) == pytest.approx(theory.mse(prior, 0), abs=2e-3)
            assert 0 <= theory.mse(prior, 0.4999999) < 0.1
            assert theory.mse(prior, 0.5) == theory.mse(prior, 1) == 0


def test_no_measurements_leave_the_blind_guess():
    prior = bcs.get_prior("deviation", density=0.2, epsilon=0.5)
    assert [theory.mse(prior, 0) for theory in (BOX, MEM, AMP)] == pytest.approx([0.2, 0.8 * 0.25, 0])
    assert AMP.mse(bcs.get_prior("bernoulli", density=0.2), 0) == pytest.approx(0.16)


def test_a_default_model_with_flips_leaves_amp_a_sparse_problem():
    flipping = bcs.get_prior("flipping", density=0.5, eta=0.05)
    assert AMP.critical_alpha(flipping) == pytest.approx(
        AMP.critical_alpha(bcs.get_prior("bernoulli", density=0.05))
    )


def test_a_default_model_that_is_the_signal_needs_no_measurements():
    for prior in (bcs.get_prior("flipping", eta=0), bcs.get_prior("deviation", epsilon=0), bernoulli(1)):
        assert MEM.critical_alpha(prior) == 0
        assert MEM.mse(prior, 0.05) < 1e-12


def test_a_uniform_default_model_needs_one_half_however_small_it_is():
    assert MEM.critical_alpha(bernoulli(1e-7)) == 0.5


def test_brackets_find_the_same_saddle_point(monkeypatch):
    prior = bcs.get_prior("flipping", density=0.2, eta=0.05)
    expected = MEM.mse(prior, 0.3)
    monkeypatch.setattr(saddle, "root", lambda *args, **kwargs: SimpleNamespace(fun=np.ones(2)))
    assert MEM.mse(prior, 0.3) == pytest.approx(expected, rel=1e-6, abs=0)


def test_equations_with_no_root_are_an_error():
    with pytest.raises(bcs.SolverError, match="did not converge"):
        saddle.typical_mse(lambda sigma, stiffness: (1.0, 1.0), 0.3, 0.5, 0.2)


@pytest.mark.parametrize("rows", [[], [(0, 1, 0.5)], [(2, 1, 1)], [(1, -1, 1)], [(1, np.nan, 1)]])
def test_a_bad_table_is_refused(rows):
    with pytest.raises(bcs.InputError, match="table"):
        MEM.critical_alpha(custom(*rows))


@pytest.mark.parametrize("theory", [BOX, MEM, AMP])
@pytest.mark.parametrize("alpha", [-0.1, np.nan])
def test_a_bad_alpha_is_refused(theory, alpha):
    with pytest.raises(bcs.InputError, match="alpha"):
        theory.mse(bernoulli(0.2), alpha)
