"""Joseph's projector: a ray takes one step for each column, and interpolates between two rows.

The picture is held twice with a border of zeros, the second time transposed for the steep rays. At step k,
a ray is at the row `start + slope * k` of its side.
"""

import numpy as np

import bcs

kernel = bcs.compiled(nogil=True, fastmath={"reassoc", "contract"})
ONE = np.uint64(1)  # unsigned indices spare numba the test for negative ones


@kernel
def steps(start: float, slope: float, size: int) -> tuple[int, int]:
    """The steps at which the ray is within the border."""
    low, high = 1e-9, size + 1 - 1e-9
    if abs(slope) < 1e-14:
        return 0, size if low < start < high else 0
    a, b = (low - start) / slope, (high - start) / slope
    return int(min(max(np.ceil(min(a, b)), 0), size)), int(min(max(np.floor(max(a, b)) + 1, 0), size))


@kernel
def project(sides: np.ndarray, rays: np.ndarray) -> np.ndarray:
    sums = np.empty(len(rays))
    for ray in range(len(rays)):
        side, start, slope, length = rays[ray]
        picture, total = sides[int(side)], 0.0
        first, last = steps(start, slope, picture.shape[1])
        for k in range(first, last):
            at = start + slope * k
            whole = int(at)
            row, column = np.uint64(whole), np.uint64(k)
            total += picture[row, column] + (at - whole) * (picture[row + ONE, column] - picture[row, column])
        sums[ray] = total * length
    return sums


@kernel
def back_project(sums: np.ndarray, rays: np.ndarray, sides: np.ndarray) -> None:
    for ray in range(len(rays)):
        side, start, slope, length = rays[ray]
        picture, value = sides[int(side)], sums[ray] * length
        first, last = steps(start, slope, picture.shape[1])
        for k in range(first, last):
            at = start + slope * k
            whole = int(at)
            row, column, part = np.uint64(whole), np.uint64(k), (at - whole) * value
            picture[row, column] += value - part
            picture[row + ONE, column] += part


@kernel
def entries(rays: np.ndarray, support: np.ndarray, room: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The same weights times the support's, as the three arrays of a CSR matrix of at most `room` entries."""
    values, pixels = np.empty(room), np.empty(room, np.int32)
    ends, count, size = np.zeros(len(rays) + 1, np.int32), 0, len(support)
    for ray in range(len(rays)):
        side, start, slope, length = rays[ray]
        first, last = steps(start, slope, size)
        for k in range(first, last):
            at = start + slope * k
            for near in range(max(int(at), 1), min(int(at) + 1, size) + 1):
                row, column = (k, near - 1) if side else (near - 1, k)
                share = (1 - abs(at - near)) * support[row, column]
                if abs(share) > 1e-12:
                    values[count], pixels[count] = share * length, row * size + column
                    count += 1
        ends[ray + 1] = count
    return values[:count], pixels[:count], ends
