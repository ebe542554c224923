"""Keeps exact numbers exact when they, or their sums, are too long for a float."""

import math
import numbers
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard, Union

import numpy as np
from numpy.typing import ArrayLike

from bcs.core.decimals import SURELY_WHOLE, WHOLE_IN_DOUBLE
from bcs.core.limits import require_size
from bcs.core.sensing import Matrix, is_operator, is_sparse

if TYPE_CHECKING:
    from pandas import DataFrame

Given: TypeAlias = Union[ArrayLike, Matrix, "DataFrame"]  # A or y, as the user holds it

MOST_BITS = 200  # of the floats that stand in, whose squares must not overflow
SHORT = 10**13  # sums of fewer steps than this are exact in floats, whatever the levels


@dataclass
class LongSystem:
    """A x = y over the bits, in Python's integers that count `unit`. y is as the user shaped it."""

    A: np.ndarray
    y: np.ndarray
    unit: Fraction

    @cached_property
    def _divisor(self) -> int:
        return 2 ** max(int(max(_largest(self.A), _largest(self.y))).bit_length() - MOST_BITS, 0)

    def rounded(self, values: np.ndarray) -> np.ndarray:
        return (values / self._divisor).astype(float)


def is_pandas(values: object) -> TypeGuard["DataFrame"]:
    """Whether it is a DataFrame or a Series. It does not import pandas, which is slow."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(values, pandas.DataFrame | pandas.Series)


def is_typed_whole(values: Given) -> bool:
    """Whether the values are stored as integers, so that no float has rounded them."""
    array = stored(values)
    if array.dtype.kind == "O":
        return all(not isinstance(value, float) and _whole(value) is not None for value in array.flat)
    return array.dtype.kind in "biu"


def long_whole_numbers(A: Given, y: Given, levels: Sequence[float]) -> LongSystem | None:
    """None unless all values are surely whole, and floats would round some sum."""
    sums = stored(y)
    if is_operator(A) or not (sums.size and _whole(sums.flat[0]) is not None):
        return None
    if not (is_typed_whole(sums) or _largest(sums) < SURELY_WHOLE):  # a large float may be a rounded sum
        return None
    terms = stored(A.tocoo().data if is_sparse(A) else A)
    if not (terms.size and _whole(terms.flat[0]) is not None):
        return None
    width = (A.shape if is_sparse(A) else terms.shape or (1,))[-1]
    reach = _largest(sums) + 2 * width * _largest(terms) * int(max(map(abs, levels)) + 1)
    if reach < (WHOLE_IN_DOUBLE if tuple(levels) == (0, 1) else SHORT):
        return None
    return _long_system(A, y, levels, _whole)


def long_decimals(A: Given, y: Given, levels: Sequence[float]) -> LongSystem | None:
    """For data that are said to be exact. None if floats serve, or if some value is no decimal."""
    system = None if is_operator(A) else _long_system(A, y, levels, _decimal)
    return system if system and _largest(np.abs(system.A).sum(axis=1)) + _largest(system.y) >= SHORT else None


def stored(values: Given) -> np.ndarray:
    """An array that has rounded nothing. NumPy makes floats of a mix that no one integer type holds."""
    try:
        array = np.asarray(values)
    except ValueError:
        return np.array(np.nan)
    if np.ma.is_masked(values):
        return np.array(np.nan)
    is_mix = isinstance(values, list | tuple) or is_pandas(values)
    if is_mix and array.dtype.kind == "f" and np.abs(array).max(initial=0) >= WHOLE_IN_DOUBLE:
        return np.array(values.astype(object) if is_pandas(values) else values, dtype=object)
    return array


def _long_system(
    A: Given, y: Given, levels: Sequence[float], read: Callable[[object], int | Fraction | None]
) -> LongSystem | None:
    ends, sums = _read_all(np.array(levels, object), read), _read_all(stored(y), read)
    if ends is None or sums is None or not sums.size:
        return None
    if is_sparse(A):
        require_size("A, in long whole numbers,", A.shape[0], A.shape[1], stored=16 * math.prod(A.shape))
        A = A.toarray()
    terms = _read_all(stored(A), read)
    if terms is None or terms.ndim != 2 or not terms.size:
        return None
    low, high = ends
    if low and sums.size % len(terms) == 0 and sums.shape[:1] in ((), (1,), (len(terms),)):
        sums = sums.reshape(len(terms), -1) - low * terms.sum(axis=1, keepdims=True)
    terms = terms * (high - low)
    scale = math.lcm(*{value.denominator for each in (terms, sums) for value in each.flat})
    in_steps = np.vectorize(lambda value: int(value * scale), [object])
    return LongSystem(in_steps(terms), in_steps(sums), Fraction(1, scale))


def _read_all(array: np.ndarray, read: Callable[[object], int | Fraction | None]) -> np.ndarray | None:
    values = []
    for value in array.flat:
        if (number := read(value)) is None:
            return None
        values.append(number)
    return np.array(values, dtype=object).reshape(array.shape)


def _largest(array: np.ndarray) -> int:
    with suppress(TypeError, ArithmeticError, ValueError):
        return max(abs(int(array.max())), abs(int(array.min())))
    return 0


def _whole(value: Any) -> int | None:
    """The whole number that a value surely is. A float past 2^53 only looks whole."""
    with suppress(TypeError, ArithmeticError, ValueError):
        is_sure = isinstance(value, numbers.Rational | Decimal) or abs(value) < WHOLE_IN_DOUBLE
        if is_sure and not np.iscomplexobj(value) and value == int(value):
            return int(value)
    return None


def _decimal(value: object) -> int | Fraction | None:
    """The same for decimals, of which a float keeps 15 digits."""
    if (whole := _whole(value)) is not None:
        return whole
    if isinstance(value, Decimal | Fraction):
        return Fraction(value)
    is_spelled = isinstance(value, float) and abs(value) < WHOLE_IN_DOUBLE and float(f"{value:.15g}") == value
    return Fraction(f"{value:.15g}") if is_spelled else None
