"""Finds a few columns that cancel, to A's own precision: zero, equal and dependent columns.

The columns are projected on a random direction, and sums of two are sorted, so that two sums which cancel
end up side by side. Further projections weed out coincidences.
"""

from typing import NamedTuple

import numpy as np

from bcs.core.precision import EPSILON
from bcs.core.sensing import Sensing

PROBES = 4
MOST = 32  # moves returned
CROWD = 32  # sums that may lie within one tolerance of each other by chance
ANY_FOUR, ANY_THREE = 512, 2048  # unknowns up to which so many columns are tried together
BUCKETS = 2**18


class Sums(NamedTuple):
    """Each stands for column `larger` plus `sign` times column `smaller`. Column 0 is a zero that we add."""

    larger: np.ndarray
    smaller: np.ndarray
    sign: np.ndarray

    def of(self, values: np.ndarray) -> np.ndarray:
        return values[..., self.larger] + self.sign * values[..., self.smaller]

    def at(self, index: np.ndarray) -> "Sums":
        return Sums(*(each[index] for each in self))


def null_moves(sensing: Sensing) -> list[np.ndarray]:
    """Integer vectors d of at most four entries with A d = 0."""
    n, weights = sensing.n, sensing.row_weights
    shadows = np.asarray(
        (np.random.default_rng(0).standard_normal((PROBES, sensing.m)) * weights) @ sensing.A
    )
    typical = np.sqrt(sensing.m / n)
    relative = (sensing.precision.relative + 8 * EPSILON) * typical
    tolerance = 6 * (relative + sensing.precision.absolute * np.linalg.norm(weights))
    turned, ranked = np.where(shadows[0] < 0, -1.0, 1.0), np.argsort(np.abs(shadows[0]))
    shadows = np.column_stack([np.zeros(PROBES), (shadows * turned)[:, ranked]])

    sums = _candidates(shadows[0], tolerance, is_crowded=n * n * tolerance > CROWD * typical)
    values = sums.of(shadows[0])
    if not (np.diff(np.sort(values)) <= tolerance).any():
        return []
    sums = sums.at(np.argsort(values))
    first, second = sums.of(shadows[:2])

    close = np.arange(len(first))
    moves: dict[bytes, np.ndarray] = {}
    for offset in range(1, 4 * CROWD):
        close = close[close + offset < len(first)]
        close = close[first[close + offset] - first[close] <= tolerance]
        pairs = close[np.abs(second[close + offset] - second[close]) <= tolerance]
        gaps = sums.at(pairs).of(shadows) - sums.at(pairs + offset).of(shadows)
        for k in pairs[np.all(np.abs(gaps) <= tolerance, axis=0)][: 8 * MOST]:
            both = sums.at(np.array([k, k + offset]))
            move = np.zeros(n)
            move[ranked] = np.bincount([*both.larger, *both.smaller], [1, -1, *both.sign * [1, -1]], n + 1)[
                1:
            ]
            move *= turned
            if move.any() and len(moves) < MOST and np.linalg.norm(sensing.A @ move * weights) <= tolerance:
                moves[(move * np.sign(move[move != 0][0]) + 0.0).tobytes()] = move
        if moves or not close.size:
            break
    return list(moves.values())


def _candidates(values: np.ndarray, tolerance: float, is_crowded: bool) -> Sums:
    """Single columns, and the sums of two that can be afforded. `values` rise from 0."""
    count = len(values)
    larger, smaller, sign = np.arange(count), np.zeros(count, int), np.ones(count, int)
    if is_crowded or count > ANY_THREE + 1:
        return Sums(larger, smaller, sign)
    if count <= ANY_FOUR + 1:
        rows, columns = np.nonzero(np.tri(count - 1, k=-1, dtype=bool))
        pairs = np.tile(rows + 1, 2), np.tile(columns + 1, 2), np.repeat([1, -1], len(rows))
    else:
        rows, columns = _near_a_third(values[1:], tolerance)
        pairs = rows + 1, columns + 1, np.ones(len(rows), int)
    return Sums(*map(np.concatenate, zip((larger, smaller, sign), pairs, strict=True)))


def _near_a_third(values: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """The pairs whose sum falls in a bucket beside that of a single value."""
    buckets = (values / max(tolerance, values[-1] / BUCKETS)).astype(np.intp)
    taken = np.zeros(2 * buckets[-1] + 4, bool)
    taken[np.maximum(buckets[:, None] + np.arange(-2, 2), 0)] = True
    found = []
    for start in range(0, len(values), 32):
        hits = np.flatnonzero(taken.take(buckets[start : start + 32, None] + buckets[: start + 32]))
        rows, columns = np.divmod(hits, min(start + 32, len(values)))
        found.append(np.stack([rows + start, columns])[:, columns < rows + start])
    rows, columns = np.hstack(found)
    return rows, columns
