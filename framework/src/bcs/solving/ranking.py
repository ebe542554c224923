"""How good an attempt is, whether or not it fits. The verdict takes no account of this."""

import math

import numpy as np

from bcs.core.denoisers import bernoulli_posterior
from bcs.core.precision import EPSILON
from bcs.core.problem import Problem
from bcs.verdict import Fit


def is_whole(problem: Problem) -> bool:
    """Whether it is in whole numbers, for which the nearest attempt is of more use than probabilities."""
    return problem.is_integer or problem.long_integers is not None


def misfit(fit: Fit) -> float:
    """The residual's mean square, with the rows at unit norm."""
    return _mean_square(fit.residual * fit.problem.sensing.row_weights) + 64 * EPSILON**2


def cost(fit: Fit) -> float:
    """Nats needed to describe y by way of x. Whole numbers are only to be approached, so x is free there."""
    problem, weights = fit.problem, fit.problem.sensing.row_weights
    if problem.noise_std:
        return _length(fit) + problem.m / 2 * _mean_square(fit.residual, problem.noise_std)
    # Unknown errors may be alike in all rows, or in proportion to each row's norm.
    unit = math.sqrt(problem.sensing.scale) or 1
    alike = problem.m / 2 * math.log(_mean_square(fit.residual, unit) + 64 * EPSILON**2)
    scaled = problem.m / 2 * math.log(misfit(fit)) - float(np.log(weights * unit).sum())
    return min(alike, scaled) + (0 if is_whole(problem) else _length(fit))


def is_beyond_luck(fit: Fit) -> bool:
    """Whether x comes closer to y than the best of all binary vectors would come by luck."""
    problem, density = fit.problem, _density(fit)
    sensing = problem.sensing
    blind = _mean_square((problem.y - density * sensing.row_sums) * sensing.row_weights) + 64 * EPSILON**2
    return problem.m / 2 * math.log(min(blind, density * (1 - density)) / misfit(fit)) > _length(fit) + 5


def flip_chances(fit: Fit) -> np.ndarray:
    """The probability that each bit is wrong if all the others are right, under the stated noise."""
    problem, sensing = fit.problem, fit.problem.sensing
    unit = math.sqrt(sensing.scale) or 1
    energies = (
        sensing.shared("column norms", lambda: sensing.column_energies(np.full(problem.m, unit**-2))) + 1e-100
    )
    seen = fit.x - problem.A.T @ (fit.residual / unit) / unit / energies
    noise = min(max((problem.noise_std or 0) / unit, 1e-50), 1e50)
    return np.abs(fit.x - bernoulli_posterior(seen, energies / noise**2, _density(fit)))


def _mean_square(values: np.ndarray, unit: float = 1.0) -> float:
    ratios = np.minimum(np.abs(values), 1e100 * unit) / unit
    return float(ratios @ ratios) / max(len(ratios), 1)


def _density(fit: Fit) -> float:
    problem = fit.problem
    ones = float(fit.x.sum()) if problem.density is None else problem.n * problem.density
    return (ones + 0.5) / (problem.n + 1)


def _length(fit: Fit) -> float:
    """Nats needed to write x down."""
    ones, density = float(fit.x.sum()), _density(fit)
    return -ones * math.log(density) - (fit.problem.n - ones) * math.log1p(-density)
