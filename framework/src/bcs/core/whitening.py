"""Factorisations that give a dense matrix orthonormal rows, once each row is multiplied by its weight."""

from typing import NamedTuple

import numpy as np

GRAM_CUTOFF, SVD_CUTOFF = 3e-7, 1e-11  # shares of the largest singular value that each route can tell from 0
NEGLIGIBLE = 1e-20  # an entry, in rows of about unit norm
BLOCK = 32  # rows of a triangular matrix that is simply inverted


class Svd(NamedTuple):
    """`weights[:, None] * A` is `left * values @ right`, with as many singular values as A has rank."""

    left: np.ndarray
    values: np.ndarray
    right: np.ndarray
    weights: np.ndarray

    @property
    def whitener(self) -> np.ndarray:
        """W, for which W A is `right`."""
        return (self.left / self.values).T * self.weights


def accurate_svd(A: np.ndarray, weights: np.ndarray) -> Svd:
    left, values, right = np.linalg.svd(A * weights[:, None], full_matrices=False)
    kept = values > SVD_CUTOFF * values.max(initial=0)
    return Svd(left[:, kept], values[kept], right[kept], weights)


def gram_svd(A: np.ndarray, weights: np.ndarray) -> Svd:
    """From the smaller Gram matrix, which is several times quicker and keeps half of the digits."""
    B, is_tall = A * weights[:, None], A.shape[0] > A.shape[1]
    B[np.abs(B) < NEGLIGIBLE] = 0  # products that underflow are slow
    wide = B.T if is_tall else B
    squares, vectors = np.linalg.eigh(wide @ wide.T)
    kept = squares > GRAM_CUTOFF**2 * squares.max(initial=0)
    values, short = np.sqrt(squares[kept]), vectors[:, kept]
    long = (short / values).T @ wide
    return Svd(long.T, values, short.T, weights) if is_tall else Svd(short, values, long, weights)


def by_cholesky(A: np.ndarray, weights: np.ndarray, ridge: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """W A and W, by the quickest route. Dependent rows need a `ridge`, which shrinks weaker directions."""
    rows = A * weights[:, None]
    gram = rows @ rows.T
    gram.flat[:: len(gram) + 1] += ridge
    inverse = np.linalg.cholesky(gram)
    _invert_triangle(inverse)
    for end in range(len(rows), 0, -4 * BLOCK):  # in place, and skipping most of the zeros
        block = slice(max(end - 4 * BLOCK, 0), end)
        rows[block] = inverse[block, :end] @ rows[:end]
    return rows, np.multiply(inverse, weights, out=inverse)


def _invert_triangle(lower: np.ndarray) -> None:
    """In place, by halves. SciPy has this, but takes longer to import than most solves take."""
    if len(lower) <= BLOCK:
        lower[:] = np.linalg.inv(lower)
        return
    top, bottom = slice(len(lower) // 2), slice(len(lower) // 2, None)
    _invert_triangle(lower[top, top])
    _invert_triangle(lower[bottom, bottom])
    lower[bottom, top] = -lower[bottom, bottom] @ lower[bottom, top] @ lower[top, top]
