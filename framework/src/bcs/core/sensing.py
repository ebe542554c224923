"""The measurement matrix, with what is worked out about it once and shared by all its right-hand sides."""

import sys
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeGuard, TypeVar, Union, runtime_checkable

import numpy as np

from bcs.core.decimals import are_whole, decimal_places
from bcs.core.limits import require_size
from bcs.core.precision import Precision, infer_precision
from bcs.core.solution import Context
from bcs.core.stopping import stoppable
from bcs.core.whitening import Svd, accurate_svd, by_cholesky, gram_svd

if TYPE_CHECKING:
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import LinearOperator

Matrix: TypeAlias = Union[np.ndarray, "csr_array", "LinearOperator"]
T = TypeVar("T")

PROBES = 16
MULTIPLY_ADD = 6e-11  # nominal seconds, within a factorisation
MOST_MAGNIFIED = 1e5  # by Cholesky's whitener, past which the Gram matrix has lost too many digits


@runtime_checkable
class _Operator(Protocol):
    def matvec(self, x: np.ndarray) -> np.ndarray: ...


def is_operator(A: object) -> TypeGuard["LinearOperator"]:
    return not isinstance(A, np.ndarray) and isinstance(A, _Operator)  # the second test is slow


def is_sparse(A: object) -> TypeGuard["csr_array"]:
    """It does not import SciPy, which is slow."""
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(A)


class Sensing:
    """`Sensing(A)` makes the subclass for A: a float64 array, a CSR array or a LinearOperator."""

    is_dense = is_sparse = False
    entries: np.ndarray | None  # the stored values, if there are any
    row_norms: np.ndarray
    product_cost: float  # nominal seconds of A @ v

    def __new__(cls, A: Matrix | None = None) -> "Sensing":  # unpickling names the subclass, and gives no A
        if cls is Sensing:
            cls = Dense if isinstance(A, np.ndarray) else Sparse if is_sparse(A) else MatrixFree
        return object.__new__(cls)

    def __init__(self, A: Matrix) -> None:
        self.A = A
        self.m: int = A.shape[0]
        self.n: int = A.shape[1]
        self._shared: dict[Hashable, Any] = {}

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep something that depends on A alone, such as a factorisation."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    @property
    def is_stored(self) -> bool:
        return self.entries is not None

    @cached_property
    def dense(self) -> np.ndarray:
        require_size("A, as the dense matrix that this solver needs,", self.m, self.n)
        return self._as_array() if self.m else np.zeros((0, self.n))

    def _as_array(self) -> np.ndarray:
        return np.ascontiguousarray((self.A.T @ np.eye(self.m)).T)

    def take_rows(self, rows: np.ndarray) -> "Sensing":
        return Sensing(self.A[rows])

    @cached_property
    def _squares(self) -> Matrix:
        return self.A * self.A

    def squared(self, v: np.ndarray, *, transposed: bool = False) -> np.ndarray:
        """(A * A) @ v, or the same with the transpose. A dense A keeps a second array for it."""
        return (self._squares.T if transposed else self._squares) @ v

    def column_energies(self, weights: np.ndarray) -> np.ndarray:
        """Weighted sums of the squares in each column."""
        return self.squared(weights, transposed=True)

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

    def svd(self, *, unit_rows: bool, accurate: bool = False, ctx: Context | None = None) -> Svd:
        """Of A with each row at unit norm, or else of A / sqrt(scale). With `ctx`, it is `stoppable`."""
        weights = self.row_weights if unit_rows else np.full(self.m, (self.scale or 1) ** -0.5)
        route, (short, long) = accurate_svd if accurate else gram_svd, sorted((self.m, self.n))
        seconds = MULTIPLY_ADD * short * (short + 200) * (5 * long + 8 * short) if ctx else 0
        return self.shared(
            (route, unit_rows),
            lambda: stoppable(route, self.dense, weights, seconds=seconds, ctx=ctx or Context()),
        )

    def whitener(self, noise_ratio: float = 0.0) -> np.ndarray:
        """A matrix W for which W A has orthonormal rows, as many as its rank.

        With `noise_ratio`, the noise's variance over the signal's, directions that noise dominates shrink.
        """
        svd = self.svd(unit_rows=not noise_ratio)
        values = np.sqrt(svd.values**2 + noise_ratio / (self.scale or 1))
        return self.shared(("whitener", noise_ratio), lambda: svd._replace(values=values).whitener)

    def orthonormal_rows(self, ctx: Context) -> tuple[np.ndarray, np.ndarray]:
        """W A and W, accurately: by Cholesky if the rows are clearly independent, or else by the SVD."""

        def compute() -> tuple[np.ndarray, np.ndarray]:
            m, n, weights = self.m, self.n, self.row_weights
            if 0 < m <= n:
                seconds = MULTIPLY_ADD * m * (m + 200) * (n + m / 2)
                with suppress(np.linalg.LinAlgError):
                    rows, whitener = stoppable(by_cholesky, self.dense, weights, seconds=seconds, ctx=ctx)
                    if (np.abs(whitener).max(axis=0) < MOST_MAGNIFIED * weights).all():
                        return rows, whitener
            svd = self.svd(unit_rows=True, accurate=True, ctx=ctx)
            return svd.right, svd.whitener

        return self.shared("orthonormal rows", compute)


class Dense(Sensing):
    is_dense = True

    def __init__(self, A: np.ndarray) -> None:
        super().__init__(A)
        self.entries = self.dense = A
        self.product_cost = 1e-10 * A.size

    @cached_property
    def row_norms(self) -> np.ndarray:  # type: ignore[override]
        return np.sqrt(np.vecdot(self.A, self.A))

    def column_energies(self, weights: np.ndarray) -> np.ndarray:
        return np.einsum("i,ij,ij->j", weights, self.A, self.A)  # without a copy of A


class Sparse(Sensing):
    is_sparse = True
    A: "csr_array"

    def __init__(self, A: "csr_array") -> None:
        super().__init__(A)
        self.entries, self.product_cost = A.data, 1e-5 + 1e-9 * A.nnz

    @cached_property
    def row_norms(self) -> np.ndarray:  # type: ignore[override]
        return np.sqrt(self.A.power(2).sum(axis=1))

    @cached_property
    def _squares(self) -> Matrix:
        return self.A.power(2)

    def _as_array(self) -> np.ndarray:
        return self.A.toarray()


class MatrixFree(Sensing):
    """Known only by its products. Row norms come from random probes, and each row is taken to be flat."""

    def __init__(self, A: "LinearOperator") -> None:
        super().__init__(A)
        self.entries, self.product_cost = None, 5e-5 + 1e-8 * self.n

    @cached_property
    def row_norms(self) -> np.ndarray:  # type: ignore[override]
        rng = np.random.default_rng(0)
        return np.sqrt(sum((self.A @ rng.standard_normal(self.n)) ** 2 for _ in range(PROBES)) / PROBES)

    @cached_property
    def _squares(self) -> Matrix:
        from scipy.sparse.linalg import aslinearoperator

        return aslinearoperator(self.row_norms[:, None] ** 2 / self.n) @ aslinearoperator(np.ones(self.n))

    def take_rows(self, rows: np.ndarray) -> Sensing:
        from scipy.sparse import eye_array
        from scipy.sparse.linalg import aslinearoperator

        choice = eye_array(self.m, dtype=self.A.dtype, format="csr")[rows]
        return Sensing(aslinearoperator(choice) @ aslinearoperator(self.A))
