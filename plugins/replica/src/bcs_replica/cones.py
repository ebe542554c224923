"""Thresholds of convex recovery: the statistical dimension of the descent cone, per unknown."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar
from scipy.special import ndtr

FAR = 40.0  # the normal tail beyond this underflows


def normal_pdf(t: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * t * t) / math.sqrt(2 * math.pi)


def threshold(shares: ArrayLike, slopes: ArrayLike) -> float:
    """The minimum over t >= 0 of sum(share G(slope t)), where G(t) = E max(g - t, 0)^2 for a normal g.

    Each term is a direction in which some unknowns can leave the truth, and the objective's slope along it.
    """
    weights, rates = np.asarray(shares, dtype=float), np.asarray(slopes) / np.abs(slopes).max()

    def dimension(scale: float) -> float:
        t = rates * scale
        return float(weights @ ((1 + t * t) * ndtr(-t) - t * normal_pdf(t)))

    inside = minimize_scalar(dimension, bounds=(0, FAR), method="bounded", options={"xatol": 1e-8})
    return max(0.0, min(dimension(0), float(inside.fun), dimension(FAR)))
