"""Tells when the bits are not independent, as in a picture, so that a posterior that assumes it is wrong.

A pattern in x that A responds to makes y vary more than independent bits can. Such a posterior then leaves
much of y unexplained, and least squares within [0, 1] has far fewer wrong bits.
"""

import numpy as np

from bcs.core.problem import Problem

SUSPECT = 1.2  # the leaning from which a posterior is in doubt
PATTERN = 4.0  # how many times more a pattern moves y than independent bits do


def leaning(problem: Problem, estimate: np.ndarray) -> float:
    """How far the residual leans to the directions that A stretches: 1 for noise, less for a posterior."""
    residual = problem.y - problem.A @ estimate
    if not (residual.any() and problem.sensing.scale):
        return 0.0
    residual /= np.abs(residual).max()
    pull = problem.A.T @ residual / problem.sensing.scale**0.5
    return float(pull @ pull / (residual @ residual))


def is_in_doubt(problem: Problem, posterior: np.ndarray) -> bool:
    return leaning(problem, posterior) > SUSPECT + 3 / problem.n**0.5


def refutes(problem: Problem, relaxed: np.ndarray, posterior: np.ndarray) -> bool:
    """Whether the relaxed values show a pattern, and the posterior's residual is no noise."""
    if not (relaxed.var() and problem.sensing.scale):
        return False
    image = problem.A @ (relaxed - relaxed.mean()) / problem.sensing.scale**0.5
    gain = image @ image / (problem.m * relaxed.var())
    # The leaning of noise scatters like a mean of about m / gain squares.
    scatter = (2 * gain / problem.m) ** 0.5
    return bool(gain > PATTERN and leaning(problem, posterior) > max(SUSPECT, 1 + 2.5 * scatter))
