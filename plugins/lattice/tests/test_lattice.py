"""What the lattice solver recovers, and with how much effort."""

import itertools
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from lattice_cases import STORES, market_split, solve, steps

import bcs
from bcs_lattice import Lattice
from bcs_lattice.search import PATIENCE

seeds = st.integers(0, 2**31 - 1)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def total_effort(A, y, budget, **known):
    return sum(step.effort for step in steps(A, y, budget, **known))


@pytest.mark.parametrize(
    ("m", "store"), [(7, "float64"), (4, "float64"), (12, "float32"), (22, "four decimals")]
)
def test_recovers_from_few_measurements(planted, m, store):
    A, y, x = planted(100, m, 0.5)
    result = solve(STORES[store](A), STORES[store](y))
    assert result.status == "recovered"
    assert np.array_equal(result.x, x)


@pytest.mark.parametrize(("m", "ones"), [(1, 6), (1, 94), (3, 14), (3, 86)])
def test_sparse_and_dense_signals_need_fewer_still(planted, m, ones):
    A, _, _ = planted(100, m)
    x = 1.0 * (np.random.default_rng(1).permutation(100) < ones)
    assert np.array_equal(solve(A, A @ x).x, x)


@pytest.mark.parametrize(("m", "noise", "stated"), [(45, 0.02, 0.02), (45, 0.02, None), (20, 1e-4, None)])
def test_recovers_under_noise(planted, m, noise, stated):
    A, y, x = planted(100, m, 0.5, noise_std=noise)
    assert np.array_equal(solve(A, y, noise_std=stated).x, x)


def test_recovers_past_the_dimension_where_double_precision_fails(planted):
    A, y, x = planted(220, 40, 0.5)
    assert np.array_equal(solve(A, y).x, x)


def test_recovers_300_unknowns_without_giving_up_as_it_would_on_noise(planted):
    A, y, x = planted(300, 90, 0.5)
    assert any(step.solution and all(step.solution.x == x) for step in steps(A, y, 1.6))


@pytest.mark.parametrize(
    ("n", "m", "noise", "seed"), [(100, 30, 0.1, 0), (300, 90, 0.1, 1), (200, 4, 1e-3, 0), (60, 60, 1, 0)]
)
def test_ends_when_hidden_noise_leaves_no_hope(planted, n, m, noise, seed):
    """At N = 300 the effort is near the bound, and moves with the rounding of BLAS."""
    A, y, _ = planted(n, m, 0.5, seed, noise)
    assert total_effort(A, y, 3) < PATIENCE + 0.2


def test_goes_on_where_exact_data_has_a_chance(planted):
    A, y, _ = planted(130, 4, 0.5)
    assert total_effort(A, y, PATIENCE + 0.3) > PATIENCE + 0.3


@pytest.mark.parametrize(
    ("n", "m", "noise"), [(220, 10, 0), (400, 60, 0), (30, 20_000, 20), (400, 10_000, 30), (100, 1, 0)]
)
def test_steps_are_short_enough_to_keep_a_time_limit(planted, n, m, noise):
    A, y, _ = planted(n, m, 0.5, noise_std=noise / n**0.5)
    taken = steps(A, y, 0.4, find_all=True, noise_std=noise / n**0.5 or None)
    assert max(step.effort for step in taken) < 0.1


@given(seeds, st.integers(1, 220), st.integers(1, 60), st.sampled_from(list(STORES)), st.integers(-14, 1))
def test_no_warning_leaks(seed, n, m, store, noise):
    rng = np.random.default_rng(seed)
    A = rng.standard_normal((m, n)) * 10 ** rng.uniform(-9, 9, (m, 1)) * 10 ** rng.uniform(-3, 3, n)
    y = A @ (rng.random(n) < rng.random()) + rng.integers(2) * 10.0**noise * rng.standard_normal(m)
    taken = list(steps(STORES[store](A), STORES[store](y), 0.1))
    assert taken
    assert all(np.isfinite(step.solution.estimate).all() for step in taken if step.solution)


def test_a_nearly_right_start_is_corrected_early(planted):
    A, y, x = planted(100, 30, 0.5)
    start = np.abs(x - (np.arange(100) < 4))

    def effort(ctx):
        steps = Lattice().search(bcs.Problem(A, y), ctx)
        misses = itertools.takewhile(lambda step: not (step.solution and all(step.solution.x == x)), steps)
        return sum(step.effort for step in misses)

    assert effort(bcs.Context(start=start)) < effort(bcs.Context()) / 2


@pytest.mark.parametrize("change", ["tiny", "huge", "scaled rows", "repeated rows", "tall", "sparse"])
def test_the_form_of_the_system_makes_no_difference(planted, change):
    A, _, x = planted(40, 200 if change == "tall" else 6)
    A = {
        "tiny": A * 1e-6,
        "huge": A * 1e6,
        "scaled rows": A * np.geomspace(1e-6, 1e6, len(A))[:, None],
        "repeated rows": np.vstack([A, A, A[0] + A[1]]),
        "sparse": scipy.sparse.csr_array(A * (A > 0)),
    }.get(change, A)
    result = solve(A, A @ x)
    assert result.status == "recovered"
    assert np.array_equal(result.x, x)


def test_market_split_is_the_same_on_any_number_of_threads():
    A, y = market_split(8, seed=1)
    one, three = (solve(A, y, threads=threads) for threads in (1, 3))
    assert np.array_equal(A @ one.x, y)
    assert np.array_equal(one.x, three.x)


def test_bids_early_on_precise_data_and_not_on_hopeless_noise(planted):
    A, y, _ = planted(100, 10, 0.5)
    precise = Lattice().bid(bcs.Problem(A, y))
    assert precise.delay < 0.01 and precise.share > 4
    for n, m, noise in [(300, 60, 0.05), (100, 40, 0.1), (30, 20_000, 4)]:
        A, y, _ = planted(n, m, 0.5, noise_std=noise)
        assert Lattice().bid(bcs.Problem(A, y, noise_std=noise)) is None


def test_reduction_alone_leaves_numba_unloaded():
    script = """if True:
        import sys, numpy, bcs
        A = numpy.random.default_rng(0).standard_normal((10, 100))
        assert bcs.solve(A, A[:, ::2].sum(axis=1), solver="lattice").status == "recovered"
        assert "numba" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_refuses_bad_options_and_sizes():
    with pytest.raises(bcs.InputError, match="max_block"):
        Lattice(max_block=90)
    with pytest.raises(bcs.InputError, match="400 unknowns"):
        solve(np.ones((2, 401)), [1, 1])
