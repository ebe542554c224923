"""A lattice basis that is reduced a window at a time.

A reduction only ever sees a small projected block. That keeps each call short and within double precision,
whatever the dimension, and a swap costs the window's width and not the lattice's.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise

import numpy as np

from bcs_lattice.backend import BKZ, GSO, LLL, IntegerMatrix, PruningParams, Strategy
from bcs_lattice.embedding import Embedding, discount_mean

WINDOW, WIDE_WINDOW = 72, 80  # vectors, at most: for fpylll, and for the compiled LLL
MOST_SWAPS = 200_000  # in one call of the compiled LLL
STEEPEST = 24  # bits
LARGEST_ENTRY = 2.0**26  # of a vector whose residual is still computed exactly
SPLIT = 2.0**16  # whole numbers are cut here when their products would be too long for float64
WINDOW_BITS = 16  # of the shortest Gram-Schmidt vector, when a window is rounded to integers


class Basis:
    """n steps that span the integer vectors and, in the last row, a point near the origin.

    `lower` holds the same rows in their Gram-Schmidt frame, so it is triangular.
    """

    def __init__(self, embedding: Embedding, rng: np.random.Generator) -> None:
        self.embedding = embedding
        self.n = embedding.n
        self.vectors = np.eye(self.n + 1)[[*rng.permutation(self.n), self.n]]
        self.is_exact = True  # whether the steps are sure to span every integer vector
        self.overhead = 1e-4 + 1e-7 * self.n**2 + 1.5e-10 * self.n**3  # the effort of orthogonalising
        self._sweeps = 0
        self.set_gain(1.0)

    def set_gain(self, gain: float) -> None:
        self.gain = gain
        self.weights = self.embedding.weights(gain)
        self._settle()

    @property
    def radius2(self) -> float:
        """A generous bound on a solution's squared distance from the origin."""
        return self.n + len(self.weights) + 16

    @property
    def rank(self) -> int:
        """How many leading steps are short enough to leave a choice."""
        return free_levels(self.lower, self.radius2)

    @property
    def is_saturated(self) -> bool:
        """Whether more gain would change nothing, as the free steps leave A x as it is."""
        return bool(self._in_kernel().all())

    @property
    def has_kernel(self) -> bool:
        """Whether some short step leaves A x as it is, which a generic A with bits to spare rules out."""
        return bool(self._in_kernel().any())

    def _in_kernel(self) -> np.ndarray:
        return np.all(np.abs(self.embedding.residuals(self.vectors[: self.rank])) < 1, axis=1)

    @property
    def is_steep(self) -> bool:
        """Whether the Gram-Schmidt lengths fall so far that more gain would outrun double precision."""
        bits = np.log2(np.abs(np.diag(self.lower)[: self.rank]))
        return bool(np.any(np.maximum.accumulate(bits) - bits > min(8 + self.n / 16, STEEPEST)))

    @property
    def wrong_planes(self) -> float:
        """At how many levels a solution is expected to lie off the nearest plane."""
        return sum(math.erfc(abs(length) / math.sqrt(8)) for length in np.diag(self.lower)[:-1])

    @property
    def is_roomy(self) -> bool:
        """Whether the planes lie so far apart that a beam search is all but sure to meet any solution."""
        return self.wrong_planes < 0.4

    @property
    def tail(self) -> float:
        """The mean bits of the later Gram-Schmidt lengths, which reduction raises."""
        return float(np.log2(np.abs(np.diag(self.lower)[self.n // 2 : -1])).mean())

    def sweep(self, block: int) -> Iterator[float]:
        """One tour of BKZ in each window, yielding efforts."""
        return self._sweep(partial(_reduce, block=block), WINDOW)

    def rush(self) -> Iterator[float]:
        """A quicker and weaker sweep, with the compiled LLL."""
        return self._sweep(reduce_quickly, WIDE_WINDOW)

    def _sweep(self, reduce: Callable[[np.ndarray], tuple[np.ndarray, float]], width: int) -> Iterator[float]:
        """The windows shift from one sweep to the next."""
        rank = self.rank
        count = -(-rank // width)
        shift = self._sweeps % 2 / 2 if count > 1 else 0
        edges = np.unique(np.clip(np.rint((np.arange(count + 2) - shift) * rank / max(count, 1)), 0, rank))
        self._sweeps += 1
        for start, stop in pairwise(edges.astype(int)):
            window = slice(start, stop)
            transform, effort = reduce(self.lower[window, window])
            self.vectors[window] = self._combined(transform, self.vectors[window])
            self.lower[window, :stop] = transform @ self.lower[window, :stop]
            self.lower[start:, window] @= np.linalg.qr(self.lower[window, window].T).Q
            yield effort
        reduced = self._combined(size_reduction(self.lower), self.vectors)
        # Rounding can mislead the reduction of a very long row, and each later one would make it worse.
        sound = np.abs(reduced).max(axis=1) <= np.maximum(np.abs(self.vectors).max(axis=1), LARGEST_ENTRY)
        self.vectors[sound] = reduced[sound]
        self._settle()
        yield self.overhead

    def offset_from(self, estimate: np.ndarray) -> np.ndarray:
        """The last row of `lower`, as it would be if `estimate` took the place of the box's centre."""
        steps = self.embedding.embed(self.vectors[:-1], self.weights)[:, : self.n]
        shift = steps @ discount_mean(2 * estimate[None] - 1)[0]
        return self.lower[-1, :-1] - np.linalg.solve(self.lower[:-1, :-1], shift)

    def shuffle(self, rng: np.random.Generator) -> None:
        """Disturb the basis, so that reducing it again gives a different one."""
        rank = self.rank
        self.vectors[:rank] = self.vectors[np.argsort(np.arange(rank) + rng.uniform(0, rank / 2, rank))]
        self._settle()

    def _settle(self) -> None:
        self.lower = triangular(self.embedding.embed(self.vectors, self.weights))

    def _combined(self, transform: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The product, noting whether it was too large to be exact. The point may land anywhere."""
        reach = (np.abs(transform[: self.n]) @ np.abs(rows).max(axis=1)).max()
        if reach < 2**53:
            return transform @ rows
        high = np.rint(rows / SPLIT) * SPLIT
        product = transform @ high + transform @ (rows - high)
        widest = SPLIT * np.abs(transform[: self.n]).sum(axis=1).max()
        self.is_exact &= bool(max(reach / SPLIT, widest, np.abs(product[: self.n]).max()) < 2**52)
        return product


def triangular(rows: np.ndarray) -> np.ndarray:
    """The rows' coordinates in their own Gram-Schmidt frame."""
    return np.transpose(np.linalg.qr(np.vstack([rows.T, np.zeros(len(rows))]), mode="r"))


def free_levels(lower: np.ndarray, radius2: float) -> int:
    """Past this many steps, a ball of this squared radius meets only the nearest plane at each level."""
    return int(np.flatnonzero(np.diag(lower)[:-1] ** 2 <= 4 * radius2).max(initial=-1)) + 1


def size_reduction(lower: np.ndarray) -> np.ndarray:
    """The unimodular matrix that moves each row to the nearest planes of the rows before it."""
    columns = (lower[:, :-1] / np.diag(lower)[:-1]).T.copy()
    transform = np.eye(len(lower), order="F")
    for level in reversed(range(len(columns))):
        later = slice(level + 1, None)
        transform[later, level] = -np.rint(transform[later, later] @ columns[level, later])
    return transform


def reduce_quickly(window: np.ndarray) -> tuple[np.ndarray, float]:
    """The transform that the compiled LLL applies to a triangular basis, and its effort."""
    from bcs_lattice.insertion import insert

    transform = np.eye(len(window))
    swaps = insert(window.copy(), transform, MOST_SWAPS)
    return transform, 2e-4 + 4.2e-9 * len(window) * swaps


def _reduce(window: np.ndarray, block: int) -> tuple[np.ndarray, float]:
    """The transform that LLL and one tour of BKZ apply to a triangular basis, and its effort."""
    size = len(window)
    lengths = np.abs(np.diag(window))
    scaled = np.rint(window * (2.0**WINDOW_BITS / lengths.min())).astype(np.int64)
    transform = IntegerMatrix.identity(size, int_type="long")
    gso = GSO.Mat(IntegerMatrix.from_matrix(scaled.tolist(), int_type="long"), U=transform)
    lll = LLL.Reduction(gso)
    lll()
    effort = 1e-4 + size * (5e-8 * lll.nswaps + 1e-7 * size)
    if min(block, size) > 2:
        parameters = _parameters(block)
        bkz = BKZ.Reduction(gso, lll, parameters)
        bkz.tour(0, parameters, 0, size)
        effort += 4e-8 * block * size**2 + 2e-8 * bkz.nodes
    return np.array(transform.to_matrix([[0] * size for _ in range(size)]), dtype=float), effort


@cache
def _parameters(block: int) -> BKZ.Param:
    """BKZ with linear pruning, which starts from a quarter of the squared radius."""
    bounds = ([min(1.0, 1.25 - level / size) for level in range(size)] for size in range(block + 1))
    strategies = [Strategy(len(row), [], [PruningParams(1.0, row)] if row[12:] else []) for row in bounds]
    return BKZ.Param(block, strategies=strategies)
