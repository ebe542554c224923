"""Gibbs sweeps for a team of 64 chains, which lie side by side in the last axis of every array."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

import bcs
from bcs_sa_numba.lanes import FLOATS, WIDTH, Typed, intrinsic, splat

FUSED = ("contract",)


def _data(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """The arguments, with a pointer to its data in place of each array."""
    return [
        cgutils.create_struct_proxy(kind)(context, builder, value).data
        if isinstance(kind, types.Array)
        else value
        for kind, value in zip(signature.args, args, strict=True)
    ]


def _row(builder: Any, data: Any, index: Any) -> Any:
    return builder.gep(builder.bitcast(data, FLOATS.as_pointer()), [index])


@intrinsic
def _weigh(
    typing: Any, sums: Any, weights: Any, residuals: Any, rows: Any, values: Any, first: Any, last: Any
) -> Typed:
    """sums = (a weights) . residuals and (a weights) . a, for the column a with these entries."""

    def generate(context: Any, b: Any, signature: Any, args: Any) -> None:
        sums, weights, residuals, rows, values, first, last = _data(context, b, signature, args)
        totals = [cgutils.alloca_once_value(b, FLOATS(None)) for _ in range(2)]
        with cgutils.for_range(b, last, start=first) as loop:
            row, value = b.load(b.gep(rows, [loop.index])), splat(b, b.load(b.gep(values, [loop.index])))
            weighted = b.fmul(value, b.load(_row(b, weights, row), align=4))
            for total, factor in zip(totals, (b.load(_row(b, residuals, row), align=4), value), strict=True):
                b.store(b.fadd(b.load(total), b.fmul(weighted, factor, flags=FUSED), flags=FUSED), total)
        for index, total in enumerate(totals):
            b.store(b.load(total), _row(b, sums, ir.IntType(32)(index)), align=4)

    return types.void(sums, weights, residuals, rows, values, types.int64, types.int64), generate


@intrinsic
def _subtract(
    typing: Any, residuals: Any, change: Any, rows: Any, values: Any, first: Any, last: Any
) -> Typed:
    """residuals -= a change, for the column a with these entries."""

    def generate(context: Any, b: Any, signature: Any, args: Any) -> None:
        residuals, change, rows, values, first, last = _data(context, b, signature, args)
        factors = b.load(b.bitcast(change, FLOATS.as_pointer()), align=4)
        with cgutils.for_range(b, last, start=first) as loop:
            target = _row(b, residuals, b.load(b.gep(rows, [loop.index])))
            shift = b.fmul(splat(b, b.load(b.gep(values, [loop.index]))), factors, flags=FUSED)
            b.store(b.fsub(b.load(target, align=4), shift, flags=FUSED), target, align=4)

    return types.void(residuals, change, rows, values, types.int64, types.int64), generate


@bcs.compiled(nogil=True)
def sweep(
    starts: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    bits: np.ndarray,
    weights: np.ndarray,
    prior_odds: np.ndarray,
    thresholds: np.ndarray,
    states: np.ndarray,
    residuals: np.ndarray,
    odds: np.ndarray,
) -> None:
    """Offer each move to each chain, once for each set of thresholds. `residuals` are y - A x.

    A move sets one bit, or passes a one from its second bit to its first. Its effect on A x is a column of
    the sparse matrix (starts, rows, values). It ends up made if its log odds, which are left in `odds`,
    exceed its logistic threshold.
    """
    sums, change = np.empty((2, WIDTH), np.float32), np.empty(WIDTH, np.float32)
    for turn in range(len(thresholds)):
        for move in range(len(bits)):
            first, second = bits[move, 0], bits[move, 1]
            _weigh(sums, weights, residuals, rows, values, starts[move], starts[move + 1])
            for chain in range(WIDTH):
                odds[move, chain] = sums[0, chain] + (states[first, chain] - np.float32(0.5)) * sums[1, chain]
            if first == second:
                for chain in range(WIDTH):
                    odds[move, chain] += prior_odds[chain]
            for chain in range(WIDTH):
                is_made = odds[move, chain] > thresholds[turn, move, chain]
                change[chain] = np.float32(is_made) - states[first, chain]
            if first != second:
                for chain in range(WIDTH):
                    change[chain] *= abs(states[first, chain] - states[second, chain])
                for chain in range(WIDTH):
                    states[second, chain] -= change[chain]
            for chain in range(WIDTH):
                states[first, chain] += change[chain]
            _subtract(residuals, change, rows, values, starts[move], starts[move + 1])
