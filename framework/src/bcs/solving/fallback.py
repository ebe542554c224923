"""When a solver leaves next to nothing, a linear estimate takes the place of its answer."""

from dataclasses import replace

import numpy as np

from bcs.core.problem import Problem
from bcs.core.solution import Solution
from bcs.solving.answers import Answer, Candidate
from bcs.solving.ranking import misfit
from bcs.solving.ridge import ridge_solutions


def is_a_guess(answer: Answer, was_stopped: bool) -> bool:
    """Whether a failed search left nothing that a linear estimate could not beat."""
    solution, problem = answer.solution, answer.fit.problem
    if answer.fit.holds or answer.verdict.status.is_fit or (solution.is_posterior and not problem.is_whole):
        return False
    if problem.is_whole and not answer.fit.x.any():
        return True
    return was_stopped or not (answer.is_graded or problem.is_whole)


def rescued(problem: Problem, guess: Candidate | None, ridge: Solution | None = None) -> Candidate:
    """The ridge estimate with the guess's report, unless the guess is plainly closer."""
    ridge = ridge or ridge_solutions([problem.linearised])[0]
    if problem.is_whole and not ridge.x.any():
        ridge = Solution(_likeliest_ones(ridge.estimate), info=ridge.info)
    linear = Candidate.of(problem, ridge)
    if guess is None:
        return linear
    is_worth_comparing = guess.is_graded or guess.is_beyond_luck or (problem.is_whole and guess.fit.x.any())
    if is_worth_comparing and misfit(guess.fit) <= misfit(linear.fit):
        return guess
    found = guess.solution
    solution = replace(found, estimate=ridge.estimate, info=found.info | ridge.info, is_posterior=False)
    return Candidate(solution, linear.fit)


def _likeliest_ones(estimate: np.ndarray) -> np.ndarray:
    """A binary vector with as many ones as the estimate holds in all, and at least one."""
    x = np.zeros_like(estimate)
    x[np.argsort(-estimate)[: max(round(estimate.sum()), 1)]] = 1
    return x
