"""The verdict, on answers handed to it: a wrong or ambiguous one must never be `recovered`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg, sparse

import bcs
from bcs.solving.inputs import as_problems
from bcs.verdict import Fit, judge
from bcs.verdict.chance import shells


def verdict(A, y, x, **known):
    return judge(Fit(as_problems(A, y, **known)[0], x), bcs.Solution(x))


MATRICES = {
    "integers": lambda rng, m, n: rng.integers(0, rng.choice([2, 3, 10, 100]), (m, n)) * 1.0,
    "scaled integers": lambda rng, m, n: rng.integers(0, 20, (m, n)) * rng.random((m, 1)),
    "three values": lambda rng, m, n: rng.choice([0, 1, np.pi], (m, n)),
    "sparse": lambda rng, m, n: rng.standard_normal((m, n)) * (rng.random((m, n)) < 0.15),
    "hadamard": lambda rng, m, n: linalg.hadamard(n)[rng.permutation(n)[:m]] * rng.choice([-1.0, 1], n),
    "fourier": lambda rng, m, n: np.cos(2 * np.pi * np.outer(rng.permutation(n)[:m], np.arange(n) + 0.5) / n),
    "moments": lambda rng, m, n: np.linspace(0, 1, n) ** np.arange(m)[:, None],
}


@pytest.mark.parametrize("kind", MATRICES)
@settings(max_examples=40)
@given(m=st.integers(1, 12), seed=st.integers(0, 10**6))
def test_recovered_means_unique(kind, m, seed):
    rng = np.random.default_rng(seed)
    A, x = MATRICES[kind](rng, m, 16), rng.integers(2, size=16) * 1.0
    everything = np.arange(2**16)[:, None] >> np.arange(16) & 1
    fits = np.count_nonzero(np.all(np.abs(everything @ A.T - A @ x) <= 1e-13 * np.abs(A).max(axis=1), axis=1))
    assert verdict(A, A @ x, x).status in ({"fits"} if fits > 1 else {"fits", "recovered"})


@pytest.mark.parametrize(("n", "columns"), [(100, 2), (100, 3), (101, 4), (1000, 3), (3000, 2)])
@pytest.mark.parametrize("store", [np.float64, np.float32])
def test_dependent_columns_are_found(planted, n, columns, store):
    A, _, x = planted(n, n // 4)
    assert verdict(store(A), store(A @ x), x).status == "recovered"
    chosen = np.random.default_rng(n).permutation(n)[:columns]
    A[:, chosen[0]], x[chosen], x[chosen[0]] = A[:, chosen[1:]].sum(axis=1), 0, 1
    found = verdict(store(A), store(A @ x), x)
    assert found.status == "fits"
    assert np.flatnonzero(found.alternatives[0] != x).tolist() == sorted(chosen)


def test_columns_that_differ_by_less_than_the_noise_only_fit(planted):
    A, _, x = planted(100, 70)
    A[:, 50], x[[0, 50]] = A[:, 0] + 0.001 * A[:, 50], (1, 0)
    noise = 0.01 * np.random.default_rng(1).standard_normal(70)
    assert verdict(A, A @ x + noise, x, noise_std=0.01).status == "fits"
    assert verdict(A, A @ x, x).status == "recovered"


@pytest.mark.parametrize(
    ("m", "store", "status"),
    [
        (2, np.float64, "fits"),
        (4, np.float64, "recovered"),
        (4, np.float32, "fits"),
        (10, np.float32, "recovered"),
    ],
)
def test_the_precision_decides_how_many_rows_prove_enough(planted, m, store, status):
    A, y, x = planted(100, m, 0.5)
    assert verdict(store(A), store(y), x).status == status


@given(
    st.integers(20, 400),
    st.integers(1, 5),
    st.sampled_from([0, 1e-3, 0.02]),
    st.booleans(),
    st.integers(0, 999),
)
def test_a_few_wrong_bits_are_never_recovered(planted, n, wrong, noise_std, is_known, seed):
    A, y, x = planted(n, n * 3 // 4, 0.5, seed, noise_std)
    x[:wrong] = 1 - x[:wrong]
    assert verdict(A, y, x, noise_std=noise_std if is_known else None).status != "recovered"


def test_a_sparse_system_needs_a_certificate():
    rng = np.random.default_rng(0)
    A, x = sparse.csr_array((rng.random((150, 200)) < 0.05) * 1.0), (rng.random(200) < 0.3) * 1.0
    assert verdict(A, A @ x, x).evidence == "certificate"
    assert verdict(A[:50], A[:50] @ x, x).status == "fits"


def test_a_solvers_word_is_not_taken(planted):
    A, y, x = planted()
    claim = bcs.Solution(x, alternatives=[1 - x, x, x / 2])
    assert judge(Fit(bcs.Problem(A, y), x), claim).alternatives == []


@given(st.integers(1, 300))
def test_the_shells_cover_every_distance(n):
    from math import comb, log

    starts, bounds = shells(n)
    for start, end, bound in zip(starts, [*starts[1:], n + 1], bounds, strict=True):
        assert log(sum(comb(n, h) for h in range(start, end))) <= bound + 1e-9


@pytest.mark.parametrize("unit", [1, 1e-2, 1e-6, np.pi])
def test_whole_numbers_in_any_unit_must_match_exactly(unit):
    rng = np.random.default_rng(0)
    A, x = rng.integers(100, size=(4, 30)), rng.integers(2, size=30) * 1.0
    assert verdict(unit * A, unit * (A @ x), x).status == "fits"
    assert verdict(unit * A, unit * (A @ x + [0, 1, 0, 0]), x).status == "no_fit"
