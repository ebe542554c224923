"""The binary vectors that a search has met."""

import numpy as np

import bcs
from bcs_lattice.embedding import Embedding

SHORT_LIST = 100


class Candidates:
    """Keeps the closest point so far, and up to `most` of those that may fit."""

    def __init__(self, embedding: Embedding, most: int) -> None:
        self._embedding, self._most = embedding, most
        self.best = np.append(np.zeros(embedding.n), 1)
        self._misfit = np.inf
        self.fits: dict[bytes, np.ndarray] = {}
        self._reported = (self._misfit, 0)

    @property
    def is_full(self) -> bool:
        return len(self.fits) >= self._most

    def add(self, points: np.ndarray) -> None:
        """Rows (x, 1). One that lies outside the box stands for the nearest corner."""
        if not len(points):
            return
        corners = (points > 0.5).astype(float)
        misfits = self._embedding.misfits(corners)
        if misfits.min() < self._misfit:
            self.best, self._misfit = corners[misfits.argmin()], misfits.min()
        for corner in corners[misfits <= self._embedding.tolerance, :-1]:
            if not self.is_full:
                self.fits[np.packbits(corner > 0).tobytes()] = corner

    def solution(self, *, complete: bool = False) -> bcs.Solution:
        self._reported = (self._misfit, len(self.fits))
        others = [x for x in self.fits.values() if not np.array_equal(x, self.best[:-1])]
        return bcs.Solution(self.best[:-1], others, complete)

    def news(self, *, last_call: bool) -> bcs.Solution | None:
        """The solution, if it has changed. A long list is costly to check, so it must have grown by half."""
        misfit, count = self._reported
        enough = count if count < SHORT_LIST or last_call else 1.5 * count
        return self.solution() if self._misfit < misfit or len(self.fits) > enough else None
