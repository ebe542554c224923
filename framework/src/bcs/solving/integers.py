"""Keeps whole numbers exact when they, or their sums, are too long for a float."""

import numbers
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from bcs.core.decimals import SURELY_WHOLE, WHOLE_IN_DOUBLE
from bcs.core.limits import require_size

MOST_BITS = 200  # of the floats that stand in, whose squares must not overflow


@dataclass
class LongSystem:
    """A x = y over the bits, in Python's integers. y is as the user shaped it."""

    A: np.ndarray
    y: np.ndarray

    @cached_property
    def _divisor(self) -> int:
        largest = max(np.abs(self.A).max(initial=0), np.abs(self.y).max(initial=0))
        return 2 ** max(int(largest).bit_length() - MOST_BITS, 0)

    def rounded(self, values: np.ndarray) -> np.ndarray:
        return (values / self._divisor).astype(float)

    @property
    def rounded_A(self) -> np.ndarray:
        return self.rounded(self.A)


def is_typed_whole(values: Any) -> bool:
    """Whether the values are stored as integers, so that no float has rounded them."""
    array = _stored(values)
    if array.dtype.kind == "O":
        return all(not isinstance(value, float) and _whole(value) is not None for value in array.flat)
    return array.dtype.kind in "biu"


def long_system(A: Any, y: Any, levels: Sequence[float], exact: bool) -> LongSystem | None:
    """None unless all values are surely whole, and floats would round some sum."""
    y = _stored(y)
    if hasattr(A, "matvec") or not all(level == int(level) for level in levels) or not _may_be_whole(y):
        return None
    if not (exact or is_typed_whole(y) or _largest(y) < SURELY_WHOLE):  # a large float may be a rounded sum
        return None
    if len(getattr(A, "shape", ())) == 2:
        require_size("A", A.shape[0], A.shape[1], getattr(A, "nnz", None))
    low, high = map(int, levels)
    stored = _stored(A.tocoo().data if hasattr(A, "nnz") else A)
    if not _may_be_whole(stored) or len(shape := getattr(A, "shape", stored.shape)) != 2:
        return None
    if _largest(y) + 2 * shape[1] * _largest(stored) * max(abs(low), abs(high)) < WHOLE_IN_DOUBLE // 32:
        return None
    require_size("A, in long whole numbers,", shape[0], shape[1], stored=16 * shape[0] * shape[1])
    sums, terms = _integers(y), _integers(A.toarray() if hasattr(A, "nnz") else stored)
    if sums is None or terms is None:
        return None
    if (low, high) == (0, 1) and np.abs(terms).sum(axis=1).max() + _largest(sums) < WHOLE_IN_DOUBLE:
        return None
    if low and sums.size % len(terms) == 0 and sums.shape[:1] in ((), (1,), (len(terms),)):
        sums = sums.reshape(len(terms), -1) - low * terms.sum(axis=1, keepdims=True)
    return LongSystem(terms * (high - low), sums)


def _stored(values: Any) -> np.ndarray:
    """An array that has rounded nothing. NumPy makes floats of a mix that no one integer type holds."""
    try:
        array = np.asarray(values)
    except ValueError:
        return np.array(np.nan)
    if np.ma.is_masked(values):
        return np.array(np.nan)
    is_mix = isinstance(values, list | tuple) or hasattr(values, "columns")
    if is_mix and array.dtype.kind == "f" and np.abs(array).max(initial=0) >= WHOLE_IN_DOUBLE:
        return np.array(values.astype(object) if hasattr(values, "columns") else values, dtype=object)
    return array


def _may_be_whole(array: np.ndarray) -> bool:
    return array.size > 0 and array.dtype.kind in "biufO" and _whole(array.flat[0]) is not None


def _largest(array: np.ndarray) -> float:
    with suppress(TypeError, ArithmeticError, ValueError):
        return max(abs(int(array.max())), abs(int(array.min())))
    return 0


def _whole(value: Any) -> int | None:
    """The whole number that a value surely is. A float past 2^53 only looks whole."""
    with suppress(TypeError, ArithmeticError, ValueError):
        is_sure = isinstance(value, numbers.Rational | Decimal) or abs(value) < WHOLE_IN_DOUBLE
        if is_sure and value == int(value):
            return int(value)
    return None


def _integers(array: np.ndarray) -> np.ndarray | None:
    values = [_whole(value) for value in array.ravel().tolist()]
    return None if None in values else np.array(values, dtype=object).reshape(array.shape)
