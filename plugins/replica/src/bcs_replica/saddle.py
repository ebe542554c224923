"""The replica-symmetric saddle point, at which both of a channel's outputs equal alpha."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import brentq, root

import bcs
from bcs_replica.channels import Channel

EDGE = 1e-9  # an alpha this close to 0 or to the threshold counts as on it
TOLERANCE = 1e-8
LOG_LIMIT = 340.0  # of sigma, whose square must stay within float64


def typical_mse(channel: Channel, alpha: float, exact_alpha: float, blind_mse: float) -> float:
    """The error, which is `blind_mse` with no measurements and 0 from `exact_alpha` on."""
    bcs.require_range("alpha", alpha, 0)
    if alpha < EDGE:
        return blind_mse
    if alpha > exact_alpha - EDGE:
        return 0.0

    def mismatch(point: Sequence[float]) -> np.ndarray:
        """`point` holds the logarithms of sigma and of the field's spread, stiffness * sigma."""
        sigma, spread = (math.exp(min(max(value, -LOG_LIMIT), LOG_LIMIT)) for value in point)
        return np.log(np.maximum(channel(sigma, spread / sigma), 1e-300) / alpha)

    start = 0.5 * math.log(blind_mse / alpha), 0.5 * math.log(alpha) - math.log(1 - alpha / exact_alpha)
    with np.errstate(all="ignore"):
        # Powell's method is quick, and nested brackets are sure.
        found = root(mismatch, start, options={"xtol": 1e-9, "maxfev": 80, "diag": (1, 1), "factor": 1})
        point = found.x if np.abs(found.fun).max() < TOLERANCE else _by_brackets(mismatch, start)
        if not np.abs(mismatch(point)).max() < TOLERANCE:
            raise bcs.SolverError(f"the replica equations did not converge at alpha = {alpha}")
    return alpha * math.exp(2 * point[0])


def _by_brackets(
    mismatch: Callable[[Sequence[float]], np.ndarray], start: Sequence[float]
) -> Sequence[float]:
    """The free energy is convex in sigma and concave in the spread, so each level has a single root."""
    log_sigma = start[0]

    def deficit(log_spread: float) -> float:
        nonlocal log_sigma
        log_sigma = _falling_root(lambda value: mismatch((value, log_spread))[0], log_sigma)
        return -mismatch((log_sigma, log_spread))[1]

    log_spread = _falling_root(deficit, start[1])
    deficit(log_spread)
    return log_sigma, log_spread


def _falling_root(function: Callable[[float], float], start: float) -> float:
    """The root of a function that is positive to its left, or the limit that it lies beyond."""
    near, step = start, math.copysign(0.25, function(start))
    while near * math.copysign(1, step) < LOG_LIMIT:
        if function(near + step) * step <= 0:
            return brentq(function, near, near + step, xtol=1e-13, disp=False)
        near, step = near + step, 2 * step
    return math.copysign(LOG_LIMIT, step)
