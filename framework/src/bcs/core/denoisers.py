"""Scalar estimators. Each serves both a solver and its theory."""

import numpy as np
from numpy.typing import ArrayLike


def bernoulli_posterior(r: ArrayLike, precision: ArrayLike, density: ArrayLike) -> np.ndarray:
    """P(x = 1) after seeing r = x + Gaussian noise of the given precision, for 0 < density < 1."""
    log_odds = np.subtract(r, 0.5) * precision + np.log(density) - np.log1p(np.negative(density))
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def entropy_prox(field: ArrayLike, stiffness: ArrayLike, default: ArrayLike) -> np.ndarray:
    """The x in [0, 1] that minimises stiffness x^2 / 2 - field x + x log(x / default) - x."""
    from scipy.special import wrightomega

    return np.minimum(1, wrightomega(np.log(np.multiply(default, stiffness)) + field) / stiffness)
