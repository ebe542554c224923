"""The verdict through any channel but the Gaussian one, which goes by the channel's likelihood alone."""

import math

import numpy as np

from bcs.core.problem import Problem
from bcs.core.solution import Solution, Status
from bcs.core.vectors import all_vectors
from bcs.verdict.error_model import NEGLIGIBLE_IN_NOISE, prior_favour
from bcs.verdict.fit import Fit, in_blocks
from bcs.verdict.judge import Verdict

IMPOSSIBLE = -1e9  # stands for the log of 0
READINGS, FEWEST_DRAWS, MOST_DRAWS = 50_000, 4, 200  # that are simulated: in all, and for each row
DEVIATIONS, SLACK = 4, 5  # by which the log-likelihood may fall short of the simulated ones, and nats more
MOST_WEIGHED = 2**23  # vectors times rows


class ChannelFit(Fit):
    """x holds if y is about as likely as readings that are drawn for x. The residual is from their mean."""

    def __init__(self, problem: Problem, x: np.ndarray) -> None:
        self.problem, self.x = problem, x
        sums, count = problem.A @ x, np.clip(READINGS // max(problem.m, 1), FEWEST_DRAWS, MOST_DRAWS)
        drawn = np.asarray(problem.channel.draw(np.tile(sums, (count, 1)), np.random.default_rng(0)), float)
        usual = _by_row(problem, drawn, sums)
        self.residual = drawn.mean(axis=0) - problem.y
        self.log_likelihood = float(_by_row(problem, problem.y, sums).sum())
        least = usual.mean(axis=0).sum() - DEVIATIONS * math.sqrt(usual.var(axis=0, ddof=1).sum()) - SLACK
        self.holds = bool(self.log_likelihood >= least)


def log_likelihoods(problem: Problem, vectors: np.ndarray) -> np.ndarray:
    """Of y, for the x in each row."""
    parts = in_blocks(vectors, problem.m)
    return np.concatenate([_by_row(problem, problem.y, (problem.A @ x.T).T).sum(axis=1) for x in parts])


def judge_by_likelihood(fit: ChannelFit, solution: Solution) -> Verdict:
    """x is recovered only where every other vector can be weighed, and all together are negligible."""
    problem = fit.problem
    if not fit.holds:
        return Verdict(Status.NO_FIT)
    if problem.n <= 16 and 2**problem.n * problem.m <= MOST_WEIGHED:
        vectors = all_vectors(problem.n)
        rivals = vectors[np.any(vectors != fit.x, axis=1)]
        odds = log_likelihoods(problem, rivals) - fit.log_likelihood + prior_favour(fit, rivals)
        if np.logaddexp.reduce(odds) < math.log(NEGLIGIBLE_IN_NOISE):
            return Verdict(Status.RECOVERED, "search")
    others = [x for x in solution.alternatives if np.any(x != fit.x) and ChannelFit(problem, x).holds]
    return Verdict(Status.FITS, None, others)


def _by_row(problem: Problem, y: np.ndarray, sums: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.fmax(problem.channel.log_likelihood(y, sums), IMPOSSIBLE)
