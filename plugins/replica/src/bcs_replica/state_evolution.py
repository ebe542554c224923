"""State evolution of Bayes-optimal message passing: MSE <- mmse(alpha / (MSE + the noise's variance))."""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize_scalar

import bcs
from bcs_replica.cones import normal_pdf
from bcs_replica.table import Table

# The trapezoid rule converges geometrically on a smooth integrand under a normal weight.
GRID, STEP = np.linspace(-9, 9, 361, retstep=True)
MASS = STEP * normal_pdf(GRID)
CERTAIN = 1e4  # a precision at which no error is left in float64
READINGS, MOST_STEPS, NO_ERROR = 2**13, 500, 1e-7  # for other channels
_tables: dict[tuple[str, float], tuple[np.ndarray, np.ndarray]] = {}


class Spinodal(NamedTuple):
    alpha: float
    precision: float


class Bits(NamedTuple):
    """The kinds of bit that a default model tells apart and leaves open."""

    density: float  # of all bits
    rarer: np.ndarray  # for each kind, the probability of its less likely value
    shares: np.ndarray

    @classmethod
    def of(cls, prior: bcs.Prior) -> "Bits":
        density, (_, chances, shares) = Table.of(prior).density, bcs.chances_by_default(prior)
        rarer = np.minimum(chances, 1 - chances)
        return cls(density, rarer[rarer > 0], shares[rarer > 0])


def mmse(precision: float, bits: Bits) -> float:
    """The posterior mean's error, which is P(x = 1) times the chance that the posterior gives 0 there."""
    r = 1 + GRID / math.sqrt(precision or 1)
    missed = (1 - bcs.bernoulli_posterior(r, precision, bits.rarer[:, None])) @ MASS
    return float(bits.shares @ (bits.rarer * missed))


def spinodal(bits: Bits) -> Spinodal:
    """The peak of precision * mmse. Above it, the only fixed point has no error."""
    if not len(bits.shares):
        return Spinodal(0.0, 0.0)
    # Each kind of bit has a peak of its own, so a coarse scan comes first.
    scan = np.linspace(0, 20 - 2 * math.log(bits.rarer.min()), 24)
    best = int(np.argmax([s * mmse(s, bits) for s in scan[1:-1]]))
    peak = minimize_scalar(lambda s: -s * mmse(s, bits), bounds=scan[[best, best + 2]], method="bounded")
    return Spinodal(float(-peak.fun), float(peak.x))


def final_mse(bits: Bits, alpha: float, variance: float = 0.0) -> float:
    """The first fixed point that the iteration meets when it starts from no knowledge."""
    if not len(bits.shares):
        return 0.0

    def excess(precision: float) -> float:
        return precision * (mmse(precision, bits) + variance) - alpha

    # Past the spinodal, only noise can bring it up to 0, and may do so three times.
    peak, low = spinodal(bits).precision, 0.0
    beyond = [*np.geomspace(peak, 8 * peak, 200)[1:], CERTAIN] if variance else []
    for high in [*np.linspace(0, peak, 4 * len(bits.shares) - 2)[1:], *beyond]:
        if excess(high) > 0:
            return mmse(brentq(excess, low, high), bits)
        low = high
    return 0.0


def mse_through(channel: bcs.Channel, bits: Bits, alpha: float) -> float:
    """The same through any channel."""
    if not len(bits.shares):
        return 0.0
    mse, (errors, gains) = mmse(0, bits), _gains(channel, bits.density)
    for _ in range(MOST_STEPS):
        if mse < NO_ERROR:
            return 0.0
        gain = np.exp(np.interp(math.log(mse), np.log(errors), np.log(gains)))
        before, mse = mse, mmse(alpha * gain / mse, bits)
        if mse > before * (1 - 1e-5):
            break
    return mse


def _gains(channel: bcs.Channel, density: float) -> tuple[np.ndarray, np.ndarray]:
    """For a range of errors, the mean share of a sum's variance that a simulated reading removes."""
    from scipy.stats import qmc

    if (key := (repr(channel), density)) not in _tables:
        known, unknown = qmc.MultivariateNormalQMC([0, 0], seed=0).random(READINGS).T
        errors = np.r_[np.geomspace(NO_ERROR, 1e-3, 6, endpoint=False), np.geomspace(1e-3, 1, 24)] * density
        gains = []
        for mse in errors:
            mean = known * math.sqrt(density - mse)
            y = channel.draw(mean + unknown * math.sqrt(mse), np.random.default_rng(0))
            gains.append(1 - channel.posterior(y, mean, np.full(READINGS, mse))[1].mean() / mse)
        _tables[key] = errors, np.maximum(gains, 1e-12)
    return _tables[key]
