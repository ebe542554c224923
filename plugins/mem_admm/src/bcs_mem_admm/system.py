"""A x = y with orthonormal rows: the one factorisation that every iteration of both methods uses."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack, svd

import bcs

MIN_RCOND = 1e-5  # of the Cholesky factor, below which the Gram matrix has lost too many digits
RANK_CUTOFF = 1e-11
PRODUCT_SECONDS = 6e-11  # nominal, to multiply and add once within a product of matrices


class System(NamedTuple):
    """rows @ x = target, each equation at the price of its squared residual over twice its `slack`."""

    rows: np.ndarray
    target: np.ndarray
    slack: np.ndarray
    whitener: np.ndarray  # rows = whitener @ A


class Iterate(NamedTuple):
    x: np.ndarray
    multipliers: np.ndarray  # of the system's equations
    error: float  # the largest violation of the conditions for a minimum


def exact_system(problem: bcs.Problem, ctx: bcs.Context) -> System:
    """Equalities. Whatever part of y lies outside the range of A is dropped."""
    sensing = problem.sensing

    def factorise() -> tuple[np.ndarray, np.ndarray]:
        found, (m, n) = None, sensing.A.shape
        if 0 < m <= n:
            seconds = PRODUCT_SECONDS * m * (m + 200) * (n + m / 2)
            found = bcs.stoppable(_by_cholesky, sensing.dense, sensing.row_weights, seconds=seconds, ctx=ctx)
        return found or _singular(sensing, ctx, unit_rows=True)[:2]

    rows, whitener = sensing.shared("orthonormal rows", factorise)
    return System(rows, whitener @ problem.y, np.zeros(len(rows)), whitener)


def penalised_system(problem: bcs.Problem, lam: float, ctx: bcs.Context, *, unit_rows: bool) -> System:
    """The penalty |A x - y|^2 / (2 lam), with A's rows as they are or scaled to unit norm."""
    rows, whitener, values = _singular(problem.sensing, ctx, unit_rows=unit_rows)
    return System(rows, whitener @ problem.y, lam / values**2, whitener)


def _singular(
    sensing: bcs.Sensing, ctx: bcs.Context, *, unit_rows: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    short, long = sorted(sensing.A.shape)
    seconds = PRODUCT_SECONDS * short * (short + 200) * (5 * long + 8 * short)
    weights = sensing.row_weights if unit_rows else np.ones(sensing.m)
    return sensing.shared(
        ("singular vectors", unit_rows),
        lambda: bcs.stoppable(_by_svd, sensing.dense, weights, seconds=seconds, ctx=ctx),
    )


def _by_cholesky(A: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Many times quicker than the SVD, but only for clearly independent rows."""
    scaled = A * weights[:, None]
    factor, failed = lapack.dpotrf(blas.dsyrk(1, scaled.T, trans=1), overwrite_a=True)
    if failed:
        return None
    inverse, _ = lapack.dtrtri(factor, overwrite_c=True)
    if not np.abs(inverse).max() < 1 / MIN_RCOND:
        return None
    return blas.dtrmm(1, inverse, scaled.T, side=1, overwrite_b=True).T, inverse.T * weights


def _by_svd(A: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    left, values, right = svd(A * weights[:, None], full_matrices=False)
    keep = values > RANK_CUTOFF * values.max(initial=0)
    return right[keep], (left[:, keep] / values[keep]).T * weights, values[keep]
