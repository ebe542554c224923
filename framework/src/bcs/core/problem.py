"""What a solver may know, and the truth that it may not."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from bcs.core.channels import GaussianNoise, Rescaled, channel_fault, stated_channel
from bcs.core.components import adopt
from bcs.core.contract import Channel, Prior
from bcs.core.decimals import decimal_places
from bcs.core.equations import Equations
from bcs.core.errors import InputError
from bcs.core.ising import Ising
from bcs.core.precision import Precision
from bcs.core.priors import stated_prior
from bcs.core.sensing import Matrix, Sensing


class Problem(Equations):
    """Find x in {0, 1}^n, which was drawn from `prior`, mixed by `sensing`, and read as y through `channel`.

    `density`, `default_model` and `noise_std` are the short way to state the usual prior and channel, and to
    read them. They are None when they are not known.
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
        prior: Prior | None = None,
        channel: Channel | None = None,
    ) -> None:
        self.prior = stated_prior(prior, density, default_model)
        self.density, self.default_model = self.prior.density, self.prior.default_model
        self.channel = stated_channel(channel, noise_std)
        self.is_linear = isinstance(self.channel, GaussianNoise)  # y = A x, with Gaussian noise or none
        noise_std = self.channel.noise_std if isinstance(self.channel, GaussianNoise) else None
        super().__init__(A if isinstance(A, Sensing) else Sensing(A), y, noise_std, y_precision, exact)
        if isinstance(self.prior.law, Ising):
            self.prior.law.shape_of(self.n)  # refuses a shape of another size
        if not self.is_linear:
            if reason := self.channel.declines(y):
                raise InputError(f"y cannot have come through the channel {self.channel.name}: {reason}")
            self.is_exact, self.places, self.integer_form = False, None, None  # y's digits are not a sum's

    @classmethod
    def of_long_integers(
        cls,
        sensing: Sensing,
        y: np.ndarray,
        integers: tuple[np.ndarray, np.ndarray],
        unit: Fraction,
        prior: Prior,
    ) -> "Problem":
        problem = cls(sensing, y, y_precision=Precision(), exact=True, prior=prior)
        problem.long_integers, problem.long_unit = integers, unit
        return problem

    @cached_property
    def fitted_prior(self) -> Prior:
        """The prior, with whatever it leaves open estimated from y."""
        return adopt(self.prior.fitted(self), Prior)

    @cached_property
    def is_density_only(self) -> bool:
        """Whether the prior says no more than a density does, as it stands or once it is fitted."""
        return self.prior.is_density_only or self.fitted_prior.is_density_only

    @cached_property
    def likely_density(self) -> float:
        """The given density, or else the likeliest one if y were Gaussian about A x's mean."""
        if self.density is not None:
            return self.density
        if not self.is_linear:
            return self.linearised.likely_density
        sensing = self.sensing
        sums = sensing.row_sums * sensing.row_weights
        y = self.y * sensing.row_weights
        # The mean of x shows in the part of y along A 1, and its variance in all the rest.
        grid = (np.arange(200) + 0.5) / 200
        variance = grid * (1 - grid) * max(1 - sums @ sums / (self.n * max(self.m, 1)), 1e-3)
        variance += (self.noise_std or 0) ** 2 / (sensing.scale or 1)
        misfit = y @ y - 2 * grid * (y @ sums) + grid**2 * (sums @ sums)
        return float(grid[np.argmin(misfit / variance + self.m * np.log(variance))]) if self.m else 0.5

    @property
    def linearised(self) -> "Problem":
        """A linear problem with Gaussian noise that says about as much of x, before any search."""
        return self if self.is_linear else self._linearised

    @cached_property
    def _linearised(self) -> "Problem":
        density = float(np.mean(self.prior.chances(self.n)) if self.density is not None else 0.5)
        mean = density * self.sensing.row_sums
        variance = density * (1 - density) / self.sensing.row_weights**2
        after, variance_after = self.channel.posterior(self.y, mean, variance)
        if not np.isfinite(after + variance_after).all():
            raise channel_fault(self.channel, "posterior or log_likelihood")
        gain = min(max(float(np.sum(1 - variance_after / variance)) / max(self.m, 1), 0.01), 1)
        noise_std = math.sqrt(density * (1 - density) * self.sensing.scale * (1 / gain - 1))
        return Problem(self.sensing, mean + (after - mean) / gain, None, noise_std, prior=self.prior)

    def taken_exactly(self) -> "Problem":
        """The same problem, with its digits taken as exact."""
        twin = Problem(self.sensing, self.y, y_precision=self.y_precision, exact=True, prior=self.prior)
        twin.places, twin.step = self.places, self.step
        return twin

    def in_bits(self, low: float, high: float) -> "Problem":
        """The problem for the bits b, when x = low + (high - low) b."""
        sensing, span, largest = self.sensing, high - low, max(abs(low), abs(high))
        if not self.is_linear:
            channel = Rescaled(self.channel, low * sensing.row_sums, span)
            return Problem(sensing, self.y, prior=self.prior, channel=channel)
        y, noise_std = (self.y - low * sensing.row_sums) / span, self.noise_std and self.noise_std / abs(span)
        bits = Problem(sensing, y, None, noise_std, None, self.y_precision, prior=self.prior)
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


@dataclass(frozen=True)
class Instance:
    """A problem with its true signal, if that is known, and the signal's shape if it is an image."""

    problem: Problem
    signal: np.ndarray | None
    shape: tuple[int, int] | None = None
    is_recorded: bool = False  # y was measured, so a channel describes it and does not make it
