"""The verdict, on answers handed to it: a wrong or ambiguous one must never be `recovered`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse

import bcs
from bcs.core.vectors import all_vectors
from bcs.solving.inputs import as_problems
from bcs.verdict import Fit, judge
from bcs.verdict.chance import shells
from bcs.verdict.error_model import ErrorModel
from bcs.verdict.neighbours import closest_neighbours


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
def test_recovered_means_unique_and_unique_means_recovered(kind):
    everything, rng = all_vectors(16), np.random.default_rng(0)
    unique = ambiguous = 0
    for m in [*range(1, 13)] * 3 + [16, 24, 32] * 2:
        A, x = MATRICES[kind](rng, m, 16), rng.integers(2, size=16) * 1.0
        x = np.maximum(x, x[::-1]) if m > 12 else x  # cosines cannot tell x from its mirror image
        gaps = np.abs(A @ everything.T - (A @ x)[:, None])
        fits = np.all(gaps <= 1e-13 * np.abs(A).max(axis=1, keepdims=True), axis=0)
        status = verdict(A, A @ x, x).status
        if np.count_nonzero(fits) > 1:
            ambiguous += 1
            assert status == "fits"
        elif np.count_nonzero(gaps.max(axis=0) <= 1e-6) == 1:
            unique += 1
            assert status == verdict(A, A @ x, x, exact=True).status == "recovered"
        else:
            assert status.is_fit
    assert unique >= 3 and ambiguous >= 3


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
    told = noise_std if is_known else None
    assert verdict(A, y, x, noise_std=told).status in ({"recovered", "fits"} if noise_std else {"recovered"})
    x[:wrong] = 1 - x[:wrong]
    assert verdict(A, y, x, noise_std=told).status != "recovered"


def test_a_sparse_system_needs_a_certificate():
    rng = np.random.default_rng(0)
    A, x = sparse.csr_array((rng.random((150, 200)) < 0.05) * 1.0), (rng.random(200) < 0.3) * 1.0
    assert verdict(A, A @ x, x).evidence == "certificate"
    assert verdict(A[:50], A[:50] @ x, x).status == "fits"


def test_a_solvers_word_is_not_taken(planted):
    A, y, x = planted()
    claim = bcs.Solution(x, alternatives=[1 - x, x, x / 2])
    assert judge(Fit(bcs.Problem(A, y), x), claim).alternatives == []


def test_a_solvers_second_fit_is_kept_if_it_is_one(planted):
    A, _, x = planted(100, 10)
    other = np.abs(x - (np.arange(100) < 50))
    A -= np.outer(A @ (other - x), other - x) / 50
    found = judge(Fit(bcs.Problem(A, A @ x), x), bcs.Solution(x, alternatives=[1 - x, other]))
    assert found.status == "fits"
    assert np.array_equal(found.alternatives, [other])


@given(st.integers(1, 300))
def test_the_shells_cover_every_distance(n):
    from math import comb, log

    starts, bounds = shells(n)
    assert starts[0] == 1
    assert bounds[0] <= log(4 * n)  # the first band holds the n single flips
    for start, end, bound in zip(starts, [*starts[1:], n + 1], bounds, strict=True):
        assert log(sum(comb(n, h) for h in range(start, end))) <= bound + 1e-9


@pytest.mark.parametrize("unit", [1, 1e-2, 1e-6, np.pi])
def test_whole_numbers_in_any_unit_must_match_exactly(unit):
    rng = np.random.default_rng(0)
    A, x = rng.integers(100, size=(4, 40)), rng.integers(2, size=40) * 1.0
    assert verdict(unit * A, unit * (A @ x), x).status == "fits"
    assert verdict(unit * A, unit * (A @ x + [0, 1, 0, 0]), x).status == "no_fit"


@given(
    n=st.integers(1, 18), m=st.integers(1, 4), span=st.sampled_from([3, 50, 10**4]), seed=st.integers(0, 999)
)
def test_a_small_problem_gets_the_exact_count(n, m, span, seed):
    rng = np.random.default_rng(seed)
    A, x = rng.integers(-span, span, (m, n)), rng.integers(2, size=n) * 1.0
    count = np.all(all_vectors(n) @ A.T == A @ x, axis=1).sum()
    found = verdict(A, A @ x, x)
    assert found.status == ("recovered" if count == 1 else "fits")
    assert (len(found.alternatives) + 1, found.is_complete) == (count, True) or count > 10_000


def with_second_fit(planted, n, m, density, columns, seed):
    A, _, x = planted(n, m, density, seed)
    chosen = np.random.default_rng(seed).permutation(n)[:columns]
    signs = 1 - 2 * x[chosen]
    A[:, chosen] -= np.outer(A[:, chosen] @ signs, signs / columns)
    return A, A @ x, x


@pytest.mark.parametrize(
    ("n", "m", "density", "columns"),
    [(40, 20, 0.5, 6), (100, 50, 0.3, 7), (100, 70, 0.5, 40), (300, 170, 0.5, 12), (800, 480, 0.5, 300)],
)
@pytest.mark.parametrize("seed", range(4))
def test_many_columns_that_cancel_are_noticed(planted, n, m, density, columns, seed):
    assert verdict(*planted(n, m, density, seed)).status == "recovered"
    assert verdict(*with_second_fit(planted, n, m, density, columns, seed)).status == "fits"


@pytest.mark.parametrize(
    ("n", "m", "density", "columns"), [(40, 20, 0.5, 20), (80, 42, 0.5, 40), (100, 40, 0.1, 30)]
)
@pytest.mark.parametrize("seed", range(3))
def test_auto_finds_a_second_fit_that_is_far_away(planted, n, m, density, columns, seed):
    A, y, _ = with_second_fit(planted, n, m, density, columns, seed)
    assert bcs.solve(A, y).status == "fits"


@pytest.mark.parametrize("side", [6, 9, 12])
def test_mixing_the_rows_of_an_ambiguous_system_hides_nothing(side):
    rng = np.random.default_rng(side)
    sums = np.vstack([np.kron(np.eye(side), np.ones(side)), np.kron(np.ones(side), np.eye(side))])
    A, x = rng.standard_normal((2 * side, 2 * side)) @ sums, rng.integers(2, size=side**2) * 1.0
    assert verdict(A, A @ x, x).status == "fits"


FAULTS = {
    "gain": lambda A, y: 1.02 * y,
    "offset": lambda A, y: y + 0.03,
    "curve": lambda A, y: y + 0.03 * y**2,
    "a wild row": lambda A, y: y + 0.3 * (np.arange(len(y)) == 5),
    "a bit partly on": lambda A, y: y + 0.2 * A[:, 0],
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("stated", [None, 0.004])
def test_a_pattern_in_the_residual_is_not_noise(planted, fault, stated):
    A, y, x = planted(50, 300, 0.5, noise_std=0.003)
    assert verdict(A, y, x, noise_std=stated).status == "recovered"
    assert verdict(A, FAULTS[fault](A, y), x, noise_std=stated).status != "recovered"


def test_rows_that_fit_exactly_expose_a_near_miss_in_the_others(planted):
    A, y, x = planted(40, 40)
    assert verdict(A, y + 1e-4 * np.cos(np.arange(40) ** 2), x).status == "recovered"
    assert verdict(A, y + 1e-4 * np.cos(np.arange(40) ** 2) * (np.arange(40) < 6), x).status == "no_fit"


@pytest.mark.parametrize("m", [30, 200])
def test_all_zeros_explain_nothing(planted, m):
    A, y, x = planted(50, m)
    assert verdict(A, y / 1000, 0 * x).status == "no_fit"
    assert verdict(A, 0 * y, 0 * x).status == "recovered"


def test_noisy_pools_get_a_certificate_for_each_bit():
    rng = np.random.default_rng(0)
    A, x = (rng.random((170, 200)) < 0.06) * 1.0, (rng.random(200) < 0.3) * 1.0
    noise = rng.standard_normal(170)
    assert verdict(A, A @ x + 0.05 * noise, x).status == "recovered"
    assert verdict(A, A @ x + 0.7 * noise, x, noise_std=0.7).status == "fits"


@pytest.mark.parametrize(("noise_std", "status"), [(None, "no_fit"), (0, "infeasible"), (0.01, "infeasible")])
def test_infeasible_needs_exact_data_or_a_stated_noise(planted, noise_std, status):
    A, y, _ = planted(12, 14, noise_std=0.2)
    assert bcs.solve(A, y, noise_std=noise_std).status == status
    assert bcs.solve(np.rint(100 * A), np.rint(100 * y)).status == "infeasible"


@pytest.mark.parametrize("seed", range(5))
def test_the_difference_of_two_like_columns_is_not_taken_for_noise(planted, seed):
    A, _, x = planted(110, 100, 0.5, seed)
    A[:, :40] = A[:, :1] + 0.1 * A[:, :40]
    one, zero = x[:40].argmax(), x[:40].argmin()
    swapped = x.copy()
    swapped[[one, zero]] = 0, 1
    model = ErrorModel(Fit(bcs.Problem(A, A @ x), swapped), np.full(100, 0.01), is_noisy=True)
    assert any(np.array_equal(near, x) for near in closest_neighbours(model, np.inf))
    assert verdict(A, A @ x, swapped).status == "no_fit"


@pytest.mark.parametrize("seed", range(5))
def test_a_column_does_not_stand_in_for_a_source_that_is_not_listed(seed):
    rng = np.random.default_rng(seed)
    A, x = 3 + rng.random((110, 41)), (np.arange(40) % 2 == 0) * 1.0
    assert verdict(A[:, :40], A[:, :40] @ x - A[:, 0] + A[:, 40], x).status == "no_fit"
