"""Two rewritings of A x = y that keep its solutions and suit message passing.

A vector has shape (length,), and a batch of them has shape (length, count).
"""

import weakref
from functools import cached_property, lru_cache

import numpy as np

import bcs

PROBE_SCATTER = 0.22  # equal norms, estimated from random probes, scatter by less than this share
PROBES = 8
MOST_KURTOSIS = 4  # that of Gaussian entries is 3
FLOP = 2e-11  # nominal seconds in a matrix-matrix product


def by_row(values: np.ndarray, like: np.ndarray) -> np.ndarray:
    """`values`, shaped to apply to each vector of `like`."""
    return values if like.ndim == 1 else values[:, None]


@lru_cache(maxsize=8)
def _probes(length: int) -> np.ndarray:
    """A few random vectors with a mean square of 1."""
    probes = np.random.default_rng(0).standard_normal((PROBES, length), np.float32)
    return probes / np.sqrt(np.mean(probes**2))


class Balanced:
    """B = T A, whose rows have about unit norm and no dominant common part. A is never copied.

    With `as_given`, the rows keep their relative sizes, so that noise on a short row is not magnified.
    """

    def __init__(self, sensing: bcs.Sensing, as_given: bool = False) -> None:
        self.A, self.m, self.n = sensing.A, sensing.m, sensing.n
        self.sensing = weakref.proxy(sensing)  # which holds this, and must not wait for a garbage collection
        self.product_cost = sensing.product_cost
        if not sensing.is_stored:
            # Weights that only follow the probes' scatter would spoil orthogonal rows.
            as_given |= bool(sensing.row_norms.std() < PROBE_SCATTER * sensing.row_norms.mean())
        self.weights = np.full(self.m, sensing.scale**-0.5) if as_given else sensing.row_weights
        self._transposed = self.A.T

        # Entries with a non-zero mean give one huge singular value, along A 1.
        sums = sensing.row_sums * self.weights
        energy = float(sums @ sums)
        self._density_reader, self._density_offset = sums * self.weights / (energy + 2), 1 / (energy + 2)
        self._common: np.ndarray | None = None
        if energy > 3 * self.m + 10:
            self._shrink(sums / np.linalg.norm(sums), float(np.sum((sensing.row_norms * self.weights) ** 2)))

    @classmethod
    def of(cls, sensing: bcs.Sensing) -> "Balanced":
        return sensing.shared("balanced system", lambda: cls(sensing))

    @property
    def has_mean(self) -> bool:
        return self._common is not None

    @property
    def noise_unit(self) -> float:
        """The mean variance on a row of T y, if the noise on y has variance 1."""
        return float(self.weights @ self.weights) / self.m

    def guess_density(self, y: np.ndarray) -> np.ndarray:
        """The constant x that best explains y, drawn towards 1/2 when A says little about it."""
        return self._density_reader @ y + self._density_offset

    def transform(self, y: np.ndarray) -> np.ndarray:
        return self._deflate(y * by_row(self.weights, y))

    def forward(self, x: np.ndarray, rough: bool = False) -> np.ndarray:
        """A `rough` product is of one vector, in single precision."""
        if rough:
            return self.transform(self.sensing.unit_rows @ x.astype(np.float32) * self.sensing.row_norms)
        return self.transform(self.A @ x)

    def backward(self, z: np.ndarray, rough: bool = False) -> np.ndarray:
        z = self._deflate(z) * by_row(self.weights, z)
        if rough:
            return (z * self.sensing.row_norms).clip(-1e30, 1e30).astype(np.float32) @ self.sensing.unit_rows
        return self._transposed @ z

    @cached_property
    def column_energies(self) -> np.ndarray:
        """The squared norms of the columns of B, for a stored A."""
        energies = self.sensing.column_energies(self.weights**2)
        if self._common is not None:
            along = self._transposed @ (self._common * self.weights)
            energies -= (2 - self._common @ self._common) * along**2
        return np.maximum(energies, 1e-12)

    @cached_property
    def curvature(self) -> float:
        """A little more than the largest eigenvalue of B^T B, by power iteration."""
        x = np.random.default_rng(0).standard_normal(self.n)
        for _ in range(12):
            x = self.backward(self.forward(x / np.linalg.norm(x)))
        return 1.15 * float(np.linalg.norm(x))

    @cached_property
    def has_independent_entries(self) -> bool:
        """Whether a dense A looks as if its entries were drawn independently, from one law of mean 0."""
        sensing, m, n = self.sensing, self.m, self.n
        if (
            not sensing.is_dense
            or self.has_mean
            or np.ptp(sensing.row_norms) > 8 * (sensing.scale / n) ** 0.5
        ):
            return False
        B, probes = sensing.unit_rows, _probes(m)
        squares = B[:: m // 8 + 1].ravel() ** 2
        if squares @ squares * n * n > MOST_KURTOSIS * len(squares):  # as in blocks, bands and sparse rows
            return False
        # Correlated rows or columns make the rows overlap by more than m / n, and orthogonal rows by less.
        images = probes @ B
        overlaps = (B @ images.T - probes.T).ravel()
        if abs(overlaps @ overlaps / probes.size * n / m - 1) > 6 / probes.size**0.5 + 2 / m:
            return False
        sizes = np.abs(images[:, np.argsort(np.abs(images[0]))])
        return bool(np.abs(np.diff(sizes)).max(axis=0).min(initial=1) > 1e-4)  # no two columns are equal

    def _shrink(self, direction: np.ndarray, energy: float) -> None:
        """Bring the energy along `direction` down to that of any other."""
        along = float(np.sum(self.backward(direction) ** 2))
        elsewhere = (energy - along) / max(energy - 1, 1)
        if 1e-12 < elsewhere < along:
            self._common = direction * np.sqrt(1 - np.sqrt(elsewhere / along))
            self.weights = self.weights / np.sqrt(elsewhere)

    def _deflate(self, z: np.ndarray) -> np.ndarray:
        return z if self._common is None else z - by_row(self._common, z) * (self._common @ z)


class Whitened:
    """B = W A, dense, with as many orthonormal rows as A has rank."""

    def __init__(self, sensing: bcs.Sensing, dtype: type) -> None:
        svd = sensing.svd(unit_rows=True, accurate=sensing.m > sensing.n)
        self.whitener = svd.whitener
        self.B: np.ndarray = np.ascontiguousarray(svd.right, dtype)
        self.m, self.n = self.B.shape
        # Noise of variance 1 on y has at most the variance `noise_unit` on a row of W y.
        gains = np.vecdot(self.whitener, self.whitener)
        self.noise_unit = float(gains.max())
        self.noise_gains = (gains / self.noise_unit).astype(dtype)

    @classmethod
    def of(cls, sensing: bcs.Sensing, dtype: type = np.float64) -> "Whitened":
        return sensing.shared(("whitened system", dtype), lambda: cls(sensing, dtype))

    @staticmethod
    def cost(sensing: bcs.Sensing) -> float:
        """Nominal seconds to build one."""
        short, long = sorted((sensing.m, sensing.n))
        return 2e-4 + FLOP * short**2 * (4 * long + 6 * short)

    def transform(self, y: np.ndarray) -> np.ndarray:
        return (self.whitener @ y).astype(self.B.dtype, copy=False)

    @cached_property
    def is_like_random(self) -> bool:
        """Whether the columns have about equal norms, and none of a sample has a near twin."""
        energies = np.einsum("ki,ki->i", self.B, self.B)
        sample = np.arange(0, self.n, self.n // 16 + 1)
        overlaps = np.sort(np.abs(self.B[:, sample].T @ self.B), axis=1)[:, -2] / energies.mean()
        return bool(
            energies.std() < 0.2 * energies.mean() and np.median(overlaps) < max(0.25, 4 / self.m**0.5)
        )

    @cached_property
    def noise_covariance(self) -> np.ndarray:
        return self.whitener @ self.whitener.T / self.noise_unit
