"""Least squares over a box, for many boxes at once."""

import numpy as np

RELAXATION = 1.6


class BoxLeastSquares:
    """Minimises u.gram.u / 2 - pull.u by ADMM, with one u between each row of `lowest` and 1."""

    def __init__(self, gram: np.ndarray, pull: np.ndarray, lowest: np.ndarray) -> None:
        self.gram, self.pull, self.lowest = gram, pull, lowest
        penalty = 0.1 * float(np.median(np.diag(gram))) + 1e-9 * float(np.trace(gram)) or 1.0
        self._filter = np.linalg.inv(gram / penalty + np.eye(len(gram)))
        self._offset = self._filter @ pull / penalty
        self.u = self._free = self._pushed = lowest

    def advance(self, steps: int) -> None:
        for _ in range(steps):
            self._free = (2 * self.u - self._pushed) @ self._filter + self._offset
            self._pushed = self._pushed + RELAXATION * (self._free - self.u)
            self.u = np.clip(self._pushed, self.lowest, 1)

    def upper_bounds(self) -> np.ndarray:
        """The values at `u`."""
        return np.vecdot(self.u, self.u @ self.gram / 2 - self.pull)

    def lower_bounds(self) -> np.ndarray:
        """No point of each box has a lower value, as a convex function lies above its tangent."""
        curve = self._free @ self.gram
        slopes = curve - self.pull
        return np.minimum(slopes, slopes * self.lowest).sum(axis=1) - np.vecdot(self._free, curve) / 2

    def keep(self, rows: np.ndarray) -> None:
        self.u, self.lowest, self._pushed = self.u[rows], self.lowest[rows], self._pushed[rows]
