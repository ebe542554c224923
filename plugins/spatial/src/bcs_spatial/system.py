"""A x = y in the two forms that the solver works on, each made once for an A."""

from typing import Any, NamedTuple

import numpy as np

import bcs

MOST_STORED = 2**26  # entries of the columns that are sampled with
KEPT = 0.25  # of the columns' common part, in norms of the rest: enough to hold the number of ones
POWER_STEPS = 8
DOMINANT = 2.0  # how many times the next squared singular value the first must be, to be shrunk


class Scaled:
    """B = T A, in single precision and with a norm of at most 1, on which gradient methods are quick.

    T brings the rows to like norms, and shrinks the direction that they share if A has a mean.
    """

    def __init__(self, sensing: bcs.Sensing) -> None:
        self.unit = sensing.scale**0.5 or 1.0
        stored: Any = (
            (sensing.A / self.unit).astype(np.float32) if sensing.is_stored else sensing.A / self.unit
        )
        self._A, self._transposed = stored, stored.T.tocsr() if sensing.is_sparse else stored.T
        norms = sensing.row_norms / self.unit if sensing.is_stored else np.ones(sensing.m)
        self.weights = (1 / np.maximum(norms, 0.1)).astype(np.float32)
        self._common = np.zeros(sensing.m, np.float32)
        first, direction = self._strongest()
        self._common = direction
        second = self._strongest()[0]
        is_dominant = first > DOMINANT * second > 1e-6 * first
        self._common = direction * np.float32(np.sqrt(1 - np.sqrt(second / first)) if is_dominant else 0)
        self.weights /= np.float32(np.sqrt(1.15 * (second if is_dominant else first)) or 1)

    @classmethod
    def of(cls, sensing: bcs.Sensing) -> "Scaled":
        return sensing.shared("spatial system", lambda: cls(sensing))

    def transform(self, z: np.ndarray) -> np.ndarray:
        """T z, for z in units of `unit`."""
        z = (z * self.weights).astype(np.float32, copy=False)
        return z - self._common * self._common.dot(z)

    def forward(self, x: np.ndarray) -> np.ndarray:
        return self.transform(self._A @ x)

    def backward(self, z: np.ndarray) -> np.ndarray:
        z = (z - self._common * self._common.dot(z)) * self.weights
        return np.ascontiguousarray(self._transposed @ z, np.float32)

    def _strongest(self) -> tuple[float, np.ndarray]:
        """The largest eigenvalue of B B^T and its vector, by power iteration."""
        z, value = np.random.default_rng(0).normal(0.1, 1, len(self.weights)).astype(np.float32), 0.0
        for _ in range(POWER_STEPS):
            z = self.forward(self.backward(z))
            before, value = value, float(np.linalg.norm(z))
            z /= np.float32(value or 1)
            if abs(value - before) <= 1e-4 * value:  # as for orthogonal rows
                break
        return value, z


class Columns(NamedTuple):
    """The columns of A, at a mean norm of 1, in compressed form. `rows` is empty if they are dense."""

    starts: np.ndarray
    rows: np.ndarray
    values: np.ndarray
    energies: np.ndarray  # their squared norms


class Stored:
    """What the sampler needs. Dense columns lose most of a common part, which would freeze it."""

    def __init__(self, sensing: bcs.Sensing) -> None:
        m, n = sensing.m, sensing.n
        self.unit, self._common = (sensing.scale * m / n) ** 0.5, np.zeros(m)
        if sensing.is_sparse:
            A = (sensing.A / self.unit).tocsc().astype(np.float32)
            self.columns = Columns(
                A.indptr.astype(np.int64), A.indices.astype(np.int32), A.data, A.power(2).sum(axis=0)
            )
            return
        dense = np.empty((n, m), np.float32)
        for first in range(0, m, size := 2**20 // n + 1):
            part = slice(first, first + size)
            rows = (
                sensing.A[part].T
                if sensing.is_dense
                else sensing.A.T @ np.eye(m, min(size, m - first), -first)
            )
            dense[:, part] = rows / self.unit
        if 0.2 < (shared := float(np.sum((mean := dense.mean(axis=0)) ** 2))) < 1 - 1e-4 and m > 1:
            rest = np.sqrt(1 - shared)
            self._common = mean * np.sqrt(max(1 - KEPT * rest / np.sqrt(shared), 0) / shared)
            dense -= np.outer(dense @ self._common, self._common).astype(np.float32)
            dense, self.unit = dense / np.float32(rest), self.unit * rest
        self.columns = Columns(
            np.arange(n + 1) * m, np.zeros(0, np.int32), dense.ravel(), np.vecdot(dense, dense)
        )

    @classmethod
    def of(cls, sensing: bcs.Sensing) -> "Stored":
        return sensing.shared("spatial columns", lambda: cls(sensing))

    @staticmethod
    def is_affordable(sensing: bcs.Sensing) -> bool:
        return (sensing.A.size if sensing.is_sparse else sensing.m * sensing.n) <= MOST_STORED

    def residual(self, problem: bcs.Problem, x: np.ndarray) -> np.ndarray:
        """y - A x, in the form of the columns."""
        residual = ((problem.y - problem.A @ x) / self.unit).clip(-1e9, 1e9)
        return (residual - self._common * (self._common @ residual)).astype(np.float32)
