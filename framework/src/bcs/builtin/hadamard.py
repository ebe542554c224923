"""A measurement matrix that is never stored: part of a Hadamard matrix, with random signs."""

import numpy as np
from scipy.sparse.linalg import LinearOperator

from bcs.core.errors import require_range

FACTOR_BITS = 4  # BLAS is quickest on Kronecker factors of about 16 x 16


def subsampled_hadamard(m: int, n: int, rng: np.random.Generator) -> LinearOperator:
    """An m x n operator with entries +-1/sqrt(n), whose products take O(n log n) time.

    Its rows and columns are drawn from the smallest Sylvester matrix that has enough of them, so the rows
    are orthonormal when n is a power of two.
    """
    require_range("n", n, 1)
    require_range("the number of rows of a Hadamard matrix", m, 0, n)
    return _SubsampledHadamard(m, n, rng)


class _SubsampledHadamard(LinearOperator):
    def __init__(self, m: int, n: int, rng: np.random.Generator) -> None:
        super().__init__(np.float64, (m, n))
        bits = int(n - 1).bit_length()
        self.size = 2**bits
        self.kept_rows = np.sort(rng.permutation(self.size)[:m])
        self.kept_columns = rng.permutation(self.size)[:n]
        self.signs = rng.choice([-1.0, 1.0], (n, 1)) / np.sqrt(n)
        self.factors = [_sylvester(min(FACTOR_BITS, bits - done)) for done in range(0, bits, FACTOR_BITS)]

    def _matmat(self, X: np.ndarray) -> np.ndarray:
        return self._transform(self.signs * np.asarray(X), self.kept_columns, self.kept_rows)

    def _rmatmat(self, Y: np.ndarray) -> np.ndarray:
        return self.signs * self._transform(np.asarray(Y), self.kept_rows, self.kept_columns)

    def _rmatvec(self, y: np.ndarray) -> np.ndarray:
        return self._rmatmat(y.reshape(len(y), 1))

    def _transform(self, values: np.ndarray, inputs: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """H[outputs][:, inputs] @ values."""
        count = values.shape[1]
        work = np.zeros((self.size, count), np.result_type(values, self.dtype))
        work[inputs] = values
        # Each product transforms the first axis and moves it to the end.
        for factor in self.factors:
            work = work.reshape(len(factor), -1).T @ factor
        return work.reshape(count, self.size).take(outputs, axis=1).T


def _sylvester(bits: int) -> np.ndarray:
    index = np.arange(2**bits)
    return (-1.0) ** np.bitwise_count(index[:, None] & index)
