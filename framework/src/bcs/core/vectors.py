"""Vectors that depend on their length alone."""

from functools import cache

import numpy as np


def bits_of(numbers: np.ndarray, n: int) -> np.ndarray:
    """A row of n bits for each number, the lowest first."""
    return (numbers[:, None] >> np.arange(n) & 1).astype(float)


@cache
def all_vectors(n: int) -> np.ndarray:
    vectors = bits_of(np.arange(2**n), n)
    vectors.flags.writeable = False
    return vectors


def irregular(n: int) -> np.ndarray:
    """Fixed values between -1 and 1 that serve as random ones, being in no simple ratio to each other."""
    return np.sin(np.arange(1, n + 1) ** 2.0)
