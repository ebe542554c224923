"""The expected number of other binary vectors that fit as well as x, if A's columns are generic."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from bcs.core.precision import grid_steps
from bcs.core.sensing import Sensing
from bcs.core.whitening import gram_svd

MOST_INSPECTED = 4096  # rows
MOST_CORRELATED = 96  # columns


@cache
def shells(n: int) -> tuple[np.ndarray, np.ndarray]:
    """Bands of Hamming distance: the least distance in each, and the log of a bound on the vectors in it."""
    starts = np.unique(np.geomspace(1, max(n // 2, 1), 32).round().astype(int))
    counts = [
        math.lgamma(n + 1) - math.lgamma(end) - math.lgamma(n - end + 2) + math.log(end - start)
        for start, end in pairwise(starts)
    ]
    return starts, np.array([*counts, n * math.log(2)])


@dataclass(frozen=True)
class Spread:
    """How far A x moves when bits are flipped, with the rows at unit norm."""

    n: int
    variances: np.ndarray  # of a column along each principal direction
    reach: np.ndarray  # for each band of `shells`, the least total weight of that many columns
    repeats: int = 1  # how many directions each variance stands for
    _cleared: dict[tuple[float, bool], float] = field(default_factory=dict, compare=False)

    @classmethod
    def independent(cls, m: int, n: int) -> "Spread":
        return cls(n, np.array([1 / n]), shells(n)[0], m)

    def has_few_rivals(self, bound: float, variance: float, skips_flips: bool) -> bool:
        """Smaller errors leave fewer rivals, so the largest variance that has passed answers for them."""
        if variance > self._cleared.get((bound, skips_flips), -1):
            if not self.log_rivals(variance, skips_flips) < math.log(bound):
                return False
            self._cleared[bound, skips_flips] = variance
        return True

    def log_rivals(self, variance: float, skips_flips: bool = False) -> float:
        """Sums, over distances, the Chernoff bound on a vector at that distance fitting as well."""
        ratios = np.multiply.outer(self.reach, self.variances / (4 * variance))
        logs = shells(self.n)[1] - self.repeats / 2 * np.log1p(ratios).sum(axis=1)
        is_first_of_flips = skips_flips and shells(self.n)[0][1:2].tolist() == [2]
        return float(np.logaddexp.reduce(logs[is_first_of_flips:]))


class RowSample:
    """`count` of A's rows, at unit norm. Rows only rule vectors out, so a sample is safe."""

    def __init__(self, A: np.ndarray, count: int) -> None:
        rows, self.n = A[np.arange(count) * (len(A) - 1) // max(count - 1, 1)], A.shape[1]
        self.rows = rows / np.maximum(np.sqrt(np.vecdot(rows, rows)), 1e-300)[:, None]
        svd = gram_svd(self.rows - self.rows.mean(axis=1, keepdims=True), np.ones(count))
        kept = svd.values**2 > 1e-12 * svd.values.max(initial=0.032) ** 2
        self.variances, self.white = svd.values[kept] ** 2 / self.n, svd.right[kept]

    @cached_property
    def grid_variance(self) -> float:
        """Entries on a grid make sums coincide exactly, about as often as this much noise would hide them."""
        return float(np.mean(grid_steps(self.rows[:: len(self.rows) // 16 + 1]) ** 2)) / 12

    @cached_property
    def spread(self) -> Spread:
        weights = np.sort(np.einsum("ij,ij->j", self.white, self.white)) * self.n / max(len(self.white), 1)
        return Spread(self.n, self.variances, np.cumsum(weights)[shells(self.n)[0] - 1])

    @cached_property
    def is_isotropic(self) -> bool:
        """Whether the columns point every way, however the rows were mixed.

        The cosines between random directions have a known kurtosis. Columns that crowd into a few directions,
        as those of blocks, blurs and sparse rows do, raise it.
        """
        rank, start = len(self.white), max(self.n - MOST_CORRELATED, 0) // 2
        if rank > 3 * self.n // 4:  # whitening so many rows leaves next to no cosines
            return RowSample(self.rows, max(self.n // 3, 1)).is_isotropic
        columns = self.white[:, start : start + MOST_CORRELATED]
        lengths = np.linalg.norm(columns, axis=0)
        columns = columns[:, lengths > 1e-9] / lengths[lengths > 1e-9]
        squares = (columns.T @ columns) ** 2
        np.fill_diagonal(squares, 0)
        count = len(squares)
        generic = 3 * rank / (rank + 2) * squares.sum() ** 2
        return bool(np.vdot(squares, squares) * count * (count - 1) < generic * (1.2 + 8 / max(count, 1)))

    @cached_property
    def is_well_conditioned(self) -> bool:
        """Whether the rows are about as near to orthogonal as independent entries of mean 0 make them."""
        overlaps = self.rows @ self.rows.T - np.eye(len(self.rows))
        return bool(np.vdot(overlaps, overlaps) < 1.3 * overlaps.size / self.n)


def row_samples(sensing: Sensing, variance: float, deadline: float) -> Iterator[RowSample]:
    """Ever larger samples, from about as many rows as should single out x against errors of this variance."""
    most, nats = min(sensing.m, MOST_INSPECTED), math.log1p(1 / (8 * variance)) / 2
    needed = (sensing.n * math.log(2) + 14) / max(nats, 1e-3)
    count = max(math.ceil(2 ** (math.ceil(4 * math.log2(1.2 * needed)) / 4)), min(12, sensing.n // 2))
    while True:
        count = min(count, most)
        if time.monotonic() + 1e-10 * count**2 * (sensing.n + 2 * count) > deadline:
            return
        yield sensing.shared(("row sample", count), lambda: RowSample(sensing.dense, count))  # noqa: B023
        if count == most:
            return
        count *= 4
