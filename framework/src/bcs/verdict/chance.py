"""The expected number of other binary vectors that fit as well as x, if A's columns are generic."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np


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

    @classmethod
    def independent(cls, m: int, n: int) -> "Spread":
        return cls(n, np.array([1 / n]), shells(n)[0], m)

    def log_rivals(self, variance: float) -> float:
        """Sums, over distances, the Chernoff bound on a vector at that distance fitting as well."""
        ratios = np.multiply.outer(self.reach, self.variances / (4 * variance))
        return float(np.logaddexp.reduce(shells(self.n)[1] - self.repeats / 2 * np.log1p(ratios).sum(axis=1)))
