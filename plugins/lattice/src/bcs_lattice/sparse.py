"""Meets in the middle to find a signal with few ones, or few zeros, from a single precise equation.

That is too little data for reduction, though it is enough to single out such a signal.
"""

import math
from collections.abc import Iterator

import numpy as np

Stretch = tuple[float, np.ndarray]  # an effort, and the rows (x, 1) that it found

MOST_SUMS = 2_500_000
SPLITS = 8  # tried for each size; about one in four shares out a signal's ones evenly
CHUNK = 2**19  # sums looked up in one step
MATCH = 8  # errors


def few_ones(terms: np.ndarray, total: float, rng: np.random.Generator) -> Iterator[Stretch]:
    """Looks for an x at which `terms @ x` is about `total`, in units of the error."""
    n = len(terms)
    for most in range(1, n // 2):
        count = math.comb(n - n // 2, most)
        if count > MOST_SUMS or count**2 * MATCH > np.linalg.norm(terms):
            return
        for _ in range(SPLITS):
            yield from _meet(terms, total, np.array_split(rng.permutation(n), 2), most)


def _meet(terms: np.ndarray, total: float, halves: list[np.ndarray], most: int) -> Iterator[Stretch]:
    """Tries every x with up to `most` ones in each half, or as many zeros."""
    nothing = np.empty((0, len(terms) + 1))
    sums, ordered = [], []
    for half in halves:
        sums.append(subset_sums(terms[half], most))
        ordered.append(np.sort(sums[-1]))
        yield 1e-4 + 1.5e-8 * len(sums[-1]), nothing
    lefts, rights = ordered
    for chunk in np.array_split(rights[::-1], len(rights) // CHUNK + 1):
        for bit, target in ((1, total), (0, terms.sum() - total)):
            nearest = lefts.take(lefts.searchsorted(target - MATCH - chunk), mode="clip")
            gaps = np.abs(nearest + chunk - target)
            best, points = gaps.argmin(), nothing
            if gaps[best] <= MATCH:
                points = np.append(np.full(len(terms), 1.0 - bit), 1)[None]
                for half, values, value in zip(halves, sums, (nearest[best], chunk[best]), strict=True):
                    points[0, half[subset(int((values == value).argmax()), len(half))]] = bit
            yield 1e-4 + 2e-8 * len(chunk), points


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
