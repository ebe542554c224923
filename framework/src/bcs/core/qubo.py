"""The quadratic model that samplers minimise."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bcs.core.contract import Prior
from bcs.core.errors import SolverError
from bcs.core.limits import enough_memory
from bcs.core.problem import Problem
from bcs.core.solution import Context
from bcs.core.stopping import BLOCK_SECONDS, blocks

if TYPE_CHECKING:
    import dimod

PRODUCT_SECONDS = 6e-11  # nominal, to multiply and add once within a product of matrices
FREEZING = 0.1  # the temperature at which annealing freezes, as a share of a column's mean squared norm
BAND = 4_000_000  # entries in the rows of one tile, whose fresh memory is slow to touch


@dataclass(frozen=True)
class Qubo:
    """E(x) = x^T matrix x + offset. The matrix is symmetric, with the linear terms on its diagonal."""

    matrix: np.ndarray
    offset: float
    scale: float  # what flipping one bit of a perfect fit costs: the mean squared norm of A's columns

    @classmethod
    def of(cls, problem: Problem, lam: float, ctx: Context | None = None) -> "Qubo":
        """lam sum(x) + |A x - y|^2, and what the prior says beyond a density, for which lam stands.

        With `ctx`, a large one raises `OutOfTime` at the deadline.
        """
        A, y = problem.sensing.dense, problem.y
        with enough_memory(f"the QUBO of {problem.n:,} unknowns", 8 * problem.n**2):
            matrix = _gram(A, ctx or Context())
        diagonal = matrix.reshape(-1)[:: problem.n + 1]
        scale = float(diagonal.sum()) / problem.n
        diagonal += lam - 2 * (y @ A)
        if not problem.is_density_only and problem.prior.offers(Prior.qubo_terms):
            terms, weight = problem.fitted_prior.qubo_terms(problem.n), temperature(problem)
            terms = weight / 2 * (terms + terms.T)
            if isinstance(terms, np.ndarray):
                receiver = diagonal if terms.ndim == 1 else matrix
                receiver += terms
            else:
                np.add.at(matrix, (entries := terms.tocoo()).coords, entries.data)
            diagonal -= weight * rarity(problem)
        return cls(matrix, float(y @ y), scale)

    def energies(self, states: np.ndarray) -> np.ndarray:
        """The energy of each row of `states`."""
        states = states.astype(np.float64)
        return np.vecdot(states @ self.matrix, states) + self.offset

    def to_bqm(self) -> "dimod.BinaryQuadraticModel":
        import dimod

        bqm = dimod.BinaryQuadraticModel(self.matrix, "BINARY")
        bqm.offset = self.offset
        return bqm

    def states(self, samples: "dimod.SampleSet") -> np.ndarray:
        """Samples of `to_bqm()` as rows of 0 and 1, with the variables in their own order."""
        samples = samples.change_vartype("BINARY", inplace=False)
        variables = np.array([int(variable) for variable in samples.variables])
        if not len(samples) or not np.array_equal(np.sort(variables), np.arange(len(self.matrix))):
            raise SolverError("the sampler did not return a value for every variable")
        return samples.record.sample[:, np.argsort(variables)]


def temperature(problem: Problem, freezing: float = FREEZING) -> float:
    """What one nat of the prior weighs against |A x - y|^2."""
    column = (problem.sensing.scale or 1) * max(problem.m, 1) / problem.n
    # Noise is a temperature of its own: the likelihood is exp(-|A x - y|^2 / (2 sigma^2)).
    return max(freezing * column, 2 * (problem.noise_std or 0) ** 2)


def rarity(problem: Problem) -> float:
    """The log of the odds against a 1, at the likely density."""
    density = min(max(problem.likely_density, 0.25 / problem.n), 1 - 0.25 / problem.n)
    return math.log((1 - density) / density)


def _gram(A: np.ndarray, ctx: Context) -> np.ndarray:
    """A^T A, a square tile at a time."""
    m, n = A.shape
    side = max(min(math.isqrt(int(BLOCK_SECONDS / PRODUCT_SECONDS / max(m, 1))), BAND // n), 16)
    if side >= n:
        return A.T @ A
    spans = [slice(start, start + side) for start in range(0, n, side)]
    tiles = [(rows, columns) for k, rows in enumerate(spans) for columns in spans[: k + 1]]
    matrix = np.empty((n, n))
    for block in blocks(len(tiles), BLOCK_SECONDS, ctx):
        rows, columns = tiles[block.start]
        matrix[rows, columns] = tile = A[:, rows].T @ A[:, columns]
        matrix[columns, rows] = tile.T
    return matrix
