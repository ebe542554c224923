import itertools
import math
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import bcs
from bcs.core.vectors import all_vectors
from bcs.files import read_system
from bcs.verdict import Fit
from bcs_lattice import Lattice
from bcs_lattice.basis import Basis, reduce_quickly, triangular
from bcs_lattice.embedding import Embedding
from bcs_lattice.enumeration import Enumeration, Tree
from bcs_lattice.pruning import pruned
from bcs_lattice.search import PATIENCE
from bcs_lattice.sparse import subset, subset_sums

seeds = st.integers(0, 2**31 - 1)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

STORES = {
    "float64": lambda v: v,
    "float32": lambda v: v.astype(np.float32).astype(float),
    "four decimals": lambda v: v.round(4),
}


def solve(A, y, **options):
    return bcs.solve(A, y, solver="lattice", **options)


def listed(result):
    return {tuple(x) for x in [result.x, *result.alternatives]} if result.status.is_fit else set()


def steps(A, y, budget, find_all=False, **known):
    """Those of a search, until it ends or has spent this effort."""
    for step in Lattice().search(bcs.Problem(A, y, **known), bcs.Context(find_all=find_all)):
        yield step
        if (budget := budget - step.effort) < 0:
            return


def total_effort(A, y, budget, **known):
    return sum(step.effort for step in steps(A, y, budget, **known))


def first_fits(A, y):
    """What the first step with a fit holds."""
    for step in steps(A, y, 10):
        if step.solution and Fit(bcs.Problem(A, y), step.solution.x).holds:
            return {tuple(x) for x in [step.solution.x, *step.solution.alternatives]}


def with_twin(A, x, k):
    """Changes the first column, so that flipping the first k bits of x leaves A x as it is."""
    flips = (1 - 2 * x) * (np.arange(len(x)) < k)
    A[:, 0] -= flips[0] * (A @ flips)
    return x + flips


def corners(n):
    return (np.arange(2**n)[:, None] >> np.arange(n) & 1).astype(float)


def all_solutions(A, y):
    """Of an integer system, by matching the sums of its two halves."""
    half = A.shape[1] // 2
    lefts = {}
    for left in corners(half):
        lefts.setdefault(tuple(A[:, :half] @ left), []).append(left)
    rights = corners(A.shape[1] - half)
    return {(*left, *right) for right in rights for left in lefts.get(tuple(y - A[:, half:] @ right), [])}


def market_split(rows, seed):
    rng = np.random.default_rng(seed)
    A = rng.integers(100, size=(rows, 10 * (rows - 1))).astype(float)
    return A, A @ (rng.permutation(A.shape[1]) % 2)


def reduced_tree(A, y):
    basis = Basis(Embedding(bcs.Problem(A, y)), np.random.default_rng(0))
    for gain in 16.0 ** np.arange(1, 8):
        basis.set_gain(gain)
        list(basis.sweep(10))
    return Tree(basis, basis.weights, A.shape[1], 0 * basis.weights)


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
    assert np.array_equal(solve(A, y, noise_std=stated, time_limit=10).x, x)


def test_recovers_past_the_dimension_where_double_precision_fails(planted):
    A, y, x = planted(220, 40, 0.5)
    assert np.array_equal(solve(A, y).x, x)


def test_recovers_300_unknowns_without_giving_up_as_it_would_on_noise(planted):
    A, y, x = planted(300, 90, 0.5)
    assert any(step.solution and all(step.solution.x == x) for step in steps(A, y, 1.6))


@pytest.mark.parametrize(("n", "m", "noise"), [(100, 30, 0.1), (300, 90, 0.1), (200, 4, 1e-3), (60, 60, 1)])
def test_ends_when_hidden_noise_leaves_no_hope(planted, n, m, noise):
    A, y, _ = planted(n, m, 0.5, noise_std=noise)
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


def test_a_list_is_handed_over_in_time_to_be_checked(planted, monkeypatch):
    A, y, _ = planted(30, 20_000, 0.5, noise_std=30)
    monkeypatch.setattr(bcs.Context, "remaining", 0.2)
    final = list(steps(A, y, 5, find_all=True, noise_std=30))[-1].solution
    assert final.info["limit"] == "time" and not final.complete
    assert 100 < len(final.alternatives) < 1000


@given(seeds, st.integers(1, 220), st.integers(1, 60), st.sampled_from(list(STORES)), st.integers(-14, 1))
def test_no_warning_leaks(seed, n, m, store, noise):
    rng = np.random.default_rng(seed)
    A = rng.standard_normal((m, n)) * 10 ** rng.uniform(-9, 9, (m, 1)) * 10 ** rng.uniform(-3, 3, n)
    y = A @ (rng.random(n) < rng.random()) + rng.integers(2) * 10.0**noise * rng.standard_normal(m)
    total_effort(STORES[store](A), STORES[store](y), 0.1)


def test_rows_of_wildly_different_precision_leave_the_basis_small():
    rng = np.random.default_rng(0)
    A = rng.standard_normal((27, 270))
    A[:3] = np.rint(A[:3]) * 1e-8
    basis = Basis(Embedding(bcs.Problem(A, A[:, ::2].sum(axis=1))), rng)
    for bits in [*range(7, 53, 7), *[53] * 6]:
        basis.set_gain(2.0**bits)
        list(basis.rush())
        while basis.is_steep:
            list(basis.rush())
    assert np.abs(basis.vectors).max() < 2**40


def test_pruning_copes_with_a_steep_basis():
    plan = pruned(np.geomspace(200, 0.1, 400), 1e6)
    assert np.isfinite(plan.nodes).all() and 0 <= plan.chance <= 1


def test_the_compiled_lll_shortens_a_basis_of_the_same_lattice():
    rng = np.random.default_rng(0)
    lower = triangular(np.column_stack([np.eye(30), 1e4 * rng.standard_normal((30, 3))]))
    transform, _ = reduce_quickly(lower)
    assert np.array_equal(transform, np.rint(transform))
    assert abs(np.linalg.det(transform)) == pytest.approx(1)
    assert np.linalg.norm(transform @ lower, axis=1).max() < 10


@pytest.mark.parametrize("share", [0, 0.2, 0.5])
@pytest.mark.parametrize(
    ("n", "m", "store"),
    [(30, 2, "float64"), (100, 20, "float32"), (100, 32, "four decimals"), (200, 30, "float64")],
)
def test_a_second_fit_comes_with_the_first(planted, n, m, store, share):
    A, _, x = planted(n, m, 0.5, seed=int(10 * share))
    twin = with_twin(A, x, max(int(share * n), 2))
    assert first_fits(STORES[store](A), STORES[store](A @ x)) == {tuple(x), tuple(twin)}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["line sums", "market split"])
def test_whole_numbers_in_disguise_give_a_second_fit(kind, seed):
    rng = np.random.default_rng(seed)
    if kind == "line sums":
        A = np.vstack([np.kron(np.eye(8), np.ones(8)), np.kron(np.ones(8), np.eye(8))])
        x = rng.integers(2, size=64)
    else:
        A, x = rng.integers(100, size=(6, 50)).astype(float), rng.integers(2, size=50)
        with_twin(A, x, 25)
    A = rng.standard_normal((len(A), len(A))) @ A
    assert len(first_fits(A, A @ x)) > 1


def test_a_nearly_right_start_is_corrected_early(planted):
    A, y, x = planted(100, 30, 0.5)
    start = np.abs(x - (np.arange(100) < 4))

    def effort(ctx):
        steps = Lattice().search(bcs.Problem(A, y), ctx)
        misses = itertools.takewhile(lambda step: not (step.solution and all(step.solution.x == x)), steps)
        return sum(step.effort for step in misses)

    assert effort(bcs.Context(start=start)) < effort(bcs.Context()) / 2


@given(seeds, st.integers(1, 22), st.integers(0, 5), st.sampled_from([2, 4, 30, 10**12]), st.booleans())
def test_lists_exactly_the_solutions_of_an_integer_system(seed, n, m, span, planted_y):
    rng = np.random.default_rng(seed)
    n = min(n, 8 + 3 * m)
    A = (rng.integers(span, size=(m, n)) - rng.integers(2) * (span // 2)).astype(float)
    y = A @ (rng.random(n) < rng.random()) + (0 if planted_y else rng.integers(2, size=m))
    result, expected = solve(A, y, find_all=True), all_solutions(A, y)
    assert listed(result) == expected
    assert result.status == {0: "infeasible", 1: "recovered"}.get(len(expected), "fits")


@pytest.mark.parametrize(
    ("store", "noise"), [(lambda v: v, 0.003), (lambda v: v.round(3), None)], ids=["noise", "three decimals"]
)
def test_lists_every_fit_of_an_inexact_system(planted, store, noise):
    A, y, _ = planted(12, 1, 0.5, noise_std=noise or 0)
    final = list(steps(store(A), store(y), math.inf, find_all=True, noise_std=noise))[-1].solution
    problem = bcs.Problem(store(A), store(y), noise_std=noise)
    by_trying_all = {tuple(x) for x in all_vectors(12) if Fit(problem, x).holds}
    assert final.complete
    assert len(by_trying_all) > 5
    assert by_trying_all <= {tuple(x) for x in [final.x, *final.alternatives]}


def test_a_long_list_is_cut_short_and_says_so():
    result = solve(np.ones((1, 30)), [15], find_all=True, max_solutions=200)
    assert len(listed(result)) == 200
    assert result.info["limit"] == "solutions"
    assert not result.info.get("complete")


def test_a_cheap_proof_comes_with_the_first_fit():
    rng = np.random.default_rng(0)
    A, x = rng.integers(20, size=(8, 40)), rng.integers(2, size=40)
    result = solve(A, A @ x)
    assert (result.status, result.info["evidence"]) == ("recovered", "search")
    assert np.array_equal(result.x, x)


@pytest.mark.parametrize(
    ("A", "y"), [([[2, 4, 6]], [5]), ([[0, 0]], [1]), ([[1, 1], [1, 1]], [1, 2]), ([[1, 2]], [10**100])]
)
def test_proves_that_nothing_fits(A, y):
    assert solve(A, y).status == "infeasible"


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


def test_equal_columns_give_both_solutions(planted):
    A, _, x = planted(40, 6)
    A[:, 1], x[:2] = A[:, 0], (1, 0)
    assert listed(solve(A, A @ x)) == {tuple(x), (0, 1, *x[2:])}


def test_market_split_is_the_same_on_any_number_of_threads():
    A, y = market_split(8, seed=1)
    one, three = (solve(A, y, threads=threads) for threads in (1, 3))
    assert np.array_equal(A @ one.x, y)
    assert np.array_equal(one.x, three.x)


@pytest.mark.parametrize(("name", "count"), [("KM_Id7_t2_k3.in", 30), ("KM_PGL_2_25_7_8.txt", 14)])
def test_lists_the_known_designs(shared, name, count):
    system = read_system(shared / "data" / "designs" / name)
    result = solve(system.A, system.y, find_all=True)
    assert (result.status, len(listed(result)), result.info["complete"]) == ("fits", count, True)


def test_lanes_share_out_the_tree_without_gap_or_overlap():
    rng = np.random.default_rng(0)
    A = rng.integers(100, size=(3, 32)).astype(float)
    y = A.sum(axis=1) // 2
    tree = reduced_tree(A, y)
    enumeration = Enumeration(tree, tree.whole._replace(nodes=tree.whole.nodes * 1e3), np.float64)
    points = []
    while not enumeration.done:
        points += map(tuple, enumeration.advance(1e-4)[0][:, :-1])
    assert len(points) > 20
    assert sorted(points) == sorted(all_solutions(A, y))


def test_pruning_keeps_its_budget_and_foretells_its_chance():
    tree = reduced_tree(*market_split(8, seed=0))
    plan = pruned(tree.lengths, 2e5)
    enumeration = Enumeration(tree, plan, np.float32)
    enumeration.advance(1)
    assert enumeration.done
    assert 2e4 < enumeration.nodes < 4e5

    rng = np.random.default_rng(0)
    points = rng.standard_normal((20_000, tree.rank + 2)) ** 2
    shares = (points / points.sum(axis=1, keepdims=True))[:, 2:].cumsum(axis=1)  # of points in a ball
    assert np.mean(np.all(shares <= plan.bounds[::-1], axis=1)) == pytest.approx(plan.chance, rel=0.3)


@given(st.integers(1, 9), st.integers(1, 4))
def test_subset_names_the_terms_of_each_sum(n, most):
    terms = 2.0 ** np.arange(n)
    sums = subset_sums(terms, most)
    assert len(set(sums)) == sum(math.comb(n, size) for size in range(most + 1))
    assert [terms[subset(index, n)].sum() for index in range(len(sums))] == list(sums)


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
