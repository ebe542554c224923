"""Places integer vectors in a Euclidean space where the solutions of A x = y lie close to the origin.

A vector x becomes its signs 2 x - 1, followed by its residual A x - y times a gain. The signs of a binary
vector have a squared length of at most n, and a solution's residual adds next to nothing.
"""

import numpy as np

import bcs
from bcs_lattice.difficulty import (
    INTEGER_ERROR,
    MEAN_WEIGHT,
    error_levels,
    most_rows,
    searches_integers,
    tolerance,
)

PART_BITS = 20


class Embedding:
    """Vectors are rows of n + 1 whole numbers: (x, 1) is a point, and (x, 0) a step between points."""

    def __init__(self, problem: bcs.Problem) -> None:
        self.n = problem.n
        self.is_integer = searches_integers(problem)
        A, y = problem.integer_form or (problem.sensing.dense, problem.y)
        errors = error_levels(problem)
        self.tolerance = tolerance(problem, errors)
        beyond_reach = 2 * np.abs(A).sum(axis=1) + 2 * self.tolerance * errors + self.is_integer
        system = np.column_stack([A, -np.clip(y, -beyond_reach, beyond_reach)])
        self._system = system / errors[:, None]

        rows = slice(None, None, problem.m // most_rows(self.n) + 1)
        long = problem.long_integers if self.is_integer else None
        self._limbs = _limbs(np.column_stack([long[0], -long[1]])) if long else []
        self._parts = [limb[rows] for limb in self._limbs] or _split(system[rows])
        directions, strengths, _ = np.linalg.svd(self._system[rows, :-1], full_matrices=False)
        informative = strengths > 1e-12 * strengths.max(initial=0)
        self._rotation = directions[:, informative] / errors[rows, None]
        self.strengths = strengths[informative]  # signal over error, along each independent direction
        self.full_gain = float(self.strengths.max(initial=1))

    def weights(self, gain: float) -> np.ndarray:
        """Factors that bring each direction's signal to `gain`, as far as its error stays below 1."""
        return np.minimum(gain / self.strengths, 1)

    def residuals(self, vectors: np.ndarray) -> np.ndarray:
        """Free of cancellation, as the products with the leading parts of A are exact."""
        return sum(vectors @ part.T for part in self._parts) @ self._rotation

    def embed(self, vectors: np.ndarray, weights: np.ndarray, mean_weight: float = MEAN_WEIGHT) -> np.ndarray:
        signs = 2 * vectors[:, :-1] - vectors[:, -1:]
        return np.hstack([discount_mean(signs, mean_weight), self.residuals(vectors) * weights])

    def misfits(self, points: np.ndarray) -> np.ndarray:
        """Lengths of the residuals over all rows, in units of the errors."""
        if self._limbs:
            return np.linalg.norm(sum(points @ limb.T for limb in self._limbs), axis=1) / INTEGER_ERROR
        return np.linalg.norm(points @ self._system.T, axis=1)


def discount_mean(signs: np.ndarray, weight: float = MEAN_WEIGHT) -> np.ndarray:
    return signs - (1 - weight) * signs.mean(axis=1, keepdims=True)


def _split(rows: np.ndarray) -> list[np.ndarray]:
    """Three matrices that add up to `rows`, of which the first two have few bits on a grid for each row."""
    exponents = np.frexp(np.abs(rows).max(axis=1, keepdims=True))[1]
    parts = []
    for bits in (PART_BITS, 2 * PART_BITS):
        parts.append(np.ldexp(np.rint(np.ldexp(rows, bits - exponents)), exponents - bits))
        rows = rows - parts[-1]
    return [*parts, rows]


def _limbs(rows: np.ndarray) -> list[np.ndarray]:
    """Floats of few bits that add up to Python's integers, the leading ones first."""
    limbs = []
    for shift in reversed(range(0, int(np.abs(rows).max()).bit_length() + 1, PART_BITS)):
        leading = rows >> shift << shift
        limbs.append(leading.astype(float))
        rows = rows - leading
    return limbs
