"""What a solver may know, and the truth that it may not."""

import math
from dataclasses import dataclass, replace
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
from bcs.core.sensing import Matrix, Sensing

SHORT_PLACES = 4


class Problem:
    """Find x in {0, 1}^n with A x = y. `density` and `noise_std` are None when they are not known.

    `exact` says that the digits of A and y carry no rounding and no noise. Whole numbers that are too long
    for a float are kept in `long_integers`, as Python's own, and A and y then only come close to them.
    """

    def __init__(
        self,
        A: Matrix | Sensing,
        y: np.ndarray,
        density: float | None = None,
        noise_std: float | None = None,
        default_model: np.ndarray | None = None,
        y_precision: Precision | None = None,
        *,
        exact: bool = False,
    ) -> None:
        self.sensing = A if isinstance(A, Sensing) else Sensing(A)
        self.A, self.m, self.n = self.sensing.A, self.sensing.m, self.sensing.n
        self.y = y
        self.density = density
        self.noise_std = 0.0 if exact else noise_std
        self.default_model = default_model
        self.y_precision = y_precision or precision_of_sums(self.sensing, y)
        self.long_integers: tuple[np.ndarray, np.ndarray] | None = None
        self.long_unit = Fraction(1)  # what they count, in the units of the user's y
        self._is_stated_exact = exact

    @classmethod
    def of_long_integers(
        cls,
        sensing: Sensing,
        y: np.ndarray,
        integers: tuple[np.ndarray, np.ndarray],
        unit: Fraction,
        density: float | None,
        default_model: np.ndarray | None,
    ) -> "Problem":
        problem = cls(sensing, y, density, None, default_model, Precision(), exact=True)
        problem.long_integers, problem.long_unit = integers, unit
        return problem

    @property
    def alpha(self) -> float:
        return self.m / self.n

    @cached_property
    def likely_density(self) -> float:
        """The given density, or else the likeliest one if y were Gaussian about A x's mean."""
        if self.density is not None:
            return self.density
        sensing = self.sensing
        sums = sensing.row_sums * sensing.row_weights
        y = self.y * sensing.row_weights
        # The mean of x shows in the part of y along A 1, and its variance in all the rest.
        grid = (np.arange(200) + 0.5) / 200
        variance = grid * (1 - grid) * max(1 - sums @ sums / (self.n * max(self.m, 1)), 1e-3)
        variance += (self.noise_std or 0) ** 2 / (sensing.scale or 1)
        misfit = y @ y - 2 * grid * (y @ sums) + grid**2 * (sums @ sums)
        return float(grid[np.argmin(misfit / variance + self.m * np.log(variance))]) if self.m else 0.5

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

    def taken_exactly(self) -> "Problem":
        """The same problem, with its digits taken as exact."""
        twin = Problem(
            self.sensing, self.y, self.density, None, self.default_model, self.y_precision, exact=True
        )
        twin.places, twin.step = self.places, self.step
        return twin

    def in_bits(self, low: float, high: float) -> "Problem":
        """The problem for the bits b, when x = low + (high - low) b."""
        sensing, span, largest = self.sensing, high - low, max(abs(low), abs(high))
        y, noise_std = (self.y - low * sensing.row_sums) / span, self.noise_std and self.noise_std / abs(span)
        bits = Problem(sensing, y, self.density, noise_std, self.default_model, self.y_precision)
        of_levels = decimal_places(np.array([low, high]), Precision())
        reach = largest * math.sqrt(self.n) * float(sensing.row_norms.max(initial=0))
        if self.places is None or of_levels is None or reach * 10.0 ** (self.places + of_levels) > 2**48:
            bits.places, bits.is_exact = None, self._is_stated_exact
        else:
            bits.places, bits.step = self.places, 10.0 ** -(self.places + of_levels) / abs(span)
            bits.is_exact = self._is_stated_exact or (self.is_exact and not of_levels)
        if not bits.is_integer:
            scaled = replace(self.y_precision, absolute=self.y_precision.absolute / largest)
            bits.rounding = (
                Problem(sensing, self.y / largest, y_precision=scaled).rounding * largest / abs(span)
            )
        return bits


def precision_of_sums(sensing: Sensing, y: np.ndarray) -> Precision:
    """How precise y is. Sums of large floats look whole although they were rounded."""
    precision, entries = infer_precision(y), sensing.entries
    if entries is None or not (precision.is_full and sensing.is_integer and are_whole(y)):
        return precision
    may_cancel = math.sqrt(sensing.n) * sensing.row_norms.max(initial=0) > WHOLE_IN_SINGLE
    if may_cancel and are_single(y) and are_single(entries):
        is_rounded = np.any(np.abs(y) + sensing.cancellation > WHOLE_IN_SINGLE)
        return Precision(SINGLE) if is_rounded else hidden_rounding(y)
    return hidden_rounding(y)


@dataclass(frozen=True)
class Instance:
    """A problem with its true signal, if that is known, and the signal's shape if it is an image."""

    problem: Problem
    signal: np.ndarray | None
    shape: tuple[int, int] | None = None
