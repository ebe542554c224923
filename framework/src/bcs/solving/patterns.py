"""Tells when the bits are not independent, as in a picture, so that a posterior that assumes it is wrong.

A pattern in x that A responds to makes y vary more than independent bits can. Such a posterior then leaves
much of y unexplained, and least squares within [0, 1] has far fewer wrong bits.
"""

import numpy as np

from bcs.core.problem import Problem

SUSPECT = 1.2  # the alignment from which a posterior is suspect
PATTERN = 4.0  # how many times more a pattern moves y than independent bits do


def alignment(problem: Problem, estimate: np.ndarray) -> float:
    """How well the residual aligns with what A stretches: 1 for noise, less for a posterior."""
    residual = problem.y - problem.A @ estimate
    if not (
        residual.any() and problem.sensing.scale and problem.is_linear and problem.fitted_prior.is_independent
    ):
        return 0.0
    residual /= np.abs(residual).max()
    pull = problem.A.T @ residual / problem.sensing.scale**0.5
    return float(pull @ pull / (residual @ residual))


def leaves_a_pattern(problem: Problem, posterior: np.ndarray) -> bool:
    return alignment(problem, posterior) > SUSPECT + 3 / problem.n**0.5


def refutes(problem: Problem, relaxed: np.ndarray, posterior: np.ndarray) -> bool:
    """Whether the relaxed values show a pattern, and the posterior's residual is no noise."""
    if not (relaxed.var() and problem.sensing.scale):
        return False
    image = problem.A @ (relaxed - relaxed.mean()) / problem.sensing.scale**0.5
    gain = image @ image / (problem.m * relaxed.var())
    # The alignment of noise scatters like a mean of about m / gain squares.
    scatter = (2 * gain / problem.m) ** 0.5
    return bool(gain > PATTERN and alignment(problem, posterior) > max(SUSPECT, 1 + 2.5 * scatter))
