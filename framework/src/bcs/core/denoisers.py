"""Scalar estimators. Each serves both a solver and its theory."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

DEVIATIONS = np.linspace(-7, 7, 100)  # the points of a quadrature, of which none is 0


def bernoulli_posterior(r: ArrayLike, precision: ArrayLike, density: ArrayLike) -> np.ndarray:
    """P(x = 1) after seeing r = x + Gaussian noise of the given precision, for 0 < density < 1."""
    log_odds = np.subtract(r, 0.5) * precision + np.log(density) - np.log1p(np.negative(density))
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def posterior_by_quadrature(
    log_likelihood: Callable[[np.ndarray], np.ndarray], mean: np.ndarray, variance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of Gaussian values after a reading of each.

    A second grid, laid over what the first one found, resolves a narrow likelihood.
    """
    centre, width = mean, np.sqrt(variance)
    for _ in range(2):
        points = centre + DEVIATIONS[:, None] * width
        logs = np.maximum(log_likelihood(points), -1e12) - (points - mean) ** 2 / (2 * variance)
        weights = np.exp(logs - logs.max(axis=0))
        weights /= weights.sum(axis=0)
        centre = np.sum(weights * points, axis=0)
        spread = np.sum(weights * (points - centre) ** 2, axis=0)
        width = np.maximum(np.sqrt(spread), width / 50)
    return centre, spread


def entropy_prox(field: ArrayLike, stiffness: ArrayLike, default: ArrayLike) -> np.ndarray:
    """The x in [0, 1] that minimises stiffness x^2 / 2 - field x + x log(x / default) - x."""
    from scipy.special import wrightomega

    return np.minimum(1, wrightomega(np.log(np.multiply(default, stiffness)) + field) / stiffness)
