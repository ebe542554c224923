"""Operations on 64 integers of an array at once, as LLVM vectors, which compile to the widest SIMD there is.

Each takes flat arrays and the offsets at which its 64 values start.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

WIDTH = 64
PANEL = 2 * WIDTH
FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
WORDS = ir.VectorType(ir.IntType(32), WIDTH)
FLAGS = ir.VectorType(ir.IntType(1), WIDTH)

# -ln(m) for 1 <= m <= 2, to 2e-5, highest power first.
_knots = 1.5 + 0.5 * np.cos(np.linspace(0, np.pi, 64))
MINUS_LOG = np.polyfit(_knots, -np.log(_knots), 5).tolist()

Typed = tuple[Any, Callable[..., Any]]
intrinsic: Any = extending.intrinsic  # callers leave out the first argument


def splat(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, WIDTH), ir.Undefined)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, WORDS(None))


def _lanes(context: Any, builder: Any, signature: Any, args: Any, position: int) -> Any:
    """A pointer to the lanes given by the array at `position` of the arguments, and the offset after it."""
    array = signature.args[position]
    data = cgutils.create_struct_proxy(array)(context, builder, args[position]).data
    vector = ir.VectorType(ir.IntType(array.dtype.bitwidth), WIDTH)
    return builder.bitcast(builder.gep(data, [args[position + 1]]), vector.as_pointer())


@intrinsic
def add_scaled(typing: Any, target: Any, at: Any, source: Any, start: Any, factor: Any) -> Typed:
    """target += factor * source, which may be of a narrower type."""

    def generate(context: Any, b: Any, signature: Any, args: Any) -> None:
        into, other = (_lanes(context, b, signature, args, position) for position in (0, 2))
        values = b.sext(b.load(other, align=1), into.type.pointee)
        scaled = b.mul(values, splat(b, b.trunc(args[4], values.type.element)))
        b.store(b.add(b.load(into, align=1), scaled), into, align=1)

    return types.void(target, types.int64, source, types.int64, types.int64), generate


@intrinsic
def add_logged_rows(
    typing: Any,
    target: Any,
    at: Any,
    source: Any,
    start: Any,
    log: Any,
    read: Any,
    ring: Any,
    first: Any,
    last: Any,
) -> Typed:
    """To a panel of the target, add factor * source[start + offset :] for each (offset, factor) in the log.

    `log[read, :ring]` is a ring whose length is a power of two. The sums stay in registers throughout.
    """

    def generate(context: Any, b: Any, signature: Any, args: Any) -> None:
        logs, (read, ring, first, last) = cgutils.create_struct_proxy(log)(context, b, args[4]), args[5:]
        index = read.type
        base, wrap = b.mul(read, b.extract_value(logs.shape, 1)), b.sub(ring, index(1))
        into = _lanes(context, b, signature, args, 0)
        halves = [b.gep(into, [index(half)]) for half in range(PANEL // WIDTH)]
        sums = [cgutils.alloca_once_value(b, b.load(half, align=1)) for half in halves]
        with cgutils.for_range(b, last, start=first) as loop:
            entry = b.shl(b.add(base, b.and_(loop.index, wrap)), index(1))
            offset, factor = (b.load(b.gep(logs.data, [b.add(entry, index(k))])) for k in (0, 1))
            row = _lanes(context, b, signature, [*args[:3], b.add(args[3], b.zext(offset, index))], 2)
            factors = splat(b, b.trunc(factor, into.type.pointee.element))
            for half, total in enumerate(sums):
                values = b.sext(b.load(b.gep(row, [index(half)]), align=1), into.type.pointee)
                b.store(b.add(b.load(total), b.mul(values, factors)), total)
        for half, total in zip(halves, sums, strict=True):
            b.store(b.load(total), half, align=1)

    return types.void(target, types.int64, source, types.int64, log, *[types.int64] * 4), generate


@intrinsic
def at_most(typing: Any, values: Any, at: Any, limits: Any, start: Any, negated: Any) -> Typed:
    """A word whose bit i is values[i] <= limits[i], with the value negated where `negated` has a bit."""

    def generate(context: Any, b: Any, signature: Any, args: Any) -> Any:
        left, right = (b.load(_lanes(context, b, signature, args, position), align=1) for position in (0, 2))
        signed = b.select(b.bitcast(args[4], FLAGS), b.neg(left), left)
        return b.bitcast(b.icmp_signed("<=", signed, right), ir.IntType(WIDTH))

    return types.uint64(values, types.int64, limits, types.int64, types.uint64), generate


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Typed:
    return types.int64(types.uint64), lambda c, builder, s, args: builder.cttz(args[0], ir.IntType(1)(1))


@intrinsic
def draw_exponentials(typing: Any, target: Any, at: Any, random_word: Any, mean: Any) -> Typed:
    """Fill the target with exponential variates hashed from one word, rounded down, below its maximum."""
    highest = (2 ** (target.dtype.bitwidth - 1) - 1) * 0.999

    def generate(context: Any, b: Any, signature: Any, args: Any) -> None:
        word, mean = args[2:]
        offset = b.trunc(word, WORDS.element)
        stride = b.or_(b.trunc(b.lshr(word, word.type(32)), WORDS.element), WORDS.element(1))
        bits = b.add(splat(b, offset), b.mul(splat(b, stride), WORDS(list(range(WIDTH)))))
        for shift, multiplier in (16, 0x21F0AAAD), (15, 0x735A2D97):
            bits = b.mul(b.xor(bits, b.lshr(bits, WORDS(shift))), WORDS(multiplier))
        # With u = m 2^e uniform on (0, 2^31), the variate is (31 - e) ln 2 - ln m.
        uniform = b.bitcast(b.sitofp(b.or_(b.lshr(bits, WORDS(1)), WORDS(1)), FLOATS), WORDS)
        halvings = b.sitofp(b.sub(WORDS(127 + 31), b.lshr(uniform, WORDS(23))), FLOATS)
        mantissa = b.bitcast(b.or_(b.and_(uniform, WORDS(0x7FFFFF)), WORDS(0x3F800000)), FLOATS)
        total = FLOATS(MINUS_LOG[0])
        for coefficient in MINUS_LOG[1:]:
            total = b.fadd(b.fmul(total, mantissa), FLOATS(coefficient))
        total = b.fmul(b.fadd(b.fmul(halvings, FLOATS(float(np.log(2)))), total), splat(b, mean))
        total = b.select(b.fcmp_ordered("<", total, FLOATS(highest)), total, FLOATS(highest))
        into = _lanes(context, b, signature, args, 0)
        b.store(b.fptosi(total, ir.VectorType(ir.IntType(target.dtype.bitwidth), WIDTH)), into, align=1)

    return types.void(target, types.int64, types.uint64, types.float32), generate
