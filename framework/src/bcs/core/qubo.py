"""The quadratic model that samplers minimise."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bcs.core.problem import Problem

if TYPE_CHECKING:
    import dimod


@dataclass(frozen=True)
class Qubo:
    """E(x) = x^T matrix x + offset. The matrix is symmetric, with the linear terms on its diagonal."""

    matrix: np.ndarray
    offset: float
    scale: float  # what flipping one bit of a perfect fit costs: the mean squared norm of A's columns

    @classmethod
    def of(cls, problem: Problem, lam: float) -> "Qubo":
        """lam sum(x) + |A x - y|^2."""
        A, y = problem.sensing.dense, problem.y
        matrix = A.T @ A
        diagonal = matrix.reshape(-1)[:: problem.n + 1]
        scale = float(diagonal.sum()) / problem.n
        diagonal += lam - 2 * (y @ A)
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
