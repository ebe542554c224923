"""A quick look for close lattice points, which needs no compiled code."""

import numpy as np

MOST_STEPS = 64  # that are tried in pairs


def closest(lower: np.ndarray, target: np.ndarray, width: int, gap: float) -> np.ndarray:
    """Coefficients z that make `target + z @ lower` short, for a triangular basis.

    Level by level, each partial vector goes on to its two nearest planes, and the shortest `width` stay,
    unless their squared length is more than `gap` beyond the least.
    """
    lengths = np.diag(lower)
    columns, offsets = (lower / lengths).T.copy(), target / lengths
    coefficients, distances = np.zeros((1, len(lower))), np.zeros(1)
    for level in reversed(range(len(lower))):
        centres = coefficients @ columns[level] + offsets[level]
        below = np.floor(centres)
        planes = np.array([below, below + 1])
        distances = (distances + ((centres - planes) * lengths[level]) ** 2).ravel()
        kept = np.flatnonzero(distances <= distances.min() + gap)
        if len(kept) > width:
            kept = distances.argpartition(width - 1)[:width]
        coefficients, distances = coefficients.take(kept % len(centres), axis=0), distances[kept]
        coefficients[:, level] = -planes.take(kept)
    return coefficients


def neighbours(x: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The binary points (x', 1) that one or two of the short steps lead to from x."""
    short = steps[np.abs(steps).max(axis=1) <= 2][:MOST_STEPS]
    moves = np.vstack([short, -short, np.zeros(steps.shape[1])]).astype(np.int8)
    first, second = np.triu_indices(len(moves), 1)
    points = np.append(x, 1).astype(np.int8) + moves[first] + moves[second]
    return points[((points == 0) | (points == 1)).all(axis=1)]
