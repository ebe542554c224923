"""Inspects some of A's rows for structure that would make the count of rivals too low."""

from functools import cached_property

import numpy as np

from bcs.core.precision import grid_steps
from bcs.core.sensing import Sensing
from bcs.verdict.chance import Spread, shells

MOST_PAIRED = 16384  # columns, for the search of close pairs
BLOCK = 1024


class Inspection:
    """A sample of `count` rows at unit norm. Rows only rule vectors out, so a sample is safe."""

    def __init__(self, sensing: Sensing, count: int) -> None:
        chosen = np.linspace(0, sensing.m - 1, count).round().astype(int)
        rows = sensing.dense[chosen] * sensing.row_weights[chosen, None]
        # A row that is mostly one value misses most changes of x altogether, so it does not count.
        ordered = np.sort(rows[:, :: sensing.n // 256 | 1], axis=1)
        self.rows = rows[np.mean(ordered == ordered[:, [ordered.shape[1] // 2]], axis=1) <= 0.8]
        self.n = sensing.n

    @cached_property
    def grid_variance(self) -> float:
        """Entries on a grid make sums coincide exactly, about as often as this much noise would hide them."""
        return float(np.mean(grid_steps(self.rows) ** 2)) / 12

    @cached_property
    def spread(self) -> Spread | None:
        """None if the rows look designed and not drawn."""
        if not len(self.rows) or self._is_transform():
            return None
        centred = self.rows - self.rows.mean(axis=1, keepdims=True)
        values, vectors = np.linalg.eigh(centred @ centred.T)
        keep = values > 1e-12 * values[-1]
        white = (vectors[:, keep] / np.sqrt(values[keep])).T @ centred
        rank = len(white)
        if abs(np.einsum("ij,ij", white[:, 1:], white[:, :-1])) / rank > 0.1 + 5 / np.sqrt(rank * self.n):
            return None  # neighbouring columns are alike, as in a blur or in moments
        weights = np.sort(np.einsum("ij,ij->j", white, white)) * self.n / rank
        return Spread(self.n, values[keep] / self.n, np.cumsum(weights)[shells(self.n)[0] - 1])

    def _is_transform(self) -> bool:
        """Orthogonal rows of few magnitudes, such as Hadamard's and Fourier's, cancel on regular patterns."""
        rows = self.rows[:16]
        overlaps = np.abs(rows @ rows.T)[np.triu_indices(len(rows), 1)]
        if not overlaps.size or np.median(overlaps) * np.sqrt(self.n) > 0.1:
            return False
        magnitudes = np.abs(rows).round(6)
        return len(np.unique(magnitudes)) < magnitudes.size / 2

    @cached_property
    def closest_pair(self) -> float:
        """The least squared norm of the sum or difference of two columns."""
        if self.n > MOST_PAIRED:
            return 0.0
        energies = np.einsum("ij,ij->j", self.rows, self.rows)
        least = np.inf
        for start in range(0, self.n, BLOCK):
            block = slice(start, start + BLOCK)
            gaps = (
                energies[block, None]
                + energies[start:]
                - 2 * abs(self.rows[:, block].T @ self.rows[:, start:])
            )
            np.fill_diagonal(gaps, np.inf)
            least = min(least, gaps.min())
        return float(least)
