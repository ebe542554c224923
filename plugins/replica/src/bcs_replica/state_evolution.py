"""State evolution of Bayes-optimal message passing: MSE <- mmse(alpha / MSE)."""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize_scalar

import bcs
from bcs_replica.cones import normal_pdf

# The trapezoid rule converges geometrically on a smooth integrand under a normal weight.
GRID, STEP = np.linspace(-9, 9, 361, retstep=True)
MASS = STEP * normal_pdf(GRID)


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


def final_mse(density: float, alpha: float) -> float:
    """The first fixed point that the iteration meets when it starts from no knowledge."""
    peak = spinodal(density)
    if alpha >= peak.alpha:
        return 0.0
    return mmse(brentq(lambda s: s * mmse(s, density) - alpha, 0, peak.precision), density)
