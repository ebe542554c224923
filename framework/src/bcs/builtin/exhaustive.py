"""The solver that needs no plugin."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bcs.core.contract import Prior, Solver
from bcs.core.equations import FEW_ROWS
from bcs.core.problem import Problem
from bcs.core.solution import Bid, Context, Solution
from bcs.core.vectors import all_vectors
from bcs.verdict.fit import holding
from bcs.verdict.likelihood import log_likelihoods

MOST_LISTED = 64  # of the vectors that fit stated noise, unless all are asked for


@dataclass
class Exhaustive(Solver):
    """Tries every vector of a tiny problem. Under noise it gives each bit its exact probability."""

    name = "exhaustive"
    revision = 2
    max_n = 14
    takes_any_channel = True

    def uses(self, prior: Prior) -> bool:
        return prior.offers(Prior.log_probability)

    def bid(self, problem: Problem) -> Bid:
        return Bid(delay=-1)

    def solve(self, problem: Problem, ctx: Context) -> Solution:
        vectors = all_vectors(problem.n)
        if not problem.is_linear:
            posterior = _posterior(problem, log_likelihoods(problem, vectors))
            return Solution(posterior, is_posterior=True, is_settled=True)
        # A row of zeros has no errors to speak of, and tells no vector from another.
        errors = np.where(problem.sensing.row_norms > 0, problem.error_scale, np.inf)
        misfits = _squared_misfits(problem, errors)
        close = np.flatnonzero(misfits <= problem.tolerance**2 + 1e-13 * misfits.max())
        close = close[np.argsort(misfits[close], kind="stable")]

        if problem.noise_std:
            is_complete = ctx.find_all or len(close) <= MOST_LISTED
            fits = holding(problem, vectors[close if is_complete else close[:MOST_LISTED]])
            return Solution(
                _posterior(problem, -misfits / 2), list(fits), is_complete, is_posterior=True, is_settled=True
            )
        if not problem.is_density_only:
            close = close[np.argsort(-_log_priors(problem)[close], kind="stable")]
        if len(fits := holding(problem, vectors[close])):
            return Solution(fits[0], list(fits), complete=True)
        if problem.noise_std == 0 or problem.is_exact or problem.m < FEW_ROWS:
            return Solution(vectors[misfits.argmin()].copy(), complete=True)
        posterior = _posterior(problem, _in_unknown_noise(problem))
        return Solution(posterior, complete=True, is_posterior=True, is_settled=True)

    def solve_batch(self, problems: Sequence[Problem], ctx: Context) -> list[Solution]:
        solutions: list[Solution] = []
        for problem in problems:
            if solutions and ctx.expired:
                break
            solutions.append(self.solve(problem, ctx))
        return solutions


def _squared_misfits(problem: Problem, errors: np.ndarray) -> np.ndarray:
    """|(A x - y) / errors|^2 for every x, from the sums over each half of the columns."""
    n, half = problem.n, problem.n // 2
    system = np.column_stack([problem.sensing.dense, -problem.y]) / errors[:, None]
    system = np.clip(system, -1e100, 1e100)
    if problem.m > 4 * n:
        system = np.linalg.qr(system, mode="r")
    lefts = all_vectors(half) @ system[:, :half].T + system[:, n]
    rights = all_vectors(n - half) @ system[:, half:n].T
    return (np.vecdot(rights, rights)[:, None] + np.vecdot(lefts, lefts) + 2 * rights @ lefts.T).ravel()


def _in_unknown_noise(problem: Problem) -> np.ndarray:
    """Log-likelihoods over all levels of noise, which may be alike in all rows or follow their norms."""
    norms = 1 / problem.sensing.row_weights
    likelihoods = []
    for errors in (np.full(problem.m, np.exp(np.log(norms).mean())), norms):
        misfits = _squared_misfits(problem, errors)
        likelihoods.append(-problem.m / 2 * np.log(np.maximum(misfits, 1e-15 * misfits.max() + 1e-300)))
    return np.logaddexp(likelihoods[0], likelihoods[1] - 2)


def _log_priors(problem: Problem) -> np.ndarray:
    """Of every vector. A density that is not given may be any."""
    n, prior = problem.n, problem.prior
    if prior.offers(Prior.log_probability) and not (problem.is_density_only and prior.density is None):
        return problem.fitted_prior.log_probability(all_vectors(n))
    return -np.log([math.comb(n, ones) for ones in range(n + 1)])[np.bitwise_count(np.arange(2**n))]


def _posterior(problem: Problem, log_likelihoods: np.ndarray) -> np.ndarray:
    """The probability of each bit."""
    logs = log_likelihoods + _log_priors(problem)
    weights = np.exp(np.maximum(logs - logs.max(), -100))
    return np.clip(weights @ all_vectors(problem.n) / weights.sum(), 0, 1)
