"""How good an attempt is, whether or not it fits. The verdict takes no account of this."""

import math

import numpy as np

from bcs.core.contract import Prior
from bcs.core.denoisers import bernoulli_posterior
from bcs.core.precision import EPSILON
from bcs.verdict import Fit
from bcs.verdict.likelihood import ChannelFit


def misfit(fit: Fit) -> float:
    """The residual's mean square, with the rows at unit norm."""
    return _mean_square(fit.residual * fit.problem.sensing.row_weights) + 64 * EPSILON**2


def cost(fit: Fit) -> float:
    """Nats needed to describe y by way of x. Whole numbers are only to be approached, so x is free there."""
    problem, weights = fit.problem, fit.problem.sensing.row_weights
    if isinstance(fit, ChannelFit):
        return _prior_cost(fit) - fit.log_likelihood
    if problem.noise_std:
        return _prior_cost(fit) + problem.m / 2 * _mean_square(fit.residual, problem.noise_std)
    # Unknown errors may be alike in all rows, or in proportion to each row's norm.
    unit = math.sqrt(problem.sensing.scale) or 1
    alike = problem.m / 2 * math.log(_mean_square(fit.residual, unit) + 64 * EPSILON**2)
    scaled = problem.m / 2 * math.log(misfit(fit)) - float(np.log(weights * unit).sum())
    return min(alike, scaled) + (0 if problem.is_whole else _prior_cost(fit))


def is_beyond_luck(fit: Fit) -> bool:
    """Whether x comes closer to y than the best of all binary vectors would come by luck."""
    problem, density = fit.problem, _density(fit)
    if not problem.is_linear:
        return fit.holds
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
    chances = _density(fit) if problem.default_model is None else problem.fitted_prior.chances(problem.n)
    return np.abs(fit.x - bernoulli_posterior(seen, energies / noise**2, chances))


def _mean_square(values: np.ndarray, unit: float = 1.0) -> float:
    ratios = np.minimum(np.abs(values), 1e100 * unit) / unit
    return float(ratios @ ratios) / max(len(ratios), 1)


def _density(fit: Fit) -> float:
    problem = fit.problem
    ones = float(fit.x.sum()) if problem.density is None else problem.n * problem.density
    return (ones + 0.5) / (problem.n + 1)


def _prior_cost(fit: Fit) -> float:
    prior = fit.problem.prior
    if fit.problem.is_density_only or not prior.offers(Prior.log_probability):
        return _length(fit)
    return -float(fit.problem.fitted_prior.log_probability(fit.x))


def _length(fit: Fit) -> float:
    """Nats needed to write x down, knowing only its density."""
    ones, density = float(fit.x.sum()), _density(fit)
    return -ones * math.log(density) - (fit.problem.n - ones) * math.log1p(-density)
