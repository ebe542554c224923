"""Metropolis sweeps over a dense QUBO, in integers, so that the cached fields never drift.

Flipping bit i costs field[i], or -field[i] if it is set, and is accepted if that is at most T times an
exponential variate. One vector comparison finds the next accepted flip among 64 bits, so rejections cost
almost nothing. Reads take turns through a queue, which hides each flip's latency and leaves the processor
no branch to mispredict. A flip updates only its own panel of 128 fields, and is logged; the other panels
catch up on the log when their turn comes.
"""

import numpy as np
from numba import njit

import bcs
from bcs_sa_numba.lanes import (
    PANEL,
    WIDTH,
    add_logged_rows,
    add_scaled,
    at_most,
    draw_exponentials,
    lowest_bit,
)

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


@bcs.compiled(nogil=True, fastmath=True)
def bounds(matrix: np.ndarray, first: int, last: int) -> tuple[float, float]:
    """The most that a flip can cost, and the largest coupling, in the rows from `first` to `last`."""
    field = coupling = 0.0
    for i in range(first, last):
        row, total, size = matrix[i], 0.0, 0.0
        for j in range(len(row)):
            total += row[j]
            size += abs(row[j])
        field = max(field, abs(total) + size - abs(row[i]))
        for value in row[i + 1 :]:
            coupling = max(coupling, abs(value))
    return field, coupling


@bcs.compiled(nogil=True, fastmath=True)
def pack(
    matrix: np.ndarray, step: float, couplings: np.ndarray, linear: np.ndarray, first: int, last: int
) -> None:
    """Fill in some rows of `couplings`, as [panel, row, column in the panel], and of `linear`, in steps."""
    n = len(matrix)
    for i in range(first, last):
        exact, rounded = 0.0, np.int64(0)
        for start in range(0, n, PANEL):
            source, row = matrix[i, start : start + PANEL], couplings[start * n + i * PANEL :]
            for j in range(len(source)):
                # A coupling may wrap around in its type. The fields that it sums to do not.
                steps = np.int32(np.rint(source[j] * (2 / step))) if start + j != i else np.int32(0)
                row[j] = steps
                exact += source[j]
                rounded += steps
        # The field is exact with all bits at one half, which halves the effect of rounding.
        linear[i] = np.rint(exact / step - rounded / 2)


@bcs.compiled(nogil=True)
def randomise(states: np.ndarray, seed: int, first_read: int) -> None:
    reads, n = states.shape
    key = _hash(np.uint64(seed), -2)
    for read in range(reads):
        for i in range(n):
            states[read, i] = _hash(key, (first_read + read) * n + i) >> np.uint64(63)


@bcs.compiled(nogil=True)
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
    (reads, n), panels = states.shape, len(linear) // PANEL
    fields = _aligned_zeros(panels * reads * PANEL, linear.dtype)  # [panel, read, column]
    limits = _aligned_zeros(2 * WIDTH, linear.dtype)
    bits = np.zeros((-(-n // WIDTH), reads), np.uint64)
    ring = 2 << int(np.log2(n))  # more than the flips of a sweep
    log = np.empty((reads, ring + 8, 2), np.int32)  # the spare entries keep reads off each other's cache sets
    logged, caught_up = np.zeros(reads, np.int64), np.zeros((panels, reads), np.int64)
    for read in range(reads):
        for panel in range(panels):
            for at in range(0, PANEL, WIDTH):
                add_scaled(fields, (panel * reads + read) * PANEL + at, linear, panel * PANEL + at, 1)
        for i in range(n):
            bits[i // WIDTH, read] |= np.uint64(states[read, i]) << np.uint64(i % WIDTH)
            log[read, logged[read], 0], log[read, logged[read], 1] = i * PANEL, 1
            logged[read] += states[read, i]

    key, shift = _hash(_hash(np.uint64(seed), 0), first_read // WIDTH), first_read % WIDTH
    count = 2 * first_sweep * len(bits)
    queued_reads, queued_flips = np.empty(reads * WIDTH + 1, np.int64), np.empty(reads * WIDTH + 1, np.uint64)
    for temperature in temperatures:
        for block in range(len(bits)):
            panel, inset = block * WIDTH // PANEL, block * WIDTH % PANEL
            own_fields, own_couplings = panel * reads * PANEL, panel * n * PANEL
            draw_exponentials(limits, 0, _hash(key, count), temperature)
            draw_exponentials(limits, WIDTH, _hash(key, count + 1), temperature)
            count += 2

            head = tail = np.uint64(0)
            for read in range(reads):
                own, since = own_fields + read * PANEL, caught_up[panel, read]
                if since < logged[read]:
                    add_logged_rows(
                        fields, own, couplings, own_couplings, log, read, ring, since, logged[read]
                    )
                flips = at_most(fields, own + inset, limits, shift + read, bits[block, read])
                queued_reads[tail], queued_flips[tail] = read, flips
                tail += np.uint64(flips != 0)

            while head < tail:
                read, flips = queued_reads[head], queued_flips[head]
                head += ONE
                index, i = np.uint64(read), lowest_bit(flips)  # an unsigned index needs no sign check
                state = bits[block, index] ^ (ONE << np.uint64(i))
                bits[block, index] = state
                change = 2 * np.int64(state >> np.uint64(i) & ONE) - 1
                own, row = own_fields + read * PANEL, (block * WIDTH + i) * PANEL
                for at in range(0, PANEL, WIDTH):
                    add_scaled(fields, own + at, couplings, own_couplings + row + at, change)
                if panels > 1:
                    entry = np.uint64(logged[index] & (ring - 1))
                    log[index, entry, 0], log[index, entry, 1] = row, change
                    logged[index] += 1
                flips = at_most(fields, own + inset, limits, shift + read, state) & ~(flips ^ (flips - ONE))
                queued_reads[tail], queued_flips[tail] = read, flips
                tail += np.uint64(flips != 0)
            for read in range(reads):
                caught_up[panel, read] = logged[read]

    for read in range(reads):
        for i in range(n):
            states[read, i] = bits[i // WIDTH, read] >> np.uint64(i % WIDTH) & ONE
