"""Metropolis sweeps over a dense QUBO, in integers, so that the cached fields never drift.

Flipping bit i costs field[i], or -field[i] if it is set, and is accepted if that is at most T times an
exponential variate. One vector comparison finds the next accepted flip among 64 bits, so rejections cost
almost nothing. Reads take turns through a queue, which hides each flip's latency and leaves the processor
no branch to mispredict.
"""

import numpy as np
from numba import njit

from bcs_sa_numba.lanes import WIDTH, add_scaled, at_most, draw_exponentials, lowest_bit

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
ONE = np.uint64(1)


@njit(inline="always")
def _hash(key: np.uint64, count: int) -> np.uint64:
    """The output of SplitMix64 at a given count."""
    word = key + np.uint64(count + 1) * GOLDEN
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@njit(inline="always")
def _aligned_zeros(size: int, dtype: np.dtype) -> np.ndarray:
    """Zeros that start on a cache line."""
    spare = np.zeros(size + 64, dtype)
    skip = (-np.int64(spare.ctypes.data) % 64) // spare.itemsize
    return spare[skip : skip + size]


@njit(cache=True, nogil=True, fastmath=True)
def field_bound(matrix: np.ndarray) -> float:
    """The most that any flip can cost."""
    bound = 0.0
    for i in range(len(matrix)):
        row, total, size = matrix[i], 0.0, 0.0
        for j in range(len(row)):
            total += row[j]
            size += abs(row[j])
        bound = max(bound, abs(total) + size - abs(row[i]))
    return bound


@njit(cache=True, nogil=True, fastmath=True)
def pack(matrix: np.ndarray, step: float, coupling: np.dtype, field: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    """Couplings and linear terms in whole steps, with each row padded to whole blocks."""
    n = len(matrix)
    width = -(-n // WIDTH) * WIDTH
    couplings = _aligned_zeros(n * width, coupling)
    linear = np.full(width, np.iinfo(field).max, field)  # padding never flips
    for i in range(n):
        source, row = matrix[i], couplings[i * width : i * width + n]
        exact, rounded = 0.0, 0
        for j in range(n):
            row[j] = np.int32(np.rint(source[j] * (2 / step)))
            exact += source[j]
            rounded += row[j]
        rounded -= row[i]
        row[i] = 0
        # The field is exact with all bits at one half, which halves the effect of rounding.
        linear[i] = np.rint(exact / step - rounded / 2)
    return couplings, linear


@njit(cache=True, nogil=True)
def random_states(seed: int, reads: int, n: int) -> np.ndarray:
    states = np.empty((reads, n), np.int8)
    key = _hash(np.uint64(seed), -2)
    for read in range(reads):
        for i in range(n):
            states[read, i] = _hash(key, read * n + i) >> np.uint64(63)
    return states


@njit(cache=True, nogil=True)
def sweep(
    couplings: np.ndarray,
    linear: np.ndarray,
    states: np.ndarray,
    temperatures: np.ndarray,
    seed: int,
    first_read: int,
    first_sweep: int,
) -> None:
    """Advance reads of one team of 64 by a sweep at each temperature.

    A team draws 128 fresh variates for a block, and its r-th read uses those from r on. So every read is an
    exact Markov chain, and its path does not depend on which other reads are run with it.
    """
    (reads, n), width = states.shape, len(linear)
    fields, limits = _aligned_zeros(reads * width, linear.dtype), _aligned_zeros(2 * WIDTH, linear.dtype)
    bits = np.zeros((width // WIDTH, reads), np.uint64)
    for read in range(reads):
        for at in range(0, width, WIDTH):
            add_scaled(fields, read * width + at, linear, at, 1)
        for i in range(n):
            bits[i // WIDTH, read] |= np.uint64(states[read, i]) << np.uint64(i % WIDTH)
            for at in range(0, width * states[read, i], WIDTH):
                add_scaled(fields, read * width + at, couplings, i * width + at, 1)

    key, shift = _hash(_hash(np.uint64(seed), 0), first_read // WIDTH), first_read % WIDTH
    count = 2 * first_sweep * len(bits)
    queued_reads, queued_flips = np.empty(reads * WIDTH + 1, np.int64), np.empty(reads * WIDTH + 1, np.uint64)
    for temperature in temperatures:
        for block in range(len(bits)):
            start = block * WIDTH
            draw_exponentials(limits, 0, _hash(key, count), temperature)
            draw_exponentials(limits, WIDTH, _hash(key, count + 1), temperature)
            count += 2
            head = tail = np.uint64(0)
            for read in range(reads):
                flips = at_most(fields, read * width + start, limits, shift + read, bits[block, read])
                queued_reads[tail], queued_flips[tail] = read, flips
                tail += np.uint64(flips != 0)
            while head < tail:
                read, flips = queued_reads[head], queued_flips[head]
                head += ONE
                i = lowest_bit(flips)
                state = bits[block, np.uint64(read)] ^ (ONE << np.uint64(i))
                bits[block, np.uint64(read)] = state
                change = 2 * np.int64(state >> np.uint64(i) & ONE) - 1
                own, row, at = read * width, (start + i) * width, 0
                while at < width:
                    add_scaled(fields, own + at, couplings, row + at, change)
                    at += WIDTH
                flips = at_most(fields, own + start, limits, shift + read, state) & ~(flips ^ (flips - ONE))
                queued_reads[tail], queued_flips[tail] = read, flips
                tail += np.uint64(flips != 0)

    for read in range(reads):
        for i in range(n):
            states[read, i] = bits[i // WIDTH, read] >> np.uint64(i % WIDTH) & ONE
