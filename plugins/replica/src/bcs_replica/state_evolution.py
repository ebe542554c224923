"""State evolution of Bayes-optimal message passing: MSE <- mmse(alpha / (MSE + the noise's variance))."""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize_scalar

import bcs
from bcs_replica.cones import normal_pdf

# The trapezoid rule converges geometrically on a smooth integrand under a normal weight.
GRID, STEP = np.linspace(-9, 9, 361, retstep=True)
MASS = STEP * normal_pdf(GRID)
CERTAIN = 1e4  # a precision at which no error is left in float64


class Spinodal(NamedTuple):
    alpha: float
    precision: float


def mmse(precision: float, density: float) -> float:
    """The posterior mean's error, which is P(x = 1) times the chance that the posterior gives 0 there."""
    rare = min(density, 1 - density)
    if precision == 0:
        return rare * (1 - rare)
    return rare * float(
        MASS @ (1 - bcs.bernoulli_posterior(1 + GRID / math.sqrt(precision), precision, rare))
    )


def spinodal(density: float) -> Spinodal:
    """The peak of precision * mmse. Above it, the only fixed point has no error."""
    if density in (0, 1):
        return Spinodal(0.0, 0.0)
    bounds = (0, 20 - 2 * math.log(density * (1 - density)))
    peak = minimize_scalar(lambda s: -s * mmse(s, density), bounds=bounds, method="bounded")
    return Spinodal(float(-peak.fun), float(peak.x))


def final_mse(density: float, alpha: float, variance: float = 0.0) -> float:
    """The first fixed point that the iteration meets when it starts from no knowledge."""
    if density in (0, 1):
        return 0.0

    def excess(precision: float) -> float:
        return precision * (mmse(precision, density) + variance) - alpha

    # It rises up to the spinodal. Past that, only noise can bring it up to 0, and may do so three times.
    peak, low = spinodal(density).precision, 0.0
    for high in [peak, *np.geomspace(peak, 8 * peak, 200)[1:], CERTAIN] if variance else [peak]:
        if excess(high) > 0:
            return mmse(brentq(excess, low, high), density)
        low = high
    return 0.0
