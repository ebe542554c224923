"""Systems, and ways to run the search, that the lattice tests share."""

import numpy as np

import bcs
from bcs_lattice import Lattice

STORES = {
    "float64": lambda v: v,
    "float32": lambda v: v.astype(np.float32).astype(float),
    "four decimals": lambda v: v.round(4),
}


def solve(A, y, **options):
    return bcs.solve(A, y, solver="lattice", **options)


def steps(A, y, budget, find_all=False, **known):
    """Those of a search, until it ends or has spent this effort."""
    for step in Lattice().search(bcs.Problem(A, y, **known), bcs.Context(find_all=find_all)):
        yield step
        if (budget := budget - step.effort) < 0:
            return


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
