"""Finds a few columns that cancel, to A's own precision: zero, equal and dependent columns."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bcs.core.precision import EPSILON
from bcs.core.sensing import Sensing

PROBES = 4
MOST = 32  # moves returned
CROWD = 32  # sums that may lie within one tolerance of each other by chance


def null_moves(sensing: Sensing) -> list[np.ndarray]:
    """Integer vectors d of at most four entries with A d = 0.

    The columns are projected on a random direction, and sums of two are sorted, so that two sums which
    cancel end up side by side. That covers any four columns up to N = 512, any three up to 2,048, and
    any two beyond that or when A has too few digits to tell so many sums apart.
    """
    n, weights = sensing.n, sensing.row_weights
    probes = np.random.default_rng(0).standard_normal((PROBES, sensing.m)) * weights
    shadows = np.asarray(probes @ sensing.A)
    relative = (sensing.precision.relative + 8 * EPSILON) * np.sqrt(sensing.m / n)
    tolerance = 6 * (relative + sensing.precision.absolute * np.linalg.norm(weights))
    turned = np.where(shadows[0] < 0, -1.0, 1.0)
    # A zero column makes single columns sums too. An odd count lets rotations pair any two exactly once.
    width = n + 1 | 1
    padded = np.zeros((PROBES, width))
    padded[:, :n] = shadows * turned
    padded[:, n + 1 :] = np.pi * padded.max(initial=1)

    crowded = n * n * tolerance > CROWD * np.sqrt(sensing.m / n)
    signs = () if crowded or n > 2048 else (1,) if n > 512 else (1, -1)
    sums = _pair_sums(padded[0], signs)
    ordered = np.sort(sums)
    close = np.flatnonzero(ordered[1:] - ordered[:-1] <= tolerance)
    if not close.size:
        return []

    def terms(index: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The two columns behind each sum, and their coefficients."""
        if not signs:
            return index, index, np.ones(len(index)), np.zeros(len(index))
        which, place = np.divmod(index, width * (width // 2))
        first, second = place % width, (place % width + place // width + 1) % width
        sign = np.array(signs)[which]
        outer = np.where(padded[0, second] + sign * padded[0, first] < 0, -1, 1)
        return first, second, outer * sign, outer

    order = np.argsort(sums)
    second = _pair_sums(padded[1], signs)[order]
    moves: dict[bytes, np.ndarray] = {}
    for offset in range(1, 4 * CROWD):
        close = close[close + offset < len(ordered)]
        close = close[ordered[close + offset] - ordered[close] <= tolerance]
        if not close.size or moves:
            break
        twice = close[np.abs(second[close + offset] - second[close]) <= tolerance]
        if not twice.size:
            continue
        left, right = terms(order[twice]), terms(order[twice + offset])
        columns = np.array([*left[:2], *right[:2]])
        factors = np.array([*left[2:], -right[2], -right[3]])
        cancels = np.all(np.abs((padded[:, columns] * factors).sum(axis=1)) <= tolerance, axis=0)
        for k in np.flatnonzero(cancels)[: MOST * 8]:
            move = np.bincount(columns[:, k], factors[:, k], width)[:n] * turned
            if move.any() and np.linalg.norm(sensing.A @ move * weights) <= tolerance:
                moves[(move * np.sign(move[move != 0][0]) + 0.0).tobytes()] = move
            if len(moves) == MOST:
                break
    return list(moves.values())


def _pair_sums(values: np.ndarray, signs: tuple[int, ...]) -> np.ndarray:
    if not signs:
        return np.abs(values)
    rotations = sliding_window_view(np.tile(values, 2), len(values))[1 : len(values) // 2 + 1]
    sums = (rotations + np.multiply.outer(signs, values)[:, None, :]).ravel()
    return np.abs(sums, out=sums)
