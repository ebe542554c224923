"""LLL with deep insertions, compiled, for the bulk of the swaps in a large basis.

It rotates a triangular basis in floating point. fpylll works on integers and recomputes each changed row's
Gram-Schmidt coefficients, which takes several times as long for a swap.
"""

import numpy as np

import bcs

DEPTH = 8  # places that a row may move forward at once
DELTA = 0.99  # an insertion must shrink the potential by this factor


@bcs.compiled(nogil=True, fastmath=True, error_model="numpy")
def insert(lower: np.ndarray, transform: np.ndarray, quota: int) -> int:
    """Reduce `lower` in place, and do the same to the rows of `transform`. Returns the swaps it took.

    Each row moves to the place where the product of the leading Gram determinants falls the most.
    """
    one = np.uint64(1)  # unsigned indices spare the checks for negative ones
    size, row, swaps = np.uint64(len(lower)), one, 0
    while row < size and swaps < quota:
        place = level = row
        square, change, least = lower[row, row] ** 2, 1.0, DELTA
        while level > 0 and (place == row or row - level < DEPTH):
            level -= one
            length = lower[level, level]
            if abs(lower[row, level]) > 0.51 * abs(length):
                multiple = np.rint(lower[row, level] / length)
                for j in range(level + one):
                    lower[row, j] -= multiple * lower[level, j]
                for j in range(size):
                    transform[row, j] -= multiple * transform[level, j]
            if row - level <= DEPTH:
                square += lower[row, level] ** 2
                change *= square / length**2
                if change < least:
                    place, least = level, change
        if place == row:
            row += one
            continue
        while row > place:
            before = row - one
            for j in range(row + one):
                lower[before, j], lower[row, j] = lower[row, j], lower[before, j]
            for j in range(size):
                transform[before, j], transform[row, j] = transform[row, j], transform[before, j]
            scale = 1 / np.sqrt(lower[before, before] ** 2 + lower[before, row] ** 2)
            cosine, sine = lower[before, before] * scale, lower[before, row] * scale
            for i in range(before, size):
                left, right = lower[i, before], lower[i, row]
                lower[i, before], lower[i, row] = cosine * left + sine * right, cosine * right - sine * left
            lower[before, row] = 0
            row, swaps = before, swaps + 1
        row = max(row, one)
    return swaps
