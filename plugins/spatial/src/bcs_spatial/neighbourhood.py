"""The couplings of a pixel to all those near it, and how they are learned.

Couplings that turn negative with distance make a bend cost more than its length. Rings of neighbours at one
distance share a coupling, so the same few numbers can favour round outlines, or straight ones with corners.
"""

from functools import cache

import numpy as np

# By the number of axes: the largest squared distance in each ring, and the couplings to start from.
RINGS = {1: (1,), 2: (1, 2, 4, 5, 10, 18), 3: (1, 2, 3, 6)}
FIRST_COUPLINGS = {1: (3.0,), 2: (2.0, 1.2, -0.2, 0.3, -0.05, -0.17), 3: (0.7, 0.3, 0.1, -0.05)}
# How firmly the couplings keep to their last values and to their first, against the evidence of one picture.
INERTIA, ANCHOR, LONGEST_STEP = 2.0, 0.1, 0.3
MOST_EXAMPLES = 20_000  # pixels that are learned from


class Neighbourhood:
    """The picture lies in a larger array, whose margin of zeros stands for missing neighbours."""

    def __init__(self, shape: tuple[int, int, int]) -> None:
        self.axes = max(sum(side > 1 for side in shape), 1)
        limits = np.array(RINGS[self.axes])
        reaches = [int(limits[-1] ** 0.5) * (side > 1) for side in shape]
        padded = [side + 2 * reach for side, reach in zip(shape, reaches, strict=True)]
        self.size = int(np.prod(padded))
        inside = tuple(slice(reach, reach + side) for side, reach in zip(shape, reaches, strict=True))
        self.places = np.arange(self.size).reshape(padded)[inside].ravel()

        steps = np.indices([2 * reach + 1 for reach in reaches]).reshape(3, -1).T - reaches
        squares = np.vecdot(steps, steps)
        kept = (squares > 0) & (squares <= limits[-1])
        self.offsets = steps[kept] @ [padded[1] * padded[2], padded[2], 1]
        self.rings = np.searchsorted(limits, squares[kept])

    @staticmethod
    @cache
    def of(shape: tuple[int, int, int]) -> "Neighbourhood":
        return Neighbourhood(shape)

    def first_couplings(self, stated: float | None) -> np.ndarray:
        """One for each ring, and last a field. A stated coupling is of the nearest ring alone."""
        couplings = np.array([*FIRST_COUPLINGS[self.axes], 0])
        return couplings if stated is None else stated * (np.arange(len(couplings)) == 0)


def learned(couplings: np.ndarray, first: np.ndarray, sums: np.ndarray, bits: np.ndarray) -> np.ndarray:
    """A Newton step towards the couplings that best predict each bit from the sums of its rings."""
    features = sums * (2 * bits[:, None] - 1)
    missed = 1 / (1 + np.exp(np.clip(features @ couplings, -30, 30)))
    curvature = features.T * np.minimum(missed, 0.25) @ features + (INERTIA + ANCHOR) * np.eye(len(first))
    step = np.linalg.solve(curvature, missed @ features - ANCHOR * (couplings - first))
    return couplings + step / max(np.abs(step).max() / LONGEST_STEP, 1)
