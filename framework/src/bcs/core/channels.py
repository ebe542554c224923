"""The channel that `noise_std` is short for."""

import math
from dataclasses import dataclass

import numpy as np

from bcs.core.components import adopt, with_short_form
from bcs.core.contract import Channel
from bcs.core.errors import SolverError, require_range


@dataclass
class GaussianNoise(Channel):
    """y = A x, plus Gaussian noise. Solvers estimate a `noise_std` that is left out."""

    name = "gaussian"
    noise_std: float | None = None

    def __post_init__(self) -> None:
        require_range("noise_std", 0 if self.noise_std is None else self.noise_std, 0)

    @property
    def variance(self) -> float:
        return max(self.noise_std or 0, 1e-100) ** 2

    def draw(self, sums: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return sums + self.noise_std * rng.standard_normal(sums.shape) if self.noise_std else sums

    def log_likelihood(self, y: np.ndarray, sums: np.ndarray) -> np.ndarray:
        return -((y - sums) ** 2 / self.variance + math.log(2 * math.pi * self.variance)) / 2

    def posterior(
        self, y: np.ndarray, mean: np.ndarray, variance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        gain = variance / (variance + self.variance)
        return mean + gain * (y - mean), gain * self.variance


@dataclass(eq=False)
class Rescaled(Channel):
    """A channel that sees `offset + span * sums`, as it does when x takes other levels than 0 and 1."""

    channel: Channel
    offset: np.ndarray
    span: float

    def __post_init__(self) -> None:
        self.name = self.channel.name

    def draw(self, sums: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.channel.draw(self.offset + self.span * sums, rng)

    def log_likelihood(self, y: np.ndarray, sums: np.ndarray) -> np.ndarray:
        return self.channel.log_likelihood(y, self.offset + self.span * sums)

    def posterior(
        self, y: np.ndarray, mean: np.ndarray, variance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        mean, variance = self.channel.posterior(y, self.offset + self.span * mean, self.span**2 * variance)
        return (mean - self.offset) / self.span, variance / self.span**2


def stated_channel(channel: object | None, noise_std: float | None) -> Channel:
    """One channel from all that is said of y."""
    if channel is None:
        return GaussianNoise(noise_std)
    return with_short_form(adopt(channel, Channel), "noise_std", noise_std)


def channel_fault(channel: Channel, method: str) -> SolverError:
    return SolverError(
        f"the {method} of the channel {channel.name} is not finite where it must be. "
        f"`bcs check {channel.name}` tests it"
    )
