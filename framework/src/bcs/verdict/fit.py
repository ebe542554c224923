"""Whether a binary vector reproduces y."""

import math
from functools import cached_property

import numpy as np

from bcs.core.equations import FEW_ROWS
from bcs.core.problem import Problem

MOST_GRIDDED = 1_000_000  # entries of an A that may be whole numbers in other units
FEW_MISSES = 3  # rounding touches many rows, and a shortfall fewer than this
BLOCK = 2**21  # entries of the residuals that are worked out at a time


class Fit:
    """The residual of x. It `holds` if it is within the data's rounding and the stated noise."""

    def __init__(self, problem: Problem, x: np.ndarray) -> None:
        self.problem, self.x = problem, x
        self.residual = problem.A @ x - problem.y
        self.holds = bool(_within_errors(problem, self.residual)) and _long_sums_match(problem, x)

    @cached_property
    def misses(self) -> int | None:
        """How many rows differ in decimal arithmetic, if the data are decimals."""
        if self.problem.long_integers:
            return sum(map(bool, self.remainder()))
        step = None if self.problem.noise_std else self.problem.step
        return None if step is None else int(np.count_nonzero(np.abs(self.residual) > step / 2))

    @property
    def may_fall_short(self) -> bool:
        """Whether the residual could as well be a real shortfall, as with money, as rounding or noise."""
        if not ((self.problem.has_short_decimals or self.problem.is_exact) and self.misses):
            return False
        return self.problem.m < FEW_ROWS or self.misses < FEW_MISSES

    @property
    def reproduces(self) -> bool:
        return self.holds and not self.may_fall_short

    def remainder(self, span: float = 1.0) -> list[float]:
        """y - A x in decimal arithmetic, for levels that lie `span` apart."""
        problem = self.problem
        if problem.long_integers:
            A, y = problem.long_integers
            steps, unit = (y - A[:, self.x == 1].sum(axis=1)).tolist(), problem.long_unit
            return steps if unit == 1 else [float(count * unit) for count in steps]
        step = problem.step or 1
        return [
            float(f"{count * step * span:.15g}") + 0.0 for count in np.rint(-self.residual / step).tolist()
        ]

    def distance(self, span: float = 1.0) -> float:
        """|A x - y|, for levels that lie `span` apart."""
        if self.problem.long_integers:
            return math.hypot(*(min(abs(left), 1e300) for left in self.remainder()))
        return abs(span) * float(np.linalg.norm(self.residual))


def holding(problem: Problem, vectors: np.ndarray) -> np.ndarray:
    """Those rows of `vectors` that hold. If some match decimals exactly, only these count."""
    if not len(vectors):
        return vectors
    kept, exact = [], []
    for part in in_blocks(vectors, problem.m):
        residuals = (problem.A @ part.T).T - problem.y
        holds = _within_errors(problem, residuals)
        kept.append(part[holds])
        if holds.any() and not problem.noise_std and problem.step:
            exact.append(part[holds & np.all(np.abs(residuals) <= problem.step / 2, axis=1)])
    found = np.vstack(exact if any(map(len, exact)) else kept)
    return found[[_long_sums_match(problem, x) for x in found]] if problem.long_integers else found


def in_blocks(vectors: np.ndarray, m: int) -> list[np.ndarray]:
    size = BLOCK // (m + 1) + 1
    return [vectors[start : start + size] for start in range(0, len(vectors), size)]


def _within_errors(problem: Problem, residuals: np.ndarray) -> np.ndarray:
    """Whether each residual, along the last axis, is one that the true x could have."""
    if problem.is_exact and problem.step:
        return np.all(np.abs(residuals) <= problem.step / 2, axis=-1)
    scale = problem.error_scale
    # Whole numbers in other units look rounded and are not.
    if not problem.y_precision.is_full and problem.m * problem.n <= MOST_GRIDDED and problem.integer_form:
        scale = 1e-10 / problem.sensing.row_weights
    scores = np.minimum(np.abs(residuals), 1e9 * scale) / scale
    return np.vecdot(scores, scores) <= problem.tolerance**2


def _long_sums_match(problem: Problem, x: np.ndarray) -> bool:
    if problem.long_integers is None:
        return True
    A, y = problem.long_integers
    return all(row[x == 1].sum() == total for row, total in zip(A, y, strict=True))
