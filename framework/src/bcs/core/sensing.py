"""The measurement matrix, with what is worked out about it once and shared by all its right-hand sides."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np

from bcs.core.decimals import are_whole, decimal_places
from bcs.core.limits import require_size
from bcs.core.precision import Precision, infer_precision

Matrix: TypeAlias = Any  # a float64 array, a SciPy CSR array or a LinearOperator
T = TypeVar("T")

PROBES = 16


class Sensing:
    """`generic` promises independent float64 entries from a continuous law, which spares all inspection."""

    def __init__(self, A: Matrix, *, generic: bool = False) -> None:
        self.A = A
        self.m: int = A.shape[0]
        self.n: int = A.shape[1]
        self.generic = generic
        self.is_dense = isinstance(A, np.ndarray)
        self.is_sparse = hasattr(A, "nnz")
        self._shared: dict[Hashable, Any] = {}

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep something that depends on A alone, such as a factorisation."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    @cached_property
    def dense(self) -> np.ndarray:
        if self.is_dense:
            return self.A
        require_size("A, as the dense matrix that this solver needs,", self.m, self.n)
        if not self.m:
            return np.zeros((0, self.n))
        return self.A.toarray() if self.is_sparse else np.ascontiguousarray((self.A.T @ np.eye(self.m)).T)

    @property
    def entries(self) -> np.ndarray | None:
        """The stored values, if there are any to inspect."""
        if self.generic or not (self.is_dense or self.is_sparse):
            return None
        return self.A.data if self.is_sparse else self.A

    @cached_property
    def precision(self) -> Precision:
        if self.entries is None:
            return Precision(np.finfo(np.result_type(self.A.dtype, np.float32)).eps.item() / 2)
        return infer_precision(self.entries)

    @cached_property
    def is_integer(self) -> bool:
        return self.entries is not None and are_whole(self.entries)

    @cached_property
    def places(self) -> int | None:
        """The decimal places of the entries, if they are decimals."""
        return None if self.entries is None else decimal_places(self.entries, self.precision)

    @cached_property
    def row_sums(self) -> np.ndarray:
        return self.A @ np.ones(self.n)

    @cached_property
    def cancellation(self) -> np.ndarray:
        """For each row of a stored A, how far a partial sum can exceed the whole sum."""
        return (abs(self.A) @ np.ones(self.n) - np.abs(self.row_sums)) / 2

    @cached_property
    def row_norms(self) -> np.ndarray:
        """Euclidean norms; for an operator, an estimate from random probes."""
        if self.is_dense:
            return np.sqrt(np.vecdot(self.A, self.A))
        if self.is_sparse:
            return np.sqrt(self.A.power(2).sum(axis=1))
        rng = np.random.default_rng(0)
        return np.sqrt(sum((self.A @ rng.standard_normal(self.n)) ** 2 for _ in range(PROBES)) / PROBES)

    @cached_property
    def row_weights(self) -> np.ndarray:
        """Factors that bring each row to unit norm."""
        return 1 / np.where(self.row_norms > 0, self.row_norms, 1)

    @cached_property
    def unit_rows(self) -> np.ndarray:
        """Dense rows at unit norm, in single precision, with which products take half as long."""
        weights = self.row_weights[:, None]
        if weights.min(initial=1) > 1e-20 and weights.max(initial=1) < 1e20:
            rows = self.dense.astype(np.float32)
            return np.multiply(rows, weights.astype(np.float32), out=rows)
        return (self.dense * weights).astype(np.float32)

    @cached_property
    def scale(self) -> float:
        """N mean(A^2), which is 1 in the papers. Multiply one of their lambdas by it."""
        return float(self.row_norms @ self.row_norms) / self.m if self.m else 1.0

    def whitener(self, noise_ratio: float = 0.0) -> np.ndarray:
        """A matrix W for which W A has orthonormal rows, as many as its rank.

        With `noise_ratio`, the noise's variance over the signal's, directions that noise dominates shrink.
        """

        def compute() -> np.ndarray:
            weights = np.ones(self.m) if noise_ratio else self.row_weights
            gram = self.A @ self.A.T if self.is_sparse else self.dense @ self.dense.T
            gram = gram.toarray() if self.is_sparse else gram
            values, vectors = np.linalg.eigh(gram * np.outer(weights, weights))
            keep = values > 1e-13 * values.max(initial=0)
            return (vectors[:, keep] / np.sqrt(values[keep] + noise_ratio)).T * weights

        return self.shared(("whitener", noise_ratio), compute)
