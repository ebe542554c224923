"""How closely one binary vector reproduces y."""

import math
from functools import cached_property

import numpy as np

from bcs.core.precision import EPSILON
from bcs.core.problem import Problem
from bcs.core.sensing import Sensing

TINY = 1e-300
LISTABLE = 14  # unknowns, for trying every vector
MOST_GRIDDED = 1_000_000  # entries of an A that may be whole numbers in other units


def within_errors(problem: Problem, residuals: np.ndarray) -> np.ndarray:
    """Whether each residual, along the last axis, is one that the true x could have."""
    if problem.is_integer:
        return np.count_nonzero(residuals, axis=-1) == 0
    scale = problem.error_scale
    # Whole numbers in other units, such as cents, look rounded and are not.
    if not problem.y_precision.is_full and problem.m * problem.n <= MOST_GRIDDED and problem.integer_form:
        scale = 1e-10 / problem.sensing.row_weights
    scores = np.clip(residuals, -1e9 * scale, 1e9 * scale) / scale
    return np.vecdot(scores, scores) <= problem.tolerance**2


def every_fit(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Of all binary vectors, the one with the least residual, and those that fit."""
    vectors = (np.arange(2**problem.n)[:, None] >> np.arange(problem.n) & 1).astype(float)
    residuals = vectors @ problem.sensing.dense.T - problem.y
    scaled = residuals if problem.noise_std else residuals * problem.sensing.row_weights
    return vectors[np.vecdot(scaled, scaled).argmin()], vectors[within_errors(problem, residuals)]


def is_listable(problem: Problem) -> bool:
    return problem.n <= LISTABLE and problem.m << problem.n <= 2**22


def column_energies(sensing: Sensing) -> np.ndarray | float:
    """Squared column norms once the rows have unit norm; for an operator, their mean."""
    if sensing.is_dense:
        return np.einsum("i,ij,ij->j", sensing.row_weights**2, sensing.A, sensing.A)
    return sensing.row_weights**2 @ sensing.A.power(2) if sensing.is_sparse else sensing.m / sensing.n


class Fit:
    """The residual of x. `variance` and `flip_odds` take the rows at unit norm."""

    def __init__(self, problem: Problem, x: np.ndarray) -> None:
        self.problem, self.x = problem, x
        self.residual = problem.A @ x - problem.y
        self.holds = bool(within_errors(problem, self.residual))

    @cached_property
    def variance(self) -> float:
        """The error's variance in a row: what is seen, but no less than the stated noise or float64 gives."""
        problem, weights = self.problem, self.problem.sensing.row_weights
        weighted = self.residual * weights
        stated = problem.noise_std * weights if problem.noise_std else 0 * weights
        return max(weighted @ weighted, stated @ stated) / max(problem.m, 1) + 64 * EPSILON**2

    @cached_property
    def flip_odds(self) -> float:
        """The likelihood of all vectors one bit away from x, over that of x."""
        sensing = self.problem.sensing
        slopes = sensing.A.T @ (self.residual * sensing.row_weights**2)
        costs = (
            sensing.shared("column energies", lambda: column_energies(sensing)) + (2 - 4 * self.x) * slopes
        )
        return float(np.exp(np.clip(costs / (-2 * self.variance), -100, 100)).sum())

    @cached_property
    def _density(self) -> float:
        problem = self.problem
        ones = float(self.x.sum()) if problem.density is None else problem.n * problem.density
        return (ones + 0.5) / (problem.n + 1)

    @cached_property
    def _length(self) -> float:
        """Nats needed to write x down."""
        ones = float(self.x.sum())
        return -ones * math.log(self._density) - (self.problem.n - ones) * math.log1p(-self._density)

    @cached_property
    def surprise(self) -> float:
        """Nats needed to describe y by way of x. Of two attempts, the one that needs fewer is better."""
        problem, squares = self.problem, float(self.residual @ self.residual)
        if problem.noise_std:
            return self._length + squares / (2 * problem.noise_std**2)
        # Unknown errors may be alike in all rows, or in proportion to each row's norm.
        alike = problem.m / 2 * math.log(squares / max(problem.m, 1) + TINY)
        scaled = problem.m / 2 * math.log(self.variance) - float(np.log(problem.sensing.row_weights).sum())
        return self._length + min(alike, scaled)

    @property
    def is_telling(self) -> bool:
        """Whether x comes closer to y than the best of all binary vectors would come by luck."""
        gain = self.problem.m / 2 * math.log(self._density * (1 - self._density) / self.variance)
        return gain > self._length + 5
