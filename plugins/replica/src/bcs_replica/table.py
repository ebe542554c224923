"""A prior's table as arrays."""

from typing import NamedTuple

import numpy as np

import bcs


class Table(NamedTuple):
    """The outcomes that can occur."""

    value: np.ndarray
    default: np.ndarray
    probability: np.ndarray

    @classmethod
    def of(cls, prior: bcs.Prior) -> "Table":
        rows = np.array(prior.table(), dtype=float)
        if not (
            rows.shape[1:] == (3,)
            and np.all(np.isfinite(rows) & (rows >= 0))
            and set(rows[:, 0]) <= {0, 1}
            and abs(rows[:, 2].sum() - 1) < 1e-6
        ):
            raise bcs.InputError(
                "a prior's table must have rows of (0 or 1, a default value of at least 0, a probability), "
                f"with probabilities that sum to 1, not {rows.tolist()}"
            )
        value, default, probability = rows[rows[:, 2] > 0].T
        return cls(value, default, probability / probability.sum())

    @property
    def density(self) -> float:
        return min(1.0, float(self.probability @ self.value))
