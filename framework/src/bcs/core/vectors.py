"""Binary vectors by their numbers, for trying all of them."""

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
