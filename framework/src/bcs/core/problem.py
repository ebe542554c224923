"""What a solver may know, and the truth that it may not."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bcs.core.precision import EPSILON, SINGLE, Precision, grid_steps, infer_precision
from bcs.core.sensing import Matrix, Sensing


class Problem:
    """Find x in {0, 1}^n with A x = y. `density` and `noise_std` are None when they are not known."""

    def __init__(
        self,
        A: Matrix | Sensing,
        y: np.ndarray,
        density: float | None = None,
        noise_std: float | None = None,
        default_model: np.ndarray | None = None,
        y_precision: Precision | None = None,
    ) -> None:
        self.sensing = A if isinstance(A, Sensing) else Sensing(A)
        self.A, self.m, self.n = self.sensing.A, self.sensing.m, self.sensing.n
        self.y = y
        self.density = density
        self.noise_std = noise_std
        self.default_model = default_model
        self.y_precision = y_precision or infer_precision(y)

    @property
    def alpha(self) -> float:
        return self.m / self.n

    @cached_property
    def likely_density(self) -> float:
        """The given density, or else the likeliest one if y were Gaussian about A x's mean."""
        if self.density is not None:
            return self.density
        sensing = self.sensing
        sums = sensing.shared("row sums", lambda: self.A @ np.ones(self.n)) * sensing.row_weights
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
        # Summing in floating point rounds about as often as there are levels of partial sums.
        spread = (of_A.relative + 2 * EPSILON) * norms + (of_y.relative + 2 * EPSILON) * np.abs(self.y)
        return spread + np.sqrt((of_A.absolute**2 * self.n + of_y.absolute**2) / 3)

    @cached_property
    def error_scale(self) -> np.ndarray:
        """For each row, the size of A x - y at the true x: from noise, rounding and arithmetic."""
        unit = SINGLE if self.y_precision.relative == SINGLE else 32 * EPSILON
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
    def is_integer(self) -> bool:
        """Whether A and y hold whole numbers that x must reproduce exactly."""
        return not self.noise_std and self.sensing.is_integer and np.array_equal(self.y, np.rint(self.y))

    @cached_property
    def integer_form(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The same system in whole numbers, if it is one up to a factor on each row. A is dense."""
        if self.is_integer:
            return self.sensing.dense, self.y
        if self.noise_std or self.sensing.generic or not self.sensing.precision.is_full:
            return None
        A = self.sensing.dense
        steps = self.sensing.shared("grid steps", lambda: grid_steps(np.column_stack([np.zeros(self.m), A])))
        scaled = (
            np.column_stack([A, self.y]) / np.where(steps > 0, steps, 1 / self.sensing.row_weights)[:, None]
        )
        whole = np.rint(scaled)
        return (whole[:, :-1], whole[:, -1]) if np.allclose(scaled, whole, rtol=1e-9, atol=1e-9) else None


@dataclass(frozen=True)
class Instance:
    """A problem with its true signal, if that is known, and the signal's shape if it is an image."""

    problem: Problem
    signal: np.ndarray | None
    shape: tuple[int, int] | None = None
