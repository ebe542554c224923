"""A x = y with orthonormal rows: the one factorisation that every iteration of both methods uses."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack, svd

import bcs

MIN_RCOND = 1e-5  # of the Cholesky factor, below which the Gram matrix has lost too many digits
RANK_CUTOFF = 1e-11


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


def exact_system(problem: bcs.Problem) -> System:
    """Equalities. Whatever part of y lies outside the range of A is dropped."""
    sensing = problem.sensing
    rows, whitener = sensing.shared(
        "orthonormal rows", lambda: _by_cholesky(sensing) or _by_svd(sensing, unit_rows=True)[:2]
    )
    return System(rows, whitener @ problem.y, np.zeros(len(rows)), whitener)


def penalised_system(problem: bcs.Problem, lam: float, *, unit_rows: bool) -> System:
    """The penalty |A x - y|^2 / (2 lam), with A's rows as they are or scaled to unit norm."""
    rows, whitener, values = _by_svd(problem.sensing, unit_rows=unit_rows)
    return System(rows, whitener @ problem.y, lam / values**2, whitener)


def _by_cholesky(sensing: bcs.Sensing) -> tuple[np.ndarray, np.ndarray] | None:
    """Many times quicker than the SVD, but only for clearly independent rows."""
    if not 0 < sensing.m <= sensing.n:
        return None
    scaled = sensing.dense * sensing.row_weights[:, None]
    factor, failed = lapack.dpotrf(blas.dsyrk(1, scaled.T, trans=1), overwrite_a=True)
    if failed:
        return None
    inverse, _ = lapack.dtrtri(factor, overwrite_c=True)
    if not np.abs(inverse).max() < 1 / MIN_RCOND:
        return None
    return blas.dtrmm(1, inverse, scaled.T, side=1, overwrite_b=True).T, inverse.T * sensing.row_weights


def _by_svd(sensing: bcs.Sensing, *, unit_rows: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    def compute() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        weights = sensing.row_weights if unit_rows else np.ones(sensing.m)
        left, values, right = svd(sensing.dense * weights[:, None], full_matrices=False)
        keep = values > RANK_CUTOFF * values.max(initial=0)
        return right[keep], (left[:, keep] / values[keep]).T * weights, values[keep]

    return sensing.shared(("singular vectors", unit_rows), compute)
