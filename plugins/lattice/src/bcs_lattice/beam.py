"""A quick look for close lattice points, which needs no compiled code."""

import numpy as np


def closest(lower: np.ndarray, target: np.ndarray, width: int) -> np.ndarray:
    """Coefficients z that make `target + z @ lower` short, for a triangular basis.

    Level by level, each partial vector goes on to its two nearest planes, and the shortest `width` stay.
    """
    lengths = np.diag(lower)
    columns, offsets = (lower / lengths).T.copy(), target / lengths
    coefficients, distances = np.zeros((1, len(lower))), np.zeros(1)
    for level in reversed(range(len(lower))):
        centres = coefficients @ columns[level] + offsets[level]
        below = np.floor(centres)
        planes = np.array([below, below + 1])
        distances = (distances + ((centres - planes) * lengths[level]) ** 2).ravel()
        kept = distances.argpartition(min(width, len(distances)) - 1)[:width]
        coefficients, distances = coefficients.take(kept % len(centres), axis=0), distances[kept]
        coefficients[:, level] = -planes.take(kept)
    return coefficients
