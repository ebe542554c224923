"""Splits a schedule into stages, each on the narrowest integers that its temperatures allow."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from bcs_sa_numba import kernel

# How many times the temperature must exceed the effect of rounding on a field. Bytes are used close to their
# limit for many sweeps, and so need more.
MARGIN, BYTE_MARGIN = 4, 6
BYTES_PAY = 500  # unknowns from which memory traffic is the limit
BYTE, SHORT, LONG = map(np.dtype, (np.int8, np.int16, np.int32))


@dataclass(frozen=True)
class Stage:
    couplings: np.ndarray
    linear: np.ndarray
    temperatures: np.ndarray  # of the whole schedule, in this stage's steps
    sweeps: range


def split(matrix: np.ndarray, bound: float, temperatures: np.ndarray, coldest: float) -> list[Stage]:
    """Temperatures fall. Those below `coldest` are a quench, which needs no finer steps."""
    n = len(matrix)
    blur = (n / 48 + 1) ** 0.5  # of a field, in steps

    def stage(step: float, coupling: np.dtype, field: np.dtype, sweeps: range) -> Stage:
        return Stage(
            *kernel.pack(matrix, step, coupling, field), (temperatures / step).astype(np.float32), sweeps
        )

    stages, hot = [], 0
    short_step = bound / max(32_000 - n, 1)
    if n >= BYTES_PAY:
        byte_step = max(
            short_step, max(np.abs(row[i + 1 :]).max(initial=0) for i, row in enumerate(matrix)) * 2 / 127
        )
        hot = int(np.count_nonzero(temperatures > BYTE_MARGIN * byte_step * blur))
        stages = [stage(byte_step, BYTE, SHORT, range(hot))] if hot else []
    rest = range(hot, len(temperatures))
    if MARGIN * short_step * blur < coldest:
        return [*stages, stage(short_step, SHORT, SHORT, rest)]
    return [*stages, stage(bound / 1e9, LONG, LONG, rest)]


@cache
def compile_all() -> None:
    for types in (BYTE, SHORT), (SHORT, SHORT), (LONG, LONG):
        model = kernel.pack(np.eye(1), kernel.field_bound(np.eye(1)), *types)
        kernel.sweep(*model, kernel.random_states(0, 1, 1), np.zeros(1, np.float32), 0, 0, 0)
