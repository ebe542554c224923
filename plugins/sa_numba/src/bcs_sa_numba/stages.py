"""Splits a schedule into stages, each on the narrowest integers that its temperatures allow."""

from dataclasses import dataclass
from functools import cache

import numpy as np

import bcs
from bcs_sa_numba import kernel
from bcs_sa_numba.lanes import PANEL

# How many times the temperature must exceed the effect of rounding on a field. Bytes are used close to their
# limit for many sweeps, and so need more.
MARGIN, BYTE_MARGIN = 4, 6
BYTES_PAY = 500  # unknowns from which memory traffic is the limit
ENTRY_SECONDS = 5e-9  # nominal, in a pass over the matrix
BYTE, SHORT, LONG = map(np.dtype, (np.int8, np.int16, np.int32))


@dataclass(frozen=True)
class Stage:
    couplings: np.ndarray
    linear: np.ndarray
    temperatures: np.ndarray  # of the whole schedule, in this stage's steps
    sweeps: range


def bounds(matrix: np.ndarray, ctx: bcs.Context) -> tuple[float, float]:
    """The most that any flip can cost, and the largest coupling."""
    rows = bcs.blocks(len(matrix), ENTRY_SECONDS * len(matrix), ctx)
    fields, couplings = zip(*(kernel.bounds(matrix, block.start, block.stop) for block in rows), strict=True)
    return max(fields) or 1.0, max(couplings)


def pack(
    matrix: np.ndarray, step: float, coupling: np.dtype, field: np.dtype, ctx: bcs.Context
) -> tuple[np.ndarray, np.ndarray]:
    n = len(matrix)
    width = -(-n // PANEL) * PANEL
    spare = np.empty(n * width + 64, coupling)
    for block in bcs.blocks(len(spare), ENTRY_SECONDS, ctx):
        spare[block] = 0  # in order, because fresh memory is slow to touch, and one row is in every panel
    couplings = spare[-spare.ctypes.data % 64 // spare.itemsize :][: n * width]  # from a cache line's start
    linear = np.full(width, np.iinfo(field).max, field)  # padding never flips
    for block in bcs.blocks(n, ENTRY_SECONDS * n, ctx):
        kernel.pack(matrix, step, couplings, linear, block.start, block.stop)
    return couplings, linear


def split(
    matrix: np.ndarray,
    bound: float,
    largest: float,
    temperatures: np.ndarray,
    coldest: float,
    ctx: bcs.Context,
) -> list[Stage]:
    """Temperatures fall. Those below `coldest` are a quench, which needs no finer steps."""
    n = len(matrix)
    blur = (n / 48 + 1) ** 0.5  # of a field, in steps

    def stage(step: float, coupling: np.dtype, field: np.dtype, sweeps: range) -> Stage:
        return Stage(
            *pack(matrix, step, coupling, field, ctx), (temperatures / step).astype(np.float32), sweeps
        )

    stages, hot = [], 0
    short_step = bound / max(32_000 - n, 1)
    if n >= BYTES_PAY:
        byte_step = max(short_step, largest * 2 / 127)
        hot = int(np.count_nonzero(temperatures > BYTE_MARGIN * byte_step * blur))
        stages = [stage(byte_step, BYTE, SHORT, range(hot))] if hot else []
    rest = range(hot, len(temperatures))
    if MARGIN * short_step * blur < coldest:
        return [*stages, stage(short_step, SHORT, SHORT, rest)]
    return [*stages, stage(bound / 1e9, LONG, LONG, rest)]


@cache
def compile_all() -> None:
    ctx, states = bcs.Context(), np.zeros((1, 1), np.int8)
    kernel.randomise(states, 0, 0)
    for types in (BYTE, SHORT), (SHORT, SHORT), (LONG, LONG):
        model = pack(np.eye(1), bounds(np.eye(1), ctx)[0], *types, ctx)
        kernel.sweep(*model, states, np.zeros(1, np.float32), 0, 0, 0)
