"""How precise stored numbers are, told from their values, so that the file format makes no difference."""

import math
from dataclasses import dataclass

import numpy as np

EPSILON = 2.0**-53
SINGLE = 2.0**-24
COARSE = 256  # values of fewer steps than this, such as 0.25 or 1.5, were chosen and not rounded
COINCIDENCE = 4  # this many trailing zeros in all are not put down to chance
WIDEST_GRID = 1e7  # in steps
PICKS = np.arange(128) * (5**0.5 - 1) / 2 % 1  # evenly spread, and in step with no row length
TENS = 10.0 ** np.arange(16)


@dataclass(frozen=True)
class Precision:
    """A stored value v is within about `absolute + relative * |v|` of the true one."""

    relative: float = EPSILON
    absolute: float = 0.0

    @property
    def is_full(self) -> bool:
        """Whether the values are exact, or as good as float64 allows."""
        return self.absolute == 0 and self.relative <= EPSILON


def infer_precision(values: np.ndarray) -> Precision:
    """Recognise a fixed number of decimals or of significant digits, and float32, widened or printed."""
    flat = values.ravel(order="K")
    if any(map(_uses_every_digit, flat[:8].tolist())) or not (sample := sample_magnitudes(flat)).size:
        return Precision()
    pattern = int(np.bitwise_or.reduce(sample.view(np.int64))) | 1 << 52
    bits = 54 - (pattern & -pattern).bit_length()
    is_whole = bool((sample == np.rint(sample)).all())
    if bits <= 16 or (is_whole and bits <= 24 and sample.max() <= 2**30):
        return Precision()

    stored = SINGLE if bits <= 24 else EPSILON
    written = _written(sample, stored, is_whole)
    if written.is_full and is_whole and stored == EPSILON:
        return written
    if stored == EPSILON:
        slack = written.absolute + (written.relative + 8 * EPSILON) * sample
        could_tell = written.relative < SINGLE / 10 and written.absolute < SINGLE / 10 * sample[0]
        if not (
            could_tell and sample.max() < 1e38 and (np.abs(sample.astype(np.float32) - sample) <= slack).all()
        ):
            return written
    return Precision(max(written.relative, SINGLE), written.absolute)


def _uses_every_digit(value: float) -> bool:
    """Whether this one value rules out every kind of rounding, which spares a look at the others."""
    if not 1e-280 < (size := abs(value)) < 1e280:
        return False
    shifted = size * 10.0 ** (14 - math.floor(math.log10(size) + 8 * EPSILON))
    whole, single = round(shifted), math.frexp(size)[0] * 2**24
    is_decimal = abs(shifted - whole) <= 3 * EPSILON * shifted or not whole % 100
    return not is_decimal and abs(single - round(single)) > 1e-6


def sample_magnitudes(flat: np.ndarray) -> np.ndarray:
    """The sizes of some of the values that are not zero."""

    def picked(values: np.ndarray) -> np.ndarray:
        return values[(PICKS * values.size).astype(np.intp)] if values.size > PICKS.size else values

    sample = picked(flat)
    if flat.size > PICKS.size > 4 * np.count_nonzero(sample):
        sample = picked(flat[flat != 0])
    sample = np.abs(sample, dtype=np.float64)
    return sample[(sample > 1e-280) & (sample < 1e280)]


def _written(sample: np.ndarray, stored: float, is_whole: bool) -> Precision:
    """The rounding that writing in decimal gave to values, which were then stored with the error `stored`."""
    most = 15 if stored == EPSILON else 6  # the digits that survive storage
    decades = np.floor(np.log10(sample) + stored * 8)
    shifted = sample * 10.0 ** (most - 1 - decades)
    whole = np.rint(shifted)
    # Arithmetic and hasty parsers disturb the last bits, which matters only if all digits are in use.
    is_near = (np.abs(shifted - whole) <= 3 * stored * shifted).all()
    if not is_near and (stored == SINGLE or (whole % 100).any()):
        return Precision()
    parts = whole / TENS[1:most, None]
    used = most - (parts == np.rint(parts)).sum(axis=0)
    digits, top = int(used.max()), int(decades.max())
    step = int((decades - used).min()) + 1  # the exponent of the finest digit
    if digits <= 2 or math.log10(sample.max() / COARSE) <= step or (stored == SINGLE and digits == most):
        return Precision()

    # The shortest spelling of a float32 has up to 9 digits, and cannot be told from any other of that length.
    relative = SINGLE if digits in (8, 9) else EPSILON
    # The trailing zeros that fixed decimals leave to chance, less those that significant digits do.
    lead = int(decades.sum()) - sample.size * (step + digits - 1)
    if lead >= COINCIDENCE and not (is_whole and digits < 5):
        return Precision(max(5 * 10.0**-digits, relative))
    if is_whole:
        return Precision()
    return Precision(relative, 0.5 * 10.0 ** (step if lead <= -COINCIDENCE else top + 1 - digits))


def grid_steps(rows: np.ndarray) -> np.ndarray:
    """For each row, the spacing of the grid that its entries lie on, or 0 if there is none.

    This is Euclid's algorithm on a whole row at once: the gaps between sorted values keep their divisor.
    A row of which only most entries are on a grid gets the smallest gap that is left.
    """
    largest = np.abs(rows).max(axis=1, initial=0, keepdims=True)
    tie = 256 * EPSILON * largest
    sample = rows[:, :: rows.shape[1] // 128 | 1]
    gaps = offsets = sample - sample.min(axis=1, keepdims=True)
    for _ in range(4):
        gaps = np.sort(gaps, axis=1)
        gaps[:, 1:] -= gaps[:, :-1].copy()
    smallest = np.where(gaps > tie, gaps, np.inf).min(axis=1, keepdims=True)
    mostly = (2 * (gaps <= tie).sum(axis=1, keepdims=True) > gaps.shape[1]) & (smallest > 1e4 * tie)
    steps = np.where(mostly & np.isfinite(smallest), smallest, 0.0)[:, 0]

    hopeful = np.flatnonzero((smallest * WIDEST_GRID > largest) & np.isfinite(smallest))
    if hopeful.size:
        offsets, largest = offsets[hopeful], largest[hopeful]
        counts = np.rint(offsets / _divisors(gaps[hopeful], smallest[hopeful], largest))
        fitted = np.vecdot(counts, offsets) / np.maximum(np.vecdot(counts, counts), 1)
        is_exact = (np.abs(counts * fitted[:, None] - offsets) <= 8 * EPSILON * largest).all(axis=1)
        steps[hopeful[is_exact]] = fitted[is_exact]
    return steps


def _divisors(gaps: np.ndarray, divisors: np.ndarray, largest: np.ndarray) -> np.ndarray:
    """Finish Euclid's algorithm by division, whose errors grow as the divisor shrinks."""
    while True:
        gaps = np.abs(gaps - divisors * np.rint(gaps / divisors))
        error = largest * EPSILON * (256 + 8 * largest / divisors)
        remainders = np.where(gaps > error, gaps, np.inf).min(axis=1, keepdims=True)
        goes_on = (remainders < divisors) & (remainders * WIDEST_GRID > largest)
        if not goes_on.any():
            return divisors
        gaps, divisors = np.hstack([gaps, divisors]), np.where(goes_on, remainders, divisors)
