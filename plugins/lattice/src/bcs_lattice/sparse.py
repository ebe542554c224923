"""Meets in the middle to find a signal with few ones, or few zeros, from a single precise equation.

That is too little data for reduction, though it is enough to single out such a signal.
"""

import math
from collections.abc import Iterator

import numpy as np

MOST_SUMS = 2_500_000
SPLITS = 8  # tried for each size; about one in four shares out a signal's ones evenly
MATCH = 8  # errors


def few_ones(terms: np.ndarray, total: float, rng: np.random.Generator) -> Iterator[tuple[float, np.ndarray]]:
    """Efforts, each with rows (x, 1) for which `terms @ x` is about `total`. The error's unit is 1."""
    n = len(terms)
    nothing = np.empty((0, n + 1))
    for most in range(1, n // 2):
        count = math.comb(n - n // 2, most)
        if count > MOST_SUMS or count**2 * MATCH > np.linalg.norm(terms):
            return
        effort = 1e-4 + 1.5e-8 * count
        for _ in range(SPLITS):
            halves = np.array_split(rng.permutation(n), 2)
            sums, ordered = [], []
            for half in halves:
                sums.append(subset_sums(terms[half], most))
                ordered.append(np.sort(sums[-1]))
                yield effort, nothing
            left, right = ordered
            for bit, target in ((1, total), (0, terms.sum() - total)):
                wanted = target - MATCH - right[::-1]
                nearest = left.take(left.searchsorted(wanted), mode="clip")
                gaps = np.abs(nearest - wanted - MATCH)
                best = gaps.argmin()
                points = nothing
                if gaps[best] <= MATCH:
                    points = np.append(np.full(n, 1.0 - bit), 1)[None]
                    for half, values, value in zip(
                        halves, sums, (nearest[best], right[-1 - best]), strict=True
                    ):
                        points[0, half[subset(int((values == value).argmax()), len(half))]] = bit
                yield effort, points


def subset_sums(terms: np.ndarray, most: int) -> np.ndarray:
    """The sums of up to `most` terms: by size, and then in colexicographic order."""
    layers = [np.zeros(1)]
    for size in range(most):
        layers.append(
            np.concatenate([layers[-1][: math.comb(j, size)] + term for j, term in enumerate(terms)])
        )
    return np.concatenate(layers)


def subset(index: int, n: int) -> list[int]:
    """Which of n terms make up an entry of `subset_sums`."""
    size, members = 0, []
    while index >= math.comb(n, size):
        index -= math.comb(n, size)
        size += 1
    for j in reversed(range(n)):
        if size and index >= math.comb(j, size):
            index -= math.comb(j, size)
            size -= 1
            members.append(j)
    return members
