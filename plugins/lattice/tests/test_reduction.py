"""The parts of the search: the basis, the enumeration, its pruning and the subset sums."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lattice_cases import all_solutions, market_split

import bcs
from bcs_lattice.basis import Basis, reduce_quickly, triangular
from bcs_lattice.embedding import Embedding
from bcs_lattice.enumeration import Enumeration, Tree
from bcs_lattice.pruning import pruned
from bcs_lattice.sparse import subset, subset_sums

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def reduced_tree(A, y):
    basis = Basis(Embedding(bcs.Problem(A, y)), np.random.default_rng(0))
    for gain in 16.0 ** np.arange(1, 8):
        basis.set_gain(gain)
        list(basis.sweep(10))
    return Tree(basis, basis.weights, A.shape[1], 0 * basis.weights)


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
