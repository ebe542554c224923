"""Which numbers are exact as they are written, and which only look so."""

import numpy as np

from bcs.core.precision import EPSILON, SINGLE, TENS, Precision, sample_magnitudes

WHOLE_IN_SINGLE, WHOLE_IN_DOUBLE = 2**24, 2**53  # up to here, a float holds every whole number
PRINTED_DIGITS = (6, 7)  # of %g and %e
SURELY_WHOLE = 10 ** min(PRINTED_DIGITS)  # a smaller whole number hides no rounding


def decimal_places(values: np.ndarray, precision: Precision, dust: float = 0.0) -> int | None:
    """The fewest decimal places that spell every value, or None if storage does not keep that many.

    `dust` is an error that adding up decimals in floating point may have left.
    """

    def are_spelled(part: np.ndarray, places: np.ndarray | int, stored: float) -> np.ndarray:
        counts = part * 10.0**places
        slack = 4 * stored * np.abs(counts) + np.minimum(dust * 10.0**places, 1e-3)
        return np.abs(counts - np.rint(counts)) <= np.minimum(slack, 0.25)

    first = values.flat[:8].tolist()
    if precision.is_full and any(
        v % 1 and abs(float(f"{v:.14g}") - v) > 1e-15 * abs(v) + dust for v in first
    ):
        return None
    sample = sample_magnitudes(values.ravel(order="K"))
    if are_whole(sample) and are_whole(values):
        return 0 if np.abs(values).max(initial=0) < WHOLE_IN_DOUBLE else None
    largest = sample.max(initial=0)
    stored, most = (SINGLE, 1e6) if precision.relative == SINGLE and are_single(sample) else (EPSILON, 1e14)
    places = np.arange(16)[largest * TENS <= most]
    for count in places[are_spelled(sample, places[:, None], stored).all(axis=1)].tolist():
        if are_spelled(values, count, stored).all():
            return count
    return None


def are_whole(values: np.ndarray) -> bool:
    return all(np.array_equal(part, np.rint(part)) for part in (values[:1], values))


def are_single(values: np.ndarray) -> bool:
    """Whether float32 holds every value."""
    return bool(np.abs(values).max(initial=0) < 1e38 and np.array_equal(values.astype(np.float32), values))


def hidden_rounding(whole: np.ndarray) -> Precision:
    """The rounding that large whole numbers may hide: that of float32, or of printing a few digits."""
    values = np.unique(sample_magnitudes(whole.ravel()))
    largest = values.max(initial=0)
    if WHOLE_IN_SINGLE < largest < 1e38 and (
        are_single(values) or all(float(str(np.float32(value))) == value for value in values)
    ):
        return Precision(SINGLE)
    if SURELY_WHOLE < largest < WHOLE_IN_DOUBLE:
        digits = max(len(str(int(value)).rstrip("0")) for value in values)
        if digits in PRINTED_DIGITS and largest > 10**digits:
            return Precision(5 * 10.0**-digits)
    return Precision()


def look_like_floats(integers: list[int]) -> bool:
    """Whether these are floats printed in full: they use all of a float's bits, and end in zeros."""

    def spare_bits(mantissa: int) -> int:
        used = [(abs(value) // (value & -value)).bit_length() for value in integers if value]
        if not mantissa - 4 < max(used, default=0) <= mantissa:
            return 0
        return sum(max(value.bit_length() - mantissa, 0) for value in set(integers))

    return max(spare_bits(24), spare_bits(53)) >= 16
