"""The compiled depth-first walk over a lattice's points."""

import numpy as np

import bcs

LEVEL, TICKET = 0, 1  # the entries of a walker's `cursor`
COEFFICIENT, STRIDE, DISTANCE = 0, 1, 2  # the rows of its `path`


@bcs.compiled(nogil=True, fastmath=True, error_model="numpy")
def walk(
    steps: np.ndarray,
    squares: np.ndarray,
    axes: np.ndarray,
    bits: np.ndarray,
    starts: np.ndarray,
    bounds: np.ndarray,
    margin: float,
    split: int,
    lanes: int,
    cursor: np.ndarray,
    path: np.ndarray,
    centres: np.ndarray,
    projections: np.ndarray,
    leaves: np.ndarray,
    quota: int,
) -> tuple[int, int]:
    """Resume a Schnorr-Euchner walk for `quota` nodes. Returns how many it took, and the leaves it stored.

    Row k of `centres` and `projections` belongs to the partial vector w that fixes levels k and above: its
    Gram-Schmidt coefficients, and its coordinates along the box's edges. If w is the projection of a point
    of the box, then |w|^2 is at most the sum of those coordinates' sizes, so other nodes are cut.
    So are those that leave an entry of x outside {0, 1} for good: `bits` has a row for each entry, and
    `starts` marks the rows that each level is the last to move.
    Of the nodes at level `split`, a walker enters one in every `lanes`.
    """
    one = np.uint64(1)  # unsigned indices spare the checks for negative ones
    top, level, ticket = np.uint64(len(squares)), np.uint64(cursor[LEVEL]), cursor[TICKET]
    nodes = found = 0
    while level < top and nodes < quota and found < len(leaves):
        above = level + one
        coefficient = path[COEFFICIENT, level]
        offset = coefficient + centres[above, level]
        distance = path[DISTANCE, above] + offset * offset * squares[level]
        if distance > bounds[level]:
            level = above
        else:
            nodes += 1
            reach = projections.dtype.type(0)
            for j in range(axes.shape[1]):
                projection = projections[above, j] + offset * axes[level, j]
                projections[level, j] = projection
                reach += abs(projection)
            enter = distance <= reach + margin
            row = starts[level]
            while enter and row < starts[above]:
                bit = bits[row, top]
                for j in range(level, top):
                    bit += bits[row, j] * path[COEFFICIENT, j]
                enter = bit == 0 or bit == 1
                row += 1
            if enter and level == split:
                enter = ticket == 0
                ticket = lanes - 1 if enter else ticket - 1
            if enter and level == 0:
                for j in range(len(squares)):
                    leaves[found, j] = path[COEFFICIENT, j]
                found += 1
            elif enter:
                for j in range(steps.shape[1]):
                    centres[level, j] = centres[above, j] + coefficient * steps[level, j]
                path[DISTANCE, level] = distance
                below = level - one
                centre = -(centres[above, below] + coefficient * steps[level, below])
                nearest = np.rint(centre)
                path[COEFFICIENT, below] = nearest
                path[STRIDE, below] = 1 if centre >= nearest else -1
                level = below
                continue
        stride = path[STRIDE, level]
        path[COEFFICIENT, level] += stride
        path[STRIDE, level] = -stride - (1 if stride > 0 else -1)
    cursor[LEVEL], cursor[TICKET] = level, ticket
    return nodes, found
