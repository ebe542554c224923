"""A and y as numbers: how precise they are, and how closely the true x must reproduce y."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from bcs.core.decimals import (
    WHOLE_IN_DOUBLE,
    WHOLE_IN_SINGLE,
    are_single,
    are_whole,
    decimal_places,
    hidden_rounding,
)
from bcs.core.precision import EPSILON, SINGLE, Precision, grid_steps, infer_precision
from bcs.core.sensing import Sensing

SHORT_PLACES = 4
FEW_ROWS = 6  # fewer than this show nothing of how errors are spread
ONE = Fraction(1)


class Equations:
    """`exact` says that the digits carry no rounding and no noise. Whole numbers too long for a float
    are kept in `long_integers`, as Python's own, and A and y then only come close to them.
    """

    def __init__(
        self,
        sensing: Sensing,
        y: np.ndarray,
        noise_std: float | None,
        y_precision: Precision | None,
        exact: bool,
    ) -> None:
        self.sensing, self.y = sensing, y
        self.A, self.m, self.n = sensing.A, sensing.m, sensing.n
        self.noise_std = 0.0 if exact else noise_std
        self.y_precision = y_precision or precision_of_sums(sensing, y)
        self.long_integers: tuple[np.ndarray, np.ndarray] | None = None
        self.long_unit = ONE  # what they count, in the units of the user's y
        self._is_stated_exact = exact

    @property
    def alpha(self) -> float:
        return self.m / self.n

    @cached_property
    def rounding(self) -> np.ndarray:
        """For each row, the standard deviation that rounding alone gives to A x - y at the true x."""
        of_A, of_y, norms = self.sensing.precision, self.y_precision, self.sensing.row_norms
        if self.is_integer:
            of_A = of_y = Precision()
        # Summing in floating point rounds about as often as there are levels of partial sums.
        spread = (of_A.relative + 2 * EPSILON) * norms + (of_y.relative + 2 * EPSILON) * np.abs(self.y)
        return spread + np.sqrt((of_A.absolute**2 * self.n + of_y.absolute**2) / 3)

    @cached_property
    def error_scale(self) -> np.ndarray:
        """For each row, the size of A x - y at the true x: from noise, rounding and arithmetic."""
        unit = SINGLE if self.y_precision.relative == SINGLE and not self.is_integer else 32 * EPSILON
        arithmetic = unit * math.sqrt(self.n) / 4 * (self.sensing.row_norms + np.abs(self.y))
        return np.hypot(self.rounding + arithmetic, self.noise_std or 1e-300)

    @property
    def tolerance(self) -> float:
        """x fits if |(A x - y) / error_scale| is at most this. Noise exceeds it less than once in 1,000."""
        return math.sqrt(self.m + 2 * math.sqrt(7 * self.m) + 14)

    def is_ruled_out_by(self, weights: np.ndarray) -> bool:
        """Whether this sum of the equations asks for more than any x in [0, 1]^n gives: nothing fits."""
        beyond = weights @ self.y - np.maximum(self.A.T @ weights, 0).sum()
        return bool(beyond > self.tolerance * np.linalg.norm(weights * self.error_scale))

    @cached_property
    def places(self) -> int | None:
        """The decimal places in which A and y are written, if they are decimals whose sums a float holds."""
        sensing = self.sensing
        if sensing.places is None or self.long_integers:
            return None
        bound = math.sqrt(self.n) * float(sensing.row_norms.max(initial=0))
        of_y = decimal_places(self.y, self.y_precision, dust=16 * EPSILON * bound)
        if of_y is None:
            return None
        places, largest = max(sensing.places, of_y), float(np.abs(self.y).max(initial=0))
        most = WHOLE_IN_DOUBLE / 10.0**places / (16 if places else 1)
        return places if largest + bound < most or largest + sensing.cancellation.max() < most else None

    @cached_property
    def step(self) -> float | None:
        """In decimal arithmetic, A x - y is a multiple of this."""
        return None if self.places is None else 10.0**-self.places

    @property
    def has_short_decimals(self) -> bool:
        """Whether A and y are written as briefly as money is."""
        return self.places is not None and (self.places <= SHORT_PLACES or self.sensing.precision.is_full)

    @cached_property
    def is_exact(self) -> bool:
        """Whether the data are free of rounding and noise: by the user's word, or as whole numbers."""
        if self._is_stated_exact:
            return True
        are_counts = self.sensing.is_integer and self.y_precision.is_full and are_whole(self.y)
        return not self.noise_std and are_counts and self.places == 0

    @cached_property
    def is_integer(self) -> bool:
        """Whether A and y hold whole numbers of `step`, which x must reproduce exactly."""
        return self.is_exact and self.step is not None

    @property
    def is_whole(self) -> bool:
        """Whether it is in whole numbers of any length."""
        return self.is_integer or self.long_integers is not None

    @cached_property
    def integer_form(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The same system in whole numbers, if it is one up to a factor on each row. A is dense."""
        if self.is_exact and self.step is not None:
            A, step = self.sensing.dense, self.step
            counts = self.sensing.shared(("counts", step), lambda: A if step == 1 else np.rint(A / step))
            return counts, np.rint(self.y / step)
        if self.noise_std or not self.sensing.precision.is_full:
            return None
        if self.long_integers or (self.sensing.is_integer and are_whole(self.y)):
            return None  # they only look whole, or else they would be exact
        A = self.sensing.dense
        steps = self.sensing.shared("grid steps", lambda: grid_steps(np.column_stack([np.zeros(self.m), A])))
        scaled = (
            np.column_stack([A, self.y]) / np.where(steps > 0, steps, 1 / self.sensing.row_weights)[:, None]
        )
        whole = np.rint(scaled)
        return (whole[:, :-1], whole[:, -1]) if np.allclose(scaled, whole, rtol=1e-9, atol=1e-9) else None


def precision_of_sums(sensing: Sensing, y: np.ndarray) -> Precision:
    """How precise y is. Sums of large floats look whole although they were rounded."""
    precision, entries = infer_precision(y), sensing.entries
    if precision.relative == SINGLE and y.size < FEW_ROWS and not (entries is None or are_single(entries)):
        # A total of money such as 4149711.25 is a float32 by chance.
        places = decimal_places(y, Precision())
        if places and places <= (sensing.places or 0) <= SHORT_PLACES:
            return Precision(EPSILON, 0.5 * 10.0**-places)
    if entries is None or not (precision.is_full and sensing.is_integer and are_whole(y)):
        return precision
    may_cancel = math.sqrt(sensing.n) * sensing.row_norms.max(initial=0) > WHOLE_IN_SINGLE
    if may_cancel and are_single(y) and are_single(entries):
        is_rounded = np.any(np.abs(y) + sensing.cancellation > WHOLE_IN_SINGLE)
        return Precision(SINGLE) if is_rounded else hidden_rounding(y)
    return hidden_rounding(y)
